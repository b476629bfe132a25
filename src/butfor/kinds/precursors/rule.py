"""Heat waves by rule: runs of days whose mean temperature over all places passes a percentile."""

from dataclasses import dataclass

import pandas as pd

from butfor.climate.lags import lagged_mean
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.sources.gridded import place_weights


@dataclass(frozen=True)
class HeatWaves:
    episodes: pd.DataFrame
    """Each one's first and last day (`starts`, `ends`), its `peak` mean, and the `threshold`."""

    def touches(self, days: pd.DatetimeIndex) -> bool:
        episodes = self.episodes
        return bool(((episodes["starts"] <= days[-1]) & (episodes["ends"] >= days[0])).any())

    def covers(self, days: pd.DatetimeIndex) -> bool:
        episodes = self.episodes
        return bool(((episodes["starts"] <= days[0]) & (episodes["ends"] >= days[-1])).any())


def find_heat_waves(panel: Panel, settings: HeatwaveSettings) -> HeatWaves:
    """With the threshold from all years. Forecasts take theirs from training years instead."""
    study = settings.study
    temperatures, season, days = panel.temperatures, study.hot_season, study.design.days
    regional = regional_mean(temperatures, usual=temperatures[season.holds(temperatures.index)])
    means = run_means(regional, days=days)
    threshold = means[season.holds(means.index)].quantile(study.percentile / 100)
    return HeatWaves(episodes_of(means[means > threshold], days=days).assign(threshold=threshold))


def most_of(count: int) -> int:
    return count // 2 + 1


def regional_mean(values: pd.DataFrame, *, usual: pd.DataFrame) -> pd.Series:
    """The mean over places for every calendar day on which most of them have a value.

    It averages departures from each place's `usual` values, so that a day on which the mountains
    are missing does not look hot. A grid's cells count by their area.
    """
    normals = usual.mean()
    departures = values - normals
    is_covered = departures.count(axis=1) >= most_of(normals.count())
    weights = place_weights(values.columns)
    departure = (departures * weights).sum(axis=1) / (departures.notna() * weights).sum(axis=1)
    normal = (normals * weights / weights[normals.notna()].sum()).sum()
    return (departure + normal).where(is_covered).asfreq("D")


def run_means(daily: pd.Series, *, days: int) -> pd.Series:
    """The mean of the run of days that starts on each day."""
    return lagged_mean(daily, range(1 - days, 1), covered=most_of(days) / days)


def episodes_of(hot: pd.Series, *, days: int) -> pd.DataFrame:
    """Join runs that overlap or touch. `hot` holds their means, by their first day."""
    runs = pd.DataFrame({"day": hot.index, "mean": hot.to_numpy()})
    number = (runs["day"].diff() > pd.Timedelta(days=days)).cumsum()
    episodes = runs.groupby(number.to_numpy()).agg(
        starts=("day", "min"), ends=("day", "max"), peak=("mean", "max")
    )
    return episodes.assign(ends=episodes["ends"] + pd.Timedelta(days=days - 1))
