"""A verdict per world: the worst status among its checks."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.climate.linked import Link, Links
from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.frames import stacked_by
from butfor.kinds.impacts import rules
from butfor.kinds.impacts.checks import checks_for, effective_events
from butfor.kinds.impacts.confounding import Confounding
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.left_out import share_in_lost_years, share_left_out
from butfor.kinds.impacts.simulation_summary import ENOUGH_REPLICATES, Simulation
from butfor.kinds.impacts.specifications import Totals
from butfor.kinds.impacts.surroundings import Surroundings, is_spanned
from butfor.learning.families import Family, family_of
from butfor.study.checks import Measure, assess, worst
from butfor.study.observations import Observations
from butfor.study.settings import Settings


@dataclass(frozen=True)
class Verdicts:
    """`subject` is `headline`, or the name of someone else's predictions."""

    verdicts: Annotated[pd.DataFrame, "subject world verdict"]
    checks: Annotated[
        pd.DataFrame, "subject world check title value value_text limits status reason"
    ]

    def of(self, world: str, subject: str = HEADLINE) -> str:
        return str(self.verdicts.set_index(["subject", "world"]).loc[(subject, world), "verdict"])

    def checks_of(self, world: str, subject: str = HEADLINE) -> pd.DataFrame:
        return self.checks[(self.checks["subject"] == subject) & (self.checks["world"] == world)]


def judge_worlds(
    found: Observations,
    by_year: pd.DataFrame,
    worlds: Worlds,
    around: Surroundings,
    skill: pd.DataFrame,
    answer: Totals,
    confounding: Confounding,
    diagnostics: Diagnostics,
    simulation: Simulation,
    links: Links,
    settings: Settings,
) -> Verdicts:
    study, outside, judged = settings.study, skill.loc[skill["outside"], "learner"], {}
    subjects = {HEADLINE: list(settings.learners)} | {name: [name] for name in outside}
    of_table = {
        "events": effective_events(found.cases),
        "left_out": share_left_out(found),
        "years_left_out": share_in_lost_years(by_year),
    }
    omitted = confounding.bounds.set_index("world")["share_of_interval"]
    for subject, learners in subjects.items():
        for world, headline in answer.totals.set_index("world").iterrows():
            measures = measure(world, learners, found.cases, skill, diagnostics)
            rulings = [rules.in_scope(study), rules.dependence(found.cases)]
            if is_spanned(around):
                measures["surrounding_days"] = gap(answer, world, worlds)
            elif study.hazard == "wildfire":
                rulings.append(rules.surrounding_days(around))
            if subject != HEADLINE:
                rulings.append(rules.held_out(subject, skill))
            else:
                if np.isnan(omitted[world]):
                    rulings.append(rules.no_benchmark())
                else:
                    measures["confounding"] = omitted[world]
                measures |= measure_simulation(world, simulation, settings.confidence)
                rulings += [
                    rules.tested(simulation),
                    rules.several_learners(learners),
                    rules.world_differs(worlds, world),
                ]
            if study.worlds[world].emitter:
                rulings.append(rules.within_all_warming(world, worlds.scenarios, study))
            if link := Link.of(world, study, links, settings.seed):
                rulings.append(link.ruling())
            judged[subject, world] = assess(of_table | measures, checks_for(headline), rulings)
    checks = stacked_by(judged, "subject", "world")
    verdicts = checks.groupby(["subject", "world"], sort=False)["status"].agg(worst)
    return Verdicts(verdicts.rename("verdict").reset_index(), checks)


def gap(answer: Totals, world: str, worlds: Worlds) -> float:
    """In log RR, from the surrounding days. An emitter's is scaled up to all the warming's."""
    ratios = answer.both_ways.loc[answer.both_ways["world"] == world, "risk_ratio"]
    return float(np.ptp(np.log(ratios)) * worlds.scenarios.loc[world, "stretch"])


def measure(
    world: str, learners: list[str], cases: pd.DataFrame, skill: pd.DataFrame, found: Diagnostics
) -> dict[str, Measure]:
    """The value of each check on one subject's predictions."""
    skill, shift = (
        skill.set_index("learner").loc[learners],
        found.shift.set_index("world").loc[world],
    )
    moved_into = _miscalibration_moved_into(world, learners, found, family_of(cases))
    return {
        "skill": skill["log_loss_skill_lower"].median(),
        "calibration": skill["calibration_error"].median() / cases["event"].mean(),
        "shift": shift["proxy_a_distance"],
        "range": shift["outside_bulk"],
        "temperature_calibration": moved_into,
    }


def measure_simulation(world: str, simulation: Simulation, confidence: float) -> dict[str, Measure]:
    if not simulation.is_conclusive:
        too_few = (
            f"The simulation has too few replicates to say: {simulation.replicates} per truth, "
            f"where {ENOUGH_REPLICATES} are needed."
        )
        return {"simulated_error": too_few, "simulated_coverage": too_few}
    found = simulation.as_checked(world)
    return {
        "simulated_error": found["log_error"].max(),
        "simulated_coverage": max(0, confidence - found["coverage"].min()),
    }


def _miscalibration_moved_into(
    world: str, learners: list[str], found: Diagnostics, family: Family
) -> Measure:
    """The median learner's calibration error beyond two standard errors, as a share of the risk.

    Bins count by the share of rows that they gain in the world.
    """
    if world not in set(found.temperature_shares["world"]):
        return "The study gives no temperature for this world."
    shares = found.temperature_shares.pivot(index="bin", columns="world", values="share")
    gain = (shares[world] - shares[OBSERVED]).clip(lower=0)
    bins = found.temperature_calibration.set_index(["learner", "bin"])
    risk = bins[["event_rate", "mean_probability"]].max(axis=1)
    noise = 2 * np.sqrt(family.unit * family.slope(risk) / bins["rows"])
    excess = (bins["calibration_error"] - noise).clip(lower=0)
    if not gain.any():
        return 0.0
    return float(np.median([(gain @ excess[name]) / (gain @ risk[name]) for name in learners]))
