"""Each place as its own control: its gain score and predictors in every condition."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from butfor.arrays import Flags
from butfor.errors import ButforError
from butfor.kinds.precursors.design import REAL, Design
from butfor.kinds.precursors.panel import FEWEST_PLACES, Panel
from butfor.kinds.precursors.rule import HeatWaves, most_of
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.messages import shown


@dataclass(frozen=True)
class Crossover:
    conditions: Annotated[
        pd.DataFrame, "condition predictor_day starts ends stacked is_hot places gain"
    ]
    """Each condition's dates, mean temperatures, and whether the rule calls it a heat wave."""
    scores: Annotated[pd.DataFrame, "condition place pre_test post_test gain"]
    predictors: Annotated[pd.DataFrame, "condition place"]
    """Their values on the predictors' day, in the same rows."""


def make_crossover(panel: Panel, waves: HeatWaves, settings: HeatwaveSettings) -> Crossover:
    design = settings.study.design
    scores = gain_scores(panel, design)
    predictors = predictors_of(panel, design, design.periods)
    by_condition = scores["gain"].groupby("condition")
    means = scores.groupby("condition").mean()
    conditions = pd.DataFrame(
        {
            "condition": name,
            "predictor_day": period.predictor_day,
            "pre_test_starts": period.pre_test[0],
            "starts": period.starts,
            "ends": period.ends,
            "stacked": name in design.stacked,
            "is_hot": waves.covers(period.post_test),
            "places": by_condition.count()[name],
            "negative_gains": (by_condition.get_group(name) < 0).sum(),
            **means.loc[name],
        }
        for name, period in design.periods.items()
    )
    for row in conditions.itertuples():
        days = f"{row.pre_test_starts.date()} to {row.ends.date()}"
        refuse_few(row.places, row.condition, f"temperatures from {days}")
    return Crossover(conditions, scores, predictors)


def refuse_few(places: int, condition: str, needs: str) -> None:
    if places < FEWEST_PLACES:
        raise ButforError(
            f"The heat wave {shown(condition)} needs {needs}. {places} places have them, and it "
            f"takes {FEWEST_PLACES}."
        )


def gain_scores(panel: Panel, design: Design) -> pd.DataFrame:
    """gain = post-test mean - pre-test mean (section 5). A mean needs most of its days."""

    def mean(days: pd.DatetimeIndex) -> pd.Series:
        values = panel.temperatures.reindex(days)
        return values.mean().where(values.count() >= most_of(len(days)))

    tests = {
        name: pd.DataFrame({"pre_test": mean(period.pre_test), "post_test": mean(period.post_test)})
        for name, period in design.periods.items()
    }
    scores = pd.concat(tests, names=["condition", "place"])
    return scores.assign(gain=scores["post_test"] - scores["pre_test"])


def predictors_of(panel: Panel, design: Design, conditions: Iterable[str]) -> pd.DataFrame:
    """By condition and place, with their gaps."""
    periods, names = design.periods, panel.having("predictor", "static")
    days = {name: periods[name].predictor_day for name in conditions}
    values = panel.wide.reindex(list(days.values())).set_axis(pd.Index(days, name="condition"))
    return values[names].stack("place")


def is_real(rows: pd.DataFrame) -> Flags:
    flags: Flags = rows.index.get_level_values("condition") == REAL
    return flags
