"""A verdict per world: the worst status among its checks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.attribution.attribution import Attribution
from butfor.attribution.checks import CHECKS
from butfor.attribution.diagnostics import Diagnostics
from butfor.attribution.estimators import HEADLINE
from butfor.attribution.simulation_summary import ALL, ENOUGH_REPLICATES, Simulation
from butfor.climate.worlds import OBSERVED
from butfor.inputs.settings import Settings
from butfor.learning.blocks import Folds

SEVERITY = {"not assessed": 0, "supported": 0, "caution": 1, "unsupported": 2}

# A value, or the reason why there is none.
Measure = float | str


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
    folds: Folds,
    attribution: Attribution,
    diagnostics: Diagnostics,
    simulation: Simulation,
    settings: Settings,
) -> Verdicts:
    outside = attribution.skill.loc[attribution.skill["outside"], "learner"]
    subjects = {HEADLINE: list(settings.learners)} | {name: [name] for name in outside}
    rows = []
    for subject, learners in subjects.items():
        for world in diagnostics.shift["world"]:
            measures = measure(world, learners, folds.cases, attribution, diagnostics)
            if subject == HEADLINE:
                measures |= measure_simulation(world, simulation, settings.confidence)
            found = [*_assess(measures), _scope(settings.study.hazard)]
            rows += [{"subject": subject, "world": world} | check for check in found]
    checks = pd.DataFrame(rows)
    worst = (
        checks["status"]
        .map(SEVERITY)
        .groupby([checks["subject"], checks["world"]], sort=False)
        .max()
    )
    verdicts = worst.map({0: "supported", 1: "caution", 2: "unsupported"})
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
    return {
        "events": cases.loc[cases["event"], "cluster"].nunique(),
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
    errors = simulation.errors
    errors = errors[(errors["world"] == world) & (errors["learner"] == HEADLINE)]
    coverage = errors.loc[errors["family"] == ALL, "coverage"].item()
    return {
        "simulated_error": errors.loc[errors["truth"] != ALL, "log_error"].max(),
        "simulated_coverage": max(0, confidence - coverage),
    }


def _agreement(world: str, learners: list[str], estimates: pd.DataFrame) -> Measure:
    """The range factor of targeted ratios. Outside predictions are set among our learners."""
    targeted = estimates[(estimates["scenario"] == world) & (estimates["estimator"] == "targeted")]
    ratios = targeted.loc[~targeted["outside"] | targeted["learner"].isin(learners), "risk_ratio"]
    if len(ratios) < 2:
        return "There is only one learner, so none to disagree with."
    return float(ratios.max() / ratios.min())


def _miscalibration_moved_into(world: str, learners: list[str], found: Diagnostics) -> Measure:
    """|sum(gain x (mean probability - event rate))| / sum(share x event rate), learners' median.

    A bin's gain is the share of rows that it has in the world beyond what it has as observed.
    """
    if world not in set(found.temperature_shares["world"]):
        return "The study gives no temperature for this world."
    shares = found.temperature_shares.pivot(index="bin", columns="world", values="share")
    gain = (shares[world] - shares[OBSERVED]).clip(lower=0)
    bins = found.temperature_calibration.set_index(["learner", "bin"])
    errors = [
        abs(gain @ (bins.loc[name, "mean_probability"] - bins.loc[name, "event_rate"]))
        for name in learners
    ]
    risk = shares[world] @ bins.loc[learners[0], "event_rate"]
    return float(np.median(errors) / risk) if risk else np.inf


def _assess(measures: dict[str, Measure]) -> Iterator[dict[str, Measure]]:
    for name, found in measures.items():
        check = CHECKS[name]
        value = np.nan if isinstance(found, str) else float(found)
        yield {
            "check": name,
            "title": check.title,
            "value": value,
            "value_text": "" if isinstance(found, str) else format(value, check.number),
            "caution_limit": check.caution,
            "unsupported_limit": check.unsupported,
            "limits": check.limits(),
            "status": check.status(value),
            "reason": found if isinstance(found, str) else check.reason(value),
        }


def _scope(hazard: str) -> dict[str, Measure]:
    tested = hazard == "wildfire"
    return {
        "check": "hazard",
        "title": "Hazard in scope",
        "value_text": hazard,
        "limits": "caution for any hazard but wildfire",
        "status": "supported" if tested else "caution",
        "reason": "Temperature drives wildfires, the hazard on which the method was tested."
        if tested
        else "The method holds only where temperature drives the event, and it was tested on "
        "wildfires alone.",
    }
