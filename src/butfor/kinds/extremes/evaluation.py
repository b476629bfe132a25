"""How well a model has the observed seasonal cycle and spatial pattern, over the years they share.

Both are departures from their own mean, or for rain ratios to it, so a constant bias costs nothing.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from butfor.kinds.extremes.index import step_of
from butfor.kinds.extremes.inputs import Rain
from butfor.kinds.extremes.series import Reduced
from butfor.kinds.extremes.settings import ExtremesStudy

COLUMNS = [
    "model",
    "aspect",
    "month",
    "latitude",
    "longitude",
    "observed",
    "modelled",
    "skill",
    "grade",
]
GOOD, REASONABLE = 0.7, 0.35  # of Taylor's score: correlations of 0.83 and 0.54, at equal spreads
FEWEST_POINTS, FEWEST_YEARS = 9, 10
_UNNOTICED = 0.5  # of the observations' standard deviation from year to year


def evaluated(model: Reduced, observed: Reduced, study: ExtremesStudy) -> pd.DataFrame:
    """A row for each month and for each of the model's cells. An aspect with too few has none."""
    is_rain = any(isinstance(each, Rain) for each in study.measured)
    aspects = {
        "seasonal_cycle": [
            _by_month(each.readings, is_rain and not study.is_rate) for each in (observed, model)
        ]
    }
    if (
        len(model.places)
        and not study.is_standardised
        and observed.places["latitude"].notna().any()
    ):
        aspects["spatial_pattern"] = _by_cell(observed.places, model.places)
    parts = [
        _compared(*pair, scales=is_rain or study.link == "scale").assign(aspect=name)
        for name, pair in aspects.items()
    ]
    return pd.concat(
        [pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(COLUMNS[2:-1], float)), *parts]
    )


def _by_month(readings: pd.Series, is_total: bool) -> pd.DataFrame:
    dates = readings.index
    if step_of(dates) == "year":
        return pd.DataFrame()
    if is_total and step_of(dates) == "month":
        readings = readings / dates.days_in_month
    return readings.groupby([dates.year, dates.month.rename("month")]).mean().unstack()


def _by_cell(observed: pd.DataFrame, model: pd.DataFrame) -> list[pd.DataFrame]:
    """The yearly index by the model's cells. Each observed place belongs to the nearest."""
    ours, theirs = (
        rows[rows["complete"] & (rows["rank"] == 0)]
        .dropna(subset="latitude")
        .pivot_table("value", "year", ["latitude", "longitude"])
        for rows in (observed, model)
    )
    if min(ours.shape[1], theirs.shape[1]) < FEWEST_POINTS:
        return [pd.DataFrame()] * 2
    nearest = KDTree(_on_the_globe(theirs.columns)).query(_on_the_globe(ours.columns))[1]
    ours = ours.T.groupby(nearest).mean().T
    return [ours.set_axis(theirs.columns[ours.columns], axis=1), theirs]


def _on_the_globe(places: pd.MultiIndex) -> np.ndarray:
    north, east = np.radians(places.to_frame().to_numpy(dtype=float)).T
    across = np.cos(north)
    return np.column_stack([across * np.cos(east), across * np.sin(east), np.sin(north)])


def _compared(observed: pd.DataFrame, model: pd.DataFrame, *, scales: bool) -> pd.DataFrame:
    """From tables of years by months or cells."""
    if observed.empty or model.empty:
        return pd.DataFrame()
    observed, model = observed.align(model, join="inner")
    means = pd.DataFrame({"observed": observed.mean(), "modelled": model.mean()}).dropna()
    if len(means) < FEWEST_POINTS or len(observed) < FEWEST_YEARS:
        return pd.DataFrame()
    level, noise = means.mean(), observed.std().mean()
    if scales and (means >= 0).all(axis=None):
        shapes = means / level * level["observed"]
    else:
        shapes = means - level
    skill = taylor_skill(shapes["observed"], shapes["modelled"])
    # Where the observations are flat but for noise, no model could correlate with them.
    is_close = (shapes["observed"] - shapes["modelled"]).std() < _UNNOTICED * noise
    grade = "good" if skill >= GOOD or is_close else "reasonable" if skill >= REASONABLE else "bad"
    return means.reset_index().assign(skill=skill, grade=grade)


@np.errstate(divide="ignore", invalid="ignore")
def taylor_skill(observed: pd.Series, modelled: pd.Series) -> float:
    """(1 + r)^4 / (4 (s + 1/s)^2), for a correlation r and a ratio of spreads s (Taylor 2001)."""
    ratio = np.float64(modelled.std()) / observed.std()
    return float(np.nan_to_num((1 + observed.corr(modelled)) ** 4 / (4 * (ratio + 1 / ratio) ** 2)))
