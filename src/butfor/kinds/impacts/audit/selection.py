"""Whether any metric foretells a learner's error, and so could select one (section 4.2.4)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Outcomes
from butfor.climate.twins import OBSERVED
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.simulation_summary import ERRORS, Simulation
from butfor.learning import metrics

BATCHES = 20
HIGHER_IS_BETTER = ["auc", "brier_skill"]
LOWER_IS_BETTER = ["log_loss", "brier_score", "calibration_error", "true_calibration_error"]
SEEN = [*HIGHER_IS_BETTER, *LOWER_IS_BETTER]
METRICS = [*SEEN, "weighted_calibration_error", *(f"world_{metric}" for metric in SEEN)]

Statistic = Callable[[pd.DataFrame, list[str]], pd.DataFrame]


@dataclass(frozen=True)
class Selection:
    """A column ending in `_se` is a Monte Carlo error."""

    correlations: pd.DataFrame
    """Of each metric with each error, over all fits."""
    regret: pd.DataFrame
    """The mean error of the learner that a metric selects in each replicate."""


def audited(
    paper: PaperEstimators,
    targeted: pd.DataFrame,
    predictions: pd.DataFrame,
    true: Floats,
    outcomes: Outcomes,
) -> pd.DataFrame:
    """Every estimator, with the metrics that a user could see and those inside each world."""
    sample = paper.comparison.sample

    def in_world(name: str) -> dict[str, float]:
        column = predictions.columns.get_loc(name)
        events, p = outcomes[:, column], predictions[name].to_numpy(float)
        return {
            "auc": metrics.auc(*sample.family.ranked(events, p), sample.blocks),
            "log_loss": float(sample.family.losses(events, p).mean()),
            "brier_score": metrics.brier_score(events, p),
            "brier_skill": metrics.brier_skill(events, p),
            "calibration_error": metrics.calibration_error(events, p),
            "true_calibration_error": metrics.calibration_error(true[:, column], p),
        }

    seen, held_out, scores = in_world(OBSERVED), predictions[OBSERVED].to_numpy(), {}
    for world, weights in paper.weights.items():
        weighted = metrics.calibration_error(outcomes[:, 0], held_out, weights=weights)
        there = {f"world_{metric}": value for metric, value in in_world(world).items()}
        scores[world] = seen | {"weighted_calibration_error": weighted} | there
    estimates = pd.concat([targeted, paper.estimates(predictions, outcomes[:, 0])])
    return estimates.join(pd.DataFrame.from_dict(scores, orient="index"), on="scenario")


def compare_metrics(simulation: Simulation) -> Selection:
    fits, by = (
        simulation.records.query(f"learner != '{HEADLINE}'"),
        ["family", "world", "estimator"],
    )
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
