"""What the replicates show: errors, coverage, and whether any metric foretells the error."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS

# Per truth. Over all the truths, that tells a coverage of 95% from one of 85%.
ENOUGH_REPLICATES = 10
BATCHES = 20
ALL = "all"
SUBSETS = "sets of rows"  # in place of a learner, on the records that test them

ERRORS = ["log_error", "paper_error", "ate_error"]
HIGHER_IS_BETTER = ["auc", "brier_skill"]
LOWER_IS_BETTER = ["log_loss", "brier_score", "calibration_error", "true_calibration_error"]
SEEN = [*HIGHER_IS_BETTER, *LOWER_IS_BETTER]
METRICS = [*SEEN, "weighted_calibration_error", *(f"world_{metric}" for metric in SEEN)]

Statistic = Callable[[pd.DataFrame, list[str]], pd.DataFrame]


@dataclass(frozen=True)
class Simulation:
    """`family` is `learners` or `independent`. A column ending in `_se` is a Monte Carlo error."""

    errors: pd.DataFrame
    """By world, estimator, learner and truth. `all` pools our learners, a family, or both."""
    correlations: pd.DataFrame
    """Of each metric with each error, over all fits."""
    regret: pd.DataFrame
    """The mean error of the learner that a metric selects in each replicate."""
    records: pd.DataFrame
    """A row per truth, replicate, learner, world and estimator."""
    failures: pd.DataFrame
    """A row per fit that failed, with the reason."""

    @property
    def replicates(self) -> int:
        """Per truth, those that failed included."""
        return int(pd.concat([self.records["replicate"], self.failures["replicate"]]).nunique())

    @property
    def full_replicates(self) -> int:
        """Those that refitted every learner, and so can compare learners and estimators."""
        return int(self.records.loc[self.records["learner"] != HEADLINE, "replicate"].nunique())

    @property
    def is_conclusive(self) -> bool:
        return self.replicates >= ENOUGH_REPLICATES


def summarise(replicates: Iterable[pd.DataFrame]) -> Simulation:
    everything = pd.concat([each for each in replicates if len(each)], ignore_index=True)
    everything = everything[everything["learner"] != SUBSETS]
    everything = everything.drop(columns=["question", "name"], errors="ignore")
    failed = everything.reindex(columns=["truth", "replicate", "learner", "failure"])
    failures = failed.dropna(subset="failure").astype({"failure": str}).reset_index(drop=True)
    if len(failures) == len(everything):
        raise ButforError(
            f"No replicate could be fitted ({failures['failure'].iloc[0]})\n"
            "Raise `replicates`, or give the study more events."
        )
    records = everything.drop(index=failed.dropna().index, columns="failure", errors="ignore")
    is_independent = records["truth"].isin(INDEPENDENT_TRUTHS)
    records = records.assign(family=np.where(is_independent, "independent", "learners"))
    fits = records[records["learner"] != HEADLINE]
    by = ["family", "world", "estimator"]
    return Simulation(
        errors=_errors(_pooled(records), [*by, "truth", "learner"]),
        correlations=with_monte_carlo_error(_correlations, fits, by),
        regret=with_monte_carlo_error(_regret, fits, by),
        records=records.reset_index(drop=True),
        failures=failures,
    )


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


def _pooled(records: pd.DataFrame) -> pd.DataFrame:
    """The records, and copies of them under the name `all` for each way of pooling."""
    kept = ["family", "world", "estimator", "truth", "learner", "covered", "width"]
    single = records[[*kept, *ERRORS]].assign(draw=records.groupby(["truth", "replicate"]).ngroup())
    single = pd.concat([single, single[single["learner"] != HEADLINE].assign(learner=ALL)])
    return pd.concat([single, single.assign(truth=ALL), single.assign(truth=ALL, family=ALL)])


def _errors(records: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    rows = [
        dict(zip(by, key, strict=True)) | _describe(fits)
        for key, fits in records.groupby(by, sort=False)
    ]
    return pd.DataFrame(rows)


def _describe(fits: pd.DataFrame) -> dict[str, float]:
    """Medians and coverage. Their errors count replicates, not the learners that share one."""
    draws = len(np.unique(fits["draw"].to_numpy()))
    found: dict[str, float] = {"fits": len(fits)}
    for name in [*ERRORS, "width"]:
        values = fits[name].to_numpy()
        found[name], found[f"{name}_se"] = median_with_error(values, draws)
        if name in ("log_error", "paper_error"):
            found[f"{name}_q05"], found[f"{name}_q95"] = np.quantile(
                values, [0.05, 0.95], method="nearest"
            )
    coverage = fits["covered"].to_numpy().mean()
    # Agresti and Coull's two added successes and failures, so that 20 of 20 still has an error.
    adjusted = (coverage * draws + 2) / (draws + 4)
    return found | {
        "coverage": coverage,
        "coverage_se": np.sqrt(adjusted * (1 - adjusted) / (draws + 4)),
    }


def median_with_error(values: Floats, draws: int) -> tuple[float, float]:
    """The error is a quarter of the span of the order statistics that bound the median at 95%."""
    if draws < 4:
        return float(np.median(values)), np.nan
    lower, upper = np.quantile(values, 0.5 + np.array([-1, 1]) / np.sqrt(draws), method="nearest")
    return float(np.median(values)), (float(upper) - float(lower)) / 4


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
