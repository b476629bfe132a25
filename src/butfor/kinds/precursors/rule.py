"""Heat waves by rule: runs of days whose mean temperature over all places passes a percentile."""

from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from butfor.climate.lags import lagged_mean
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.sources.areas import area_mean
from butfor.sources.gridded import place_weights


@dataclass(frozen=True)
class HeatWaves:
    episodes: Annotated[pd.DataFrame, "starts ends peak threshold"]

    def touches(self, days: pd.DatetimeIndex) -> bool:
        episodes = self.episodes
        return bool(((episodes["starts"] <= days[-1]) & (episodes["ends"] >= days[0])).any())

    def covers(self, days: pd.DatetimeIndex) -> bool:
        episodes = self.episodes
        return bool(((episodes["starts"] <= days[0]) & (episodes["ends"] >= days[-1])).any())


def find_heat_waves(panel: Panel, settings: HeatwaveSettings) -> HeatWaves:
    """With the threshold from all years. Forecasts take theirs from training years instead."""
    study = settings.study
    season, days = study.hot_season, study.design.days
    means = run_means(regional_mean(panel.temperatures), days=days)
    threshold = means[season.holds(means.index)].quantile(study.percentile / 100)
    return HeatWaves(episodes_of(means[means > threshold], days=days).assign(threshold=threshold))


def most_of(count: int) -> int:
    return count // 2 + 1


def regional_mean(values: pd.DataFrame) -> pd.Series:
    """For every calendar day. A grid's cells count by their area."""
    return area_mean(values, place_weights(values.columns)).asfreq("D")


def run_means(daily: pd.Series, *, days: int) -> pd.Series:
    """The mean of the run of days that starts on each day."""
    means = lagged_mean(daily, range(1 - days, 1), covered=most_of(days) / days)
    return means.round(9)  # the last digits depend on what came before, which would break ties


def episodes_of(hot: pd.Series, *, days: int) -> pd.DataFrame:
    """Join runs that overlap or touch. `hot` holds their means, by their first day."""
    runs = pd.DataFrame({"day": hot.index, "mean": hot.to_numpy()})
    number = (runs["day"].diff() > pd.Timedelta(days=days)).cumsum()
    episodes = runs.groupby(number.to_numpy()).agg(
        starts=("day", "min"), ends=("day", "max"), peak=("mean", "max")
    )
    return episodes.assign(ends=episodes["ends"] + pd.Timedelta(days=days - 1))
