"""How well a model has the observed seasonal cycle and spatial pattern, over the years they share.

Both are departures from their own mean, or for rain ratios to it, so a constant bias costs nothing.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.kinds.extremes.index import step_of
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.sources.areas import nearest_places

GOOD, REASONABLE = 0.7, 0.35  # of Taylor's score: correlations of 0.83 and 0.54, at equal spreads
FEWEST_POINTS, FEWEST_YEARS = 9, 10
_TRIFLING = 0.15  # of the observations' standard deviation from year to year


@dataclass(frozen=True)
class Climatology:
    """Each has a row for each year."""

    months: pd.DataFrame
    cells: pd.DataFrame
    """The yearly index, by latitude and longitude."""

    @classmethod
    def of(cls, readings: pd.Series, places: pd.DataFrame, study: ExtremesStudy) -> "Climatology":
        dates, months, cells = readings.index, pd.DataFrame(), pd.DataFrame()
        if step_of(dates) == "month" and study.is_of_rain and not study.is_rate:
            readings = readings / dates.days_in_month
        if step_of(dates) != "year":
            months = readings.groupby([dates.year, dates.month.rename("month")]).mean().unstack()
        if len(places) and not study.is_standardised:
            used = places[places["complete"] & (places["rank"] == 0)]
            cells = used.pivot_table("value", "year", ["latitude", "longitude"])
        return cls(months, cells)


def evaluated(model: Climatology, observed: Climatology, study: ExtremesStudy) -> pd.DataFrame:
    """A row for each month and for each of the model's cells. An aspect with too few has none."""
    pairs = {"seasonal_cycle": (observed.months, model.months)}
    if not (model.cells.empty or observed.cells.empty):
        cells = model.cells.columns
        nearest = nearest_places(observed.cells.columns.to_frame(), cells.to_frame())[0]
        coarse = observed.cells.T.groupby(nearest).mean().T
        pairs["spatial_pattern"] = coarse.set_axis(cells[coarse.columns], axis=1), model.cells
    scales = study.is_of_rain or study.is_relative
    parts = [_compared(*pair, scales=scales).assign(aspect=name) for name, pair in pairs.items()]
    return pd.concat([blank(), *parts])


def blank() -> pd.DataFrame:
    numbers = ["month", "latitude", "longitude", "observed", "modelled", "skill"]
    kinds = dict.fromkeys(["model", "aspect", "grade"], "str") | dict.fromkeys(numbers, "f8")
    return pd.DataFrame(columns=list(kinds)).astype(kinds)


def _compared(observed: pd.DataFrame, model: pd.DataFrame, *, scales: bool) -> pd.DataFrame:
    """From tables of years by months or cells."""
    if observed.empty or model.empty:
        return pd.DataFrame()
    observed, model = observed.align(model, join="inner")
    means = pd.DataFrame({"observed": observed.mean(), "modelled": model.mean()}).dropna()
    if len(means) < FEWEST_POINTS or len(observed) < FEWEST_YEARS:
        return pd.DataFrame()
    level, departures = means.mean(), observed.sub(observed.mean(axis=1), axis=0)
    noise = max(departures.std().mean() / 2, _TRIFLING * observed.std().mean())
    if scales and (means >= 0).all(axis=None):
        shapes = means / level * level["observed"]
    else:
        shapes = means - level
    skill = taylor_skill(shapes["observed"], shapes["modelled"])
    # Where the observations are flat but for noise, no model could correlate with them.
    is_close = (shapes["observed"] - shapes["modelled"]).std() < noise
    grade = "good" if skill >= GOOD or is_close else "reasonable" if skill >= REASONABLE else "bad"
    return means.reset_index().assign(skill=skill, grade=grade)


@np.errstate(divide="ignore", invalid="ignore")
def taylor_skill(observed: pd.Series, modelled: pd.Series) -> float:
    """(1 + r)^4 / (4 (s + 1/s)^2), for a correlation r and a ratio of spreads s (Taylor 2001)."""
    ratio = np.float64(modelled.std()) / observed.std()
    return float(np.nan_to_num((1 + observed.corr(modelled)) ** 4 / (4 * (ratio + 1 / ratio) ** 2)))
