"""Whether any metric foretells a learner's error, and so could select one (section 4.2.4)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Outcomes
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.columns import SIMULATED
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.simulation_summary import ERRORS, Simulation
from butfor.learning import metrics
from butfor.learning.sample import Sample
from butfor.ranking import auc

BATCHES = 20
HIGHER_IS_BETTER = ["auc", "brier_skill"]
LOWER_IS_BETTER = ["log_loss", "brier_score", "calibration_error", "true_calibration_error"]
SEEN = [*HIGHER_IS_BETTER, *LOWER_IS_BETTER]
METRICS = [*SEEN, "weighted_calibration_error", *(f"world_{metric}" for metric in SEEN)]

Statistic = Callable[[pd.DataFrame, list[str]], pd.DataFrame]


@dataclass(frozen=True)
class Selection:
    """A column ending in `_se` is a Monte Carlo error."""

    correlations: Annotated[pd.DataFrame, SIMULATED, "metric"]
    """Of each metric with each error, over all fits."""
    regret: Annotated[pd.DataFrame, SIMULATED, "metric"]
    """The mean error of the learner that a metric selects in each replicate."""


def audited(
    paper: PaperEstimators,
    targeted: pd.DataFrame,
    predictions: dict[str, pd.DataFrame],
    true: Floats,
    outcomes: Outcomes,
) -> pd.DataFrame:
    """Every estimator, with the metrics that a user could see and those inside each world."""
    sample, events, scores = paper.comparison.sample, outcomes[:, 0], []
    for learner, table in predictions.items():
        by_world = table.to_numpy(float).T
        seen, *inside = map(partial(_metrics, sample), by_world, outcomes.T, true.T)
        for (world, weights), there in zip(paper.weights.items(), inside, strict=True):
            weighted = metrics.calibration_error(events, by_world[0], weights=weights)
            scores.append((learner, world, *seen, weighted, *there))
    estimates = pd.concat([targeted, paper.estimates(predictions, events)])
    return estimates.merge(pd.DataFrame(scores, columns=["learner", "scenario", *METRICS]))


def _metrics(sample: Sample, p: Floats, events: Outcomes, true: Floats) -> list[float]:
    """In the order of `SEEN`."""
    return [
        auc(*sample.family.ranked(events, p), sample.blocks),
        metrics.brier_skill(events, p),
        sample.family.losses(events, p).mean(),
        metrics.brier_score(events, p),
        metrics.calibration_error(events, p),
        metrics.calibration_error(true, p),
    ]


def compare_metrics(simulation: Simulation) -> Selection:
    fits, by = (
        simulation.records.query(f"learner != '{HEADLINE}'"),
        ["family", "world", "estimator"],
    )
    if fits.empty:
        return Selection(*(pd.DataFrame(columns=[*by, "metric", *ERRORS]),) * 2)
    return Selection(*(with_monte_carlo_error(each, fits, by) for each in (_correlations, _regret)))


def with_monte_carlo_error(
    statistic: Statistic, records: pd.DataFrame, by: list[str]
) -> pd.DataFrame:
    """A statistic, with the standard error that its spread over batches of replicates gives.

    Learners within a replicate share their outcomes, and a batch keeps them together.
    """
    whole = statistic(records, by)
    batches = statistic(records.assign(batch=records["replicate"] % BATCHES), [*by, "batch"])
    with np.errstate(invalid="ignore"):
        errors = batches.groupby(whole.index.names, sort=False).sem()
    return whole.join(errors.add_suffix("_se")).reset_index()


def _correlations(fits: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Pearson's r, over the fits whose error is finite."""
    matrices = fits.groupby(by, sort=False)[[*METRICS, *ERRORS]].corr().rename_axis([*by, "metric"])
    return matrices.drop(index=ERRORS, level="metric")[ERRORS]


def _regret(fits: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """As in the paper's Table 3, the selected learner's own error, not its excess over the best."""
    means = {}
    for metric in METRICS:
        lowest_first = metric.removeprefix("world_") not in HIGHER_IS_BETTER
        ranked = fits[[*by, "truth", "replicate", metric, *ERRORS]].dropna(subset=metric)
        ranked = ranked.sort_values(metric, ascending=lowest_first, kind="stable")
        selected = ranked.drop_duplicates([*by, "truth", "replicate"])
        means[metric] = selected.groupby(by)[ERRORS].mean()
    return pd.concat(means, names=["metric"]).reorder_levels([*by, "metric"])
