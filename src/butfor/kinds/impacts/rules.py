"""The checks that are a matter of yes or no."""

import numpy as np
import pandas as pd

from butfor.climate.warming import unmasked
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.checks import CHECKS
from butfor.kinds.impacts.simulation_summary import ENOUGH_REPLICATES, Simulation
from butfor.kinds.impacts.surroundings import Surroundings
from butfor.learning.blocks import names_clusters
from butfor.study.checks import Ruling
from butfor.study.events import Study

# Predictions whose log loss is below this share of our best learner's have surely seen outcomes.
TOO_GOOD = 0.75


def in_scope(study: Study) -> Ruling:
    about = ("hazard", "Hazard in scope", study.hazard, "caution for any hazard but wildfire")
    if study.hazard == "wildfire":
        return Ruling(*about, "supported", "Wildfire is the hazard that the method was tested on.")
    reason = (
        "The method holds only where temperature drives the event, and was tested on wildfires."
    )
    return Ruling(*about, "caution", reason)


def several_learners(learners: list[str]) -> Ruling:
    """Or a party could narrow the interval by dropping the learners that disagree."""
    about = ("learners", "Several learners", str(len(learners)), "caution below 2")
    if len(learners) > 1:
        return Ruling(*about, "supported", "The headline does not rest on one kind of model.")
    return Ruling(*about, "caution", "With one learner, nothing shows how much the model matters.")


def tested(simulation: Simulation) -> Ruling:
    limits = f"caution below {ENOUGH_REPLICATES}"
    about = ("tested", "Replicates of each known truth", str(simulation.replicates), limits)
    if simulation.is_conclusive:
        return Ruling(*about, "supported", "The run measured its own error and coverage.")
    reason = "The run did not test itself on known truths, as one of the standard effort does."
    return Ruling(*about, "caution", reason)


def dependence(cases: pd.DataFrame) -> Ruling:
    """Or leaving `cluster` out of a table of years would make its events count for more."""
    is_known = names_clusters(cases) or cases["month"].count() >= len(cases) / 2
    limits = "caution with neither clusters nor dates"
    about = ("dependence", "Dependent rows can be told", "yes" if is_known else "no", limits)
    if is_known:
        return Ruling(*about, "supported", "Clusters or dates show which rows go together.")
    reason = "With no `cluster` and no dates, nothing shows which rows of a year go together."
    return Ruling(*about, "caution", reason)


def no_benchmark() -> Ruling:
    """Or dropping the fixed predictors would pass the check on omitted causes."""
    about = ("confounding", "Omitted causes", "", "caution without a predictor held fixed")
    reason = "No predictor is held fixed, so nothing shows how strong an omitted cause might be."
    return Ruling(*about, "caution", reason)


def surrounding_days(around: Surroundings) -> Ruling:
    """Where they have their rain, or there are none."""
    title, limits = CHECKS["surrounding_days"].title, "caution without the surrounding days"
    about = ("surrounding_days", title, "", limits)
    if around["holds_rain"]:
        return Ruling(
            *about, "supported", "The surrounding days count, with their rain held fixed."
        )
    reason = (
        f"The surrounding days do not count, because {around['obstacle']}. They warm too, so the "
        "effect is likely understated."
    )
    return Ruling(*about, "caution", reason)


def world_differs(worlds: Worlds, world: str) -> Ruling:
    changed, scenario = list(worlds.twins.changes[world]), worlds.scenarios.loc[world]
    limits = "unsupported if none, unless the warming is zero"
    about = ("world_differs", "Predictors that the world changes", str(len(changed)), limits)
    if changed:
        return Ruling(*about, "supported", f"The world changes {', '.join(changed)}.")
    if scenario["mean_warming"] == 0 and scenario["humidity"] != "supplied":
        return Ruling(*about, "supported", "The warming is zero, so nothing should change.")
    reason = "The world changes no predictor, so it says nothing about warming."
    return Ruling(*about, "unsupported", reason)


def within_all_warming(world: str, scenarios: pd.DataFrame, study: Study) -> Ruling:
    """A table in the wrong unit, or one that counts a producer and its country, gives too much."""
    own, whole = scenarios.loc[[world, study.preindustrial], "mean_warming"]
    # Of the global warming, which the region's aerosols do not mask.
    share = own / whole * unmasked(study) if whole else np.inf
    about = ("emitter", "Share of all human-induced warming", f"{share:.0%}", "caution above 100%")
    if round(share, 2) <= 1:
        return Ruling(*about, "supported", "The emitters caused only part of the warming so far.")
    reason = "The emitters would have caused more than all the warming. Check units and overlaps."
    return Ruling(*about, "caution", reason)


def held_out(name: str, skill: pd.DataFrame) -> Ruling:
    """Predictions that have seen their outcomes pass every other check, with a tiny interval."""
    losses = skill.set_index("learner")
    share = losses.loc[name, "log_loss"] / losses.loc[~losses["outside"], "log_loss"].min()
    limits = f"always caution; unsupported below {TOO_GOOD:.0%}"
    about = ("held_out", "Log loss against our best learner's", f"{share:.0%}", limits)
    if share < TOO_GOOD:
        return Ruling(*about, "unsupported", "These predictions seem to have seen the outcomes.")
    reason = "Nothing here can show that these predictions were held out, or simulate their error."
    return Ruling(*about, "caution", reason)
