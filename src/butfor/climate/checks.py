"""Checks that need the physics: humidity that cannot be, and predictors that a world forgets."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from butfor.climate.humidity import relative_humidity, vapour_pressure_deficit
from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.events import Study
from butfor.study.weather import Weather
from butfor.tables.units import RelativeHumidity

TRACKING_CORRELATION = 0.7
_FEWEST_ROWS = 50


def refuse_impossible_humidity(columns: pd.DataFrame, study: Study, *, rows: pd.Index) -> None:
    """Refuse a dew point, ratio or deficit that contradicts the temperature. `rows` names rows."""
    if not study.weather:
        return
    for measure, reading in study.weather.humidities.items():
        if reading.column not in columns or measure == "relative_humidity":
            continue
        relative = relative_humidity(columns, study.weather, measure)
        subject = f"Column {shown(reading.column)}, read in {reading.units},"
        # A rounded deficit can exceed es a little in very dry air.
        bad = np.flatnonzero((relative < -5) | (relative > RelativeHumidity.bounds[1]))
        if len(bad):
            raise ButforError(
                f"{subject} implies a relative humidity of {relative.iloc[bad[0]]:.0f}% at "
                f"{rows[bad[0]]} ({len(bad):,} such rows). Check its `units` and the temperature's."
            )
        if relative.count() >= _FEWEST_ROWS and (relative.max() < 15 or relative.min() > 89):
            raise ButforError(
                f"{subject} implies a relative humidity of {relative.min():.0f}% to "
                f"{relative.max():.0f}% in every row. Check its `units` and the temperature's."
            )


def refuse_forgotten(columns: pd.DataFrame, world: pd.DataFrame, study: Study) -> None:
    """Ask about a column that tracks the weather, but that a world leaves as it is."""
    if not study.weather:
        return
    settled = study.weather_columns + study.held_fixed + study.position_columns + study.key_columns
    drivers = _drivers(columns, study.weather)
    for name in study.predictor_columns:
        if name in settled or not world[name].equals(columns[name]):
            continue
        if (strength := tracking(columns[name], drivers)) >= TRACKING_CORRELATION:
            raise ButforError(
                f"{shown(name)} tracks temperature or humidity closely (correlation "
                f"{strength:.2f}), but stays unchanged in this world. Which is it?\n"
                "- It would change with warming: declare it under `weather`, recompute it under "
                "`derived`, or supply it in the world's table.\n"
                "- It would not: add it to `held_fixed`."
            )


def tracking(values: pd.Series, drivers: pd.DataFrame) -> float:
    """How closely a column follows the drivers, from 0 to 1, adjusted for degrees of freedom.

    For numbers, the multiple correlation of their ranks with the drivers' ranks. For categories,
    the largest correlation ratio of a driver's ranks.
    """
    complete = values.notna() & drivers.notna().all(axis=1)
    values, ranks = values[complete], drivers[complete].rank()
    ranks = ranks.loc[:, ranks.nunique() > 1]
    if len(values) < _FEWEST_ROWS or values.nunique() < 2 or ranks.empty:
        return 0.0
    if is_numeric_dtype(values):
        target, design = values.rank(), ranks.assign(intercept=1.0).to_numpy()
        residual = target - design @ np.linalg.lstsq(design, target)[0]
        unexplained, fitted = residual.var() / target.var(), design.shape[1]
    else:
        residuals = ranks - ranks.groupby(values).transform("mean")
        unexplained, fitted = (residuals.var() / ranks.var()).min(), values.nunique()
    if fitted >= len(values):
        return 0.0
    return float(np.sqrt(max(0, 1 - unexplained * (len(values) - 1) / (len(values) - fitted))))


def _drivers(columns: pd.DataFrame, weather: Weather) -> pd.DataFrame:
    temperature = columns[weather.temperature.column]
    drivers = pd.DataFrame({"temperature": temperature})
    if weather.humidities and set(weather.humidity_columns()) <= set(columns):
        relative = relative_humidity(columns, weather)
        drivers = drivers.assign(rh=relative, vpd=vapour_pressure_deficit(temperature, relative))
    return drivers


def refuse_no_worlds(study: Study, otherwise: str = "") -> None:
    if not study.worlds:
        raise ButforError(
            "This study has no `worlds`, so there is nothing to attribute. Add one, such as "
            f"`worlds: {{preindustrial: {{}}}}` with a `region`{otherwise}."
        )
