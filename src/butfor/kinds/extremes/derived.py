"""Variables that are computed from the weather: of humid heat, and of drought."""

import logging
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit, gammainc, ndtri

from butfor.arrays import Floats
from butfor.climate.humidity import relative_humidity, saturation_pressure
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.extremes.index import step_of
from butfor.kinds.extremes.inputs import Inputs, Readings
from butfor.sources.gridded import library

_PSYCHROMETRIC = 6.62e-4  # per K, for a ventilated thermometer (WMO-No. 8)
_SEA_LEVEL = 101.325  # kPa
_FEWEST_YEARS = 20
_RAREST = 1e-7  # beyond about 5 standard deviations, a fitted tail says nothing


def derived(frames: Frames, study: Inputs) -> pd.DataFrame:
    """The variable; or for `spi` and `spei`, the water whose yearly total is standardised."""
    weather, name = study.weather, study.variable.column
    assert weather
    if weather.rain and name == "spi":
        return frames[weather.rain.column]
    if weather.rain and name == "spei":
        return frames[weather.rain.column] - _evaporation(frames, weather)
    assert weather.temperature
    like = frames[weather.temperature.column]
    if step_of(like.index) != "day":
        raise ButforError(f"`{name}` needs daily readings: it is not that of their means.")
    columns = pd.DataFrame({key: each.to_numpy().ravel() for key, each in frames.items()})
    air, humidity = columns[weather.temperature.column], relative_humidity(columns, weather)
    if name == "heat_index":
        values = heat_index(air, humidity.clip(upper=100))
    else:
        pressure = columns[weather.pressure.column] if weather.pressure else _SEA_LEVEL
        values = wet_bulb(air, humidity.clip(upper=100), pressure)
    return pd.DataFrame(values.reshape(like.shape), like.index, like.columns)


def _converters() -> Any:
    logging.getLogger("pint").setLevel(logging.ERROR)  # xclim redefines some of its units
    return library("xclim.compute.converters")


def heat_index(air: pd.Series, humidity: pd.Series) -> Floats:
    """The US National Weather Service's. Up to 20 degC it is the temperature itself."""
    array, convert = library("xarray").DataArray, _converters()
    felt = convert.heat_index(
        array(air.to_numpy(), attrs={"units": "degC"}),
        array(humidity.to_numpy(), attrs={"units": "%"}),
    )
    return np.asarray(np.where((air <= 20) & humidity.notna(), air, felt))


def wet_bulb(air: pd.Series, humidity: pd.Series, pressure: pd.Series | float) -> Floats:
    """The w at which es(w) - A p (T - w) is the air's vapour pressure."""
    vapour, slope = saturation_pressure(air) * humidity / 100, _PSYCHROMETRIC * pressure
    wet = air
    for _ in range(8):  # Newton's method, which nears the root from above
        saturated = saturation_pressure(wet)
        rise = (saturation_pressure(wet + 1e-3) - saturated) / 1e-3
        wet = wet - (saturated - slope * (air - wet) - vapour) / (rise + slope)
    return np.asarray(wet)


def _evaporation(frames: Frames, weather: Readings) -> pd.DataFrame:
    """Potential, in mm: Hargreaves's from the days' range, or else Thornthwaite's."""
    like, array = next(iter(frames.values())), library("xarray").DataArray
    north = like.columns.get_level_values("latitude").to_numpy(dtype=float)
    north = north if weather.latitude is None else np.full(len(north), weather.latitude)
    if np.isnan(north).any():
        raise ButforError("`spei` needs a latitude. Give `weather.latitude`, or `coordinates`.")
    if (step := step_of(like.index)) == "year":
        raise ButforError("`spei` needs daily or monthly readings.")
    days = pd.date_range(f"{like.index[0].year}-01-01", f"{like.index[-1].year}-12-31")
    given: dict[str, Any] = {"lat": array(north, dims="place", attrs={"units": "degrees_north"})}
    for key, reading in weather.for_evaporation.items():
        daily = frames[reading.column].reindex(days, method="ffill", tolerance="31D").to_numpy()
        given[key] = array(daily, {"time": days}, ("time", "place"), attrs={"units": "degC"})
    method = "HG85" if "tasmax" in given else "TW48"
    evaporation = _converters().potential_evapotranspiration
    with library("xarray").set_options(use_numbagg=False):  # which takes ten seconds to compile
        rate = evaporation(**given, method=method)
    daily = 86400 * rate.transpose("time", "place").to_pandas().reindex(days, method="ffill")
    totals = daily.resample("MS").sum(min_count=28) if step == "month" else daily
    return pd.DataFrame(totals.reindex(like.index.normalize()).to_numpy(), like.index, like.columns)


def standardised_totals(totals: Floats, years: Floats, study: Inputs) -> Floats:
    """Each year's, by place, as the normal deviate that is as rare in the baseline's years."""
    first, last = study.index.baseline or (-np.inf, np.inf)
    found = np.full(totals.shape, np.nan)
    for place, own in enumerate(totals.T):
        usual = own[(years >= first) & (years <= last) & ~np.isnan(own)]
        if len(np.unique(usual)) >= _FEWEST_YEARS:
            found[:, place] = (_gamma if study.variable.column == "spi" else _logistic)(own, usual)
    if np.isnan(found).all():
        raise ButforError(
            f"`{study.variable.column}` needs {_FEWEST_YEARS} complete years in its baseline."
        )
    return np.asarray(ndtri(found.clip(_RAREST, 1 - _RAREST)))


def _gamma(totals: Floats, usual: Floats) -> Floats:
    """McKee et al. (1993). Totals of nothing share the middle of their probability."""
    dry, (shape, _, scale) = np.mean(usual <= 0), scipy.stats.gamma.fit(usual[usual > 0], floc=0)
    wet = dry + (1 - dry) * gammainc(shape, totals / scale)
    return np.asarray(np.where(totals <= 0, dry / 2, wet))


def _logistic(totals: Floats, usual: Floats) -> Floats:
    """The log-logistic by L-moments, of either skew (Begueria et al. 2014, after Hosking)."""
    mean, spread, skew = scipy.stats.lmoment(usual, [1, 2, 3])
    k = -skew or 1e-9
    scale = spread * np.sinc(k)
    location = mean - scale * (1 - 1 / np.sinc(k)) / k
    return np.asarray(expit(-np.log(np.maximum(1 - k * (totals - location) / scale, 1e-300)) / k))
