"""Every learner by every estimator, and how far the learners disagree."""

from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from butfor.climate.twins import OBSERVED
from butfor.frames import Frames
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.audit.multiplicity import disagreement, ratio_range, row_effects
from butfor.kinds.impacts.columns import EFFECTS
from butfor.kinds.impacts.headline import over_learners
from butfor.kinds.impacts.specifications import Specifications
from butfor.kinds.impacts.training import Training, by_learner


@dataclass(frozen=True)
class Attribution:
    headline: Annotated[pd.DataFrame, EFFECTS, "scenario far"]
    """A row per scenario, within sampling limits. A world's main scenario has the world's name."""
    estimates: Annotated[
        pd.DataFrame, EFFECTS, "learner scenario estimator far log_standard_error outside"
    ]
    """A row per learner, scenario and estimator. `outside` marks someone else's predictions."""
    event_effects: Annotated[pd.DataFrame, "id world learner risk_ratio far ate"]
    """Each event's own ratio by each of our learners."""
    disagreement: Annotated[pd.DataFrame, "world among rows sign_disagreement range_factor"]
    """How far those differ for single rows."""
    aggregate_range: Annotated[
        pd.DataFrame, "world estimator smallest largest range_factor signs_conflict"
    ]
    """How far our learners differ in aggregate, by world and estimator."""


def compare_estimators(
    specifications: Specifications,
    training: Training,
    propensity: pd.DataFrame,
    full_fit: pd.DataFrame,
    outside: Frames,
) -> Attribution:
    """`full_fit` has the predictions of models that saw every row."""
    comparison, recalibrated = specifications.comparison, specifications.every[0].whole
    paper = PaperEstimators.of(comparison, propensity)
    seen = paper.estimates(by_learner(full_fit)).query("estimator == 'paper'")
    others = (
        paper.estimates(by_learner(training.predictions)),
        seen.assign(estimator="paper_full_fit"),
    )
    ours, theirs = pd.concat([recalibrated, *others]).assign(outside=False), []
    for name, own in outside.items():
        both = comparison.targeted(own), paper.estimates({name: own})
        theirs.append(pd.concat(both).assign(learner=name, outside=True))

    worlds, is_event = comparison.worlds, comparison.sample.events > 0
    risks = comparison.population().risks(training.predictions[[OBSERVED, *worlds]])
    effects = row_effects(risks[is_event[risks.index.get_level_values("row")]], worlds)
    of_events = effects.reset_index().join(specifications.cases[["id"]], on="row")
    of_worlds = ours[ours["scenario"].isin(worlds)].rename(columns={"scenario": "world"})
    by = ["world", "estimator"]
    return Attribution(
        headline=comparison.with_effects(over_learners(recalibrated)),
        estimates=pd.concat([ours, *theirs], ignore_index=True),
        event_effects=of_events[["id", "world", "learner", *effects]].reset_index(drop=True),
        disagreement=disagreement(risks, worlds, is_event),
        aggregate_range=ratio_range(of_worlds.set_index(by)["risk_ratio"], by).reset_index(),
    )
