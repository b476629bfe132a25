"""A world whose local warming is what a study of extremes found for each K of global warming."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.answers.interval import DRAWS
from butfor.answers.table import Answer, Answers
from butfor.arrays import Floats
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import emissions_of, emitted_warming, response_multiples
from butfor.errors import ButforError
from butfor.learning.seeds import rng_for
from butfor.messages import shown
from butfor.study.checks import Ruling
from butfor.study.events import Study
from butfor.study.worlds import World

RESPONSE = "response"  # the quantity of a study of extremes; its `part` is the hazard

Links = Mapping[str, Answers]
"""By the name of the study."""


@dataclass(frozen=True)
class Link:
    """One world's. Its warming on a row is `global_change` times a draw."""

    study: str
    response: Answer
    global_change: pd.Series
    """By row, in K: less all human-induced warming so far, or less the emitter's."""
    draws: Floats
    co2_share: float
    """Of the doubt in the draws, the part that is about how much CO2 warms the globe."""

    @property
    def estimate(self) -> float:
        return self.response.interval.estimate

    def multiples(self, chances: Floats) -> Floats:
        """Quantiles of the draws, moved so that the median is the estimate."""
        return np.asarray(np.quantile(self.draws, chances) - np.median(self.draws) + self.estimate)


def studies_named(study: Study) -> list[str]:
    return list(dict.fromkeys(world.link for world in study.worlds.values() if world.link))


def response_of(name: str, links: Links, study: Study) -> Answer:
    hazard = "cold" if study.hazard == "cold" else "heat"
    found = (a for a in links[name] if (a.quantity, a.part) == (RESPONSE, hazard))
    if not (response := next(found, None)):
        raise ButforError(
            f"The study {shown(name)} gives no warming to take up. It must be of `hazard: "
            f"{hazard}`, of a temperature that shifts, and have a cooler world such as "
            "`preindustrial: {}`."
        )
    if response.withheld:
        raise ButforError(
            f"The world {shown(response.world)} of the study {shown(name)} is `unsupported`, so "
            "nothing may be built on its warming."
        )
    return response


def link_of(
    world: World, cases: pd.DataFrame, table: pd.DataFrame | None, response: Answer, seed: int
) -> Link:
    """Worlds that name one study share its draws, so that an emitter's part fits the whole."""
    assert world.link
    chances = (rng_for(seed, "response", world.link).permutation(DRAWS) + 0.5) / DRAWS
    local, estimate = np.quantile(response.draws, chances), response.interval.estimate
    if not world.emitter:
        so_far = pd.Series(human_warming(cases["year"]), cases.index)
        return Link(world.link, response, -so_far, local, 0.0)
    by_co2 = response_multiples(rng_for(seed, "carbon dioxide"))
    of_co2, of_local = (local**2).mean() * by_co2.var(), ((local - estimate) ** 2).mean()
    emitted = emitted_warming(emissions_of(world.emitter, table), cases)
    return Link(world.link, response, -emitted, local * by_co2, of_co2 / (of_co2 + of_local))


def passed_on(name: str, response: Answer) -> Ruling:
    """No answer is better than the study that its warming comes from."""
    said = f"The warming here comes from the study {shown(name)}, which "
    about = "linked", "The study of the weather", response.verdict, "that study's own verdict"
    if response.verdict == "supported":
        return Ruling(*about, "supported", f"{said}passed its checks.")
    return Ruling(*about, "caution", f"{said}calls for caution. Its own report says why.")
