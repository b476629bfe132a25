"""A verdict per world: the worst status among its checks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from butfor.climate.worlds import OBSERVED, Worlds
from butfor.kinds.impacts import rules
from butfor.kinds.impacts.attribution import Attribution
from butfor.kinds.impacts.checks import CHECKS
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.simulation_summary import ENOUGH_REPLICATES, Simulation
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Sample
from butfor.study.checks import Measure, assess, worst
from butfor.study.settings import Settings


@dataclass(frozen=True)
class Verdicts:
    """`subject` is `headline`, or the name of someone else's predictions."""

    verdicts: pd.DataFrame
    checks: pd.DataFrame

    def of(self, world: str, subject: str = HEADLINE) -> str:
        return str(self.verdicts.set_index(["subject", "world"]).loc[(subject, world), "verdict"])

    def reasons(self, world: str) -> list[str]:
        """The reasons of the checks that decide a headline's `caution` or `unsupported`."""
        checks = self.checks[(self.checks["subject"] == HEADLINE) & (self.checks["world"] == world)]
        deciding = checks[checks["status"] == self.of(world)]
        return [] if self.of(world) == "supported" else list(deciding["reason"])


def judge(
    worlds: Worlds,
    folds: Folds,
    attribution: Attribution,
    diagnostics: Diagnostics,
    simulation: Simulation,
    settings: Settings,
) -> Verdicts:
    outside = attribution.skill.loc[attribution.skill["outside"], "learner"]
    subjects = {HEADLINE: list(settings.learners)} | {name: [name] for name in outside}
    sample, rows = Sample.of(worlds.predictors, folds.cases), []
    for subject, learners in subjects.items():
        for world in settings.study.worlds:
            measures = measure(world, learners, folds.cases, attribution, diagnostics)
            if subject == HEADLINE:
                measures |= measure_simulation(world, simulation, settings.confidence)
                scenario = worlds.scenarios.loc[world]
                own = [
                    rules.several_learners(learners),
                    rules.world_differs(sample, world, scenario),
                ]
            else:
                own = [rules.held_out(subject, attribution.skill)]
            found = [
                *assess(measures, CHECKS),
                *map(vars, [rules.in_scope(settings.study.hazard), *own]),
            ]
            rows += [{"subject": subject, "world": world} | check for check in found]
    checks = pd.DataFrame(rows)
    verdicts = checks.groupby(["subject", "world"], sort=False)["status"].agg(worst)
    return Verdicts(verdicts.rename("verdict").reset_index(), checks)


def measure(
    world: str,
    learners: list[str],
    cases: pd.DataFrame,
    attribution: Attribution,
    diagnostics: Diagnostics,
) -> dict[str, Measure]:
    """The value of each check that needs no simulation."""
    skill = attribution.skill.set_index("learner").loc[learners]
    shift = diagnostics.shift.set_index("world").loc[world]
    together = cases.loc[cases["event"], "cluster"].value_counts()
    return {
        "events": together.sum() ** 2 / (together**2).sum(),  # Kish's effective number
        "skill": skill["log_loss_skill_lower"].median(),
        "calibration": skill["calibration_error"].median() / cases["event"].mean(),
        "agreement": _agreement(world, learners, attribution.estimates),
        "shift": shift["proxy_a_distance"],
        "range": shift["outside_bulk"],
        "temperature_calibration": _miscalibration_moved_into(world, learners, diagnostics),
    }


def measure_simulation(world: str, simulation: Simulation, confidence: float) -> dict[str, Measure]:
    if not simulation.is_conclusive:
        too_few = (
            f"The simulation has too few replicates to say: {simulation.replicates} per truth, "
            f"where {ENOUGH_REPLICATES} are needed."
        )
        return {"simulated_error": too_few, "simulated_coverage": too_few}
    records = simulation.records
    records = records[(records["world"] == world) & (records["learner"] == HEADLINE)]
    truths = pd.concat([simulation.records["truth"], simulation.failures["truth"]]).unique()
    # A replicate that failed has no headline, and counts as a miss.
    covered = records.groupby("truth")["covered"].sum().reindex(truths, fill_value=0)
    overall = covered.mean() / simulation.replicates
    # One truth has few replicates, and the worst of many is unlucky: take its upper limit.
    hardest = binomtest(int(covered.min()), simulation.replicates).proportion_ci(0.95).high
    errors = records.groupby("truth")["log_error"].median().reindex(truths, fill_value=np.inf)
    return {
        "simulated_error": errors.max(),
        "simulated_coverage": max(0, confidence - min(overall, hardest)),
    }


def _agreement(world: str, learners: list[str], estimates: pd.DataFrame) -> Measure:
    """The range factor of targeted ratios. Outside predictions are set among our learners."""
    targeted = estimates[(estimates["scenario"] == world) & (estimates["estimator"] == "targeted")]
    ratios = targeted.loc[~targeted["outside"] | targeted["learner"].isin(learners), "risk_ratio"]
    if len(ratios) < 2:
        return "There is only one learner, so none to disagree with."
    return float(ratios.max() / ratios.min())


def _miscalibration_moved_into(world: str, learners: list[str], found: Diagnostics) -> Measure:
    """The median learner's calibration error beyond two standard errors, as a share of the risk.

    Bins count by the share of rows that they gain in the world.
    """
    if world not in set(found.temperature_shares["world"]):
        return "The study gives no temperature for this world."
    shares = found.temperature_shares.pivot(index="bin", columns="world", values="share")
    gain = (shares[world] - shares[OBSERVED]).clip(lower=0)
    bins = found.temperature_calibration.set_index(["learner", "bin"])
    risk = bins[["event_rate", "mean_probability"]].max(axis=1)
    noise = 2 * np.sqrt(risk * (1 - risk) / bins["rows"])
    excess = (bins["calibration_error"] - noise).clip(lower=0)
    if not gain.any():
        return 0.0
    return float(np.median([(gain @ excess[name]) / (gain @ risk[name]) for name in learners]))
