"""What the replicates show: errors and coverage."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.impacts.columns import EFFECTS, SIMULATED
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS

# Per truth. Over all the truths, that tells a coverage of 95% from one of 85%.
ENOUGH_REPLICATES = 10
ALL = "all"
SUBSETS = "sets of rows"  # in place of a learner, on the records that test them

ERRORS = ["log_error", "paper_error", "ate_error"]
_BY = ["family", "world", "estimator", "truth", "learner"]


@dataclass(frozen=True)
class Simulation:
    """`family` is `learners` or `independent`. A column ending in `_se` is a Monte Carlo error."""

    errors: Annotated[pd.DataFrame, SIMULATED, "truth learner fits coverage width"]
    """By world, estimator, learner and truth. `all` pools our learners, a family, or both."""
    records: Annotated[
        pd.DataFrame, SIMULATED, EFFECTS, "truth replicate learner true_risk_ratio covered width"
    ]
    """A row per truth, replicate, learner, world and estimator."""
    failures: Annotated[pd.DataFrame, "truth replicate learner failure"]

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

    @property
    def pooled(self) -> pd.DataFrame:
        """The errors of the headline, and of each estimator over all learners, as `method`."""
        own = self.errors[self.errors["learner"].isin([HEADLINE, ALL])]
        return own.assign(method=own["estimator"].mask(own["learner"] == HEADLINE, HEADLINE))

    def as_checked(self, world: str) -> pd.DataFrame:
        """The headline's median `log_error` and `coverage`, over all truths and under the hardest.

        One truth has few replicates, and the worst of many is unlucky, so it gets the benefit of
        its Monte Carlo error. A replicate that failed has no headline, and counts as a miss.
        """
        records, count = self.records, self.replicates
        records = records[(records["world"] == world) & (records["learner"] == HEADLINE)]
        truths = pd.concat([self.records["truth"], self.failures["truth"]]).unique()
        covered = records.groupby("truth")["covered"].sum().reindex(truths, fill_value=0)
        misses = count - covered.min()  # and Clopper and Pearson's upper limit:
        hardest = betaincinv(covered.min() + 1, misses, 0.975) if misses else 1.0
        errors = np.full((len(truths), count), np.inf)
        for of_truth, truth in zip(errors, truths, strict=True):
            known = records.loc[records["truth"] == truth, "log_error"].dropna()
            of_truth[: len(known)] = known
        # The order statistic that lies two standard errors below the median.
        at_least = np.quantile(errors, max(0, 0.5 - count**-0.5), axis=1, method="nearest")
        found = [np.median(errors), covered.mean() / count], [at_least.max(), hardest]
        return pd.DataFrame(found, [ALL, "hardest"], ["log_error", "coverage"])


def summarise(replicates: Iterable[pd.DataFrame]) -> Simulation:
    if not (drawn := [each for each in replicates if len(each)]):
        return Simulation(*(pd.DataFrame(columns=[*_BY, "replicate", "failure"]),) * 3)
    everything = pd.concat(drawn, ignore_index=True)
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
    errors = pd.DataFrame(
        dict(zip(_BY, key, strict=True)) | _describe(fits)
        for key, fits in _pooled(records).groupby(_BY, sort=False)
    )
    return Simulation(errors, records.reset_index(drop=True), failures)


def _pooled(records: pd.DataFrame) -> pd.DataFrame:
    """The records, and copies of them under the name `all` for each way of pooling."""
    draw = records.groupby(["truth", "replicate"]).ngroup()
    single = records[[*_BY, *ERRORS, "covered", "width"]].assign(draw=draw)
    single = pd.concat([single, single[single["learner"] != HEADLINE].assign(learner=ALL)])
    return pd.concat([single, single.assign(truth=ALL), single.assign(truth=ALL, family=ALL)])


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
