"""A world whose local warming is what a study of extremes found for each K of global warming."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from butfor.answers.interval import even_chances
from butfor.answers.table import Answer, Answers
from butfor.arrays import Floats
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import emissions_of, emitted_warming, response_multiples
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.messages import shown
from butfor.seeds import rng_for
from butfor.study.checks import Ruling
from butfor.study.events import Study
from butfor.study.worlds import World

RESPONSE = "response"  # the quantity of a study of extremes; its `part` is the hazard

Links = Mapping[str, Answers]
"""By the name of the study."""


@dataclass(frozen=True)
class Link:
    """One world's. Its warming on a row is a draw times the `global_warming` that it lacks."""

    study: str
    response: Answer
    draws: Floats
    co2_share: float
    """Of the doubt in the draws, the part that is about how much CO2 warms the globe."""

    @classmethod
    def of(cls, name: str, study: Study, links: Links, seed: int) -> Self | None:
        """Worlds that name one study share its draws, so that an emitter's part fits the whole."""
        world = study.worlds[name]
        if not world.link:
            return None
        response = _response(world.link, links, "cold" if study.hazard == "cold" else "heat")
        local = np.quantile(response.draws, even_chances(rng_for(seed, "response", world.link)))
        if not world.emitter:
            return cls(world.link, response, local, 0.0)
        by_co2 = response_multiples(rng_for(seed, "carbon dioxide"))
        of_co2 = (local**2).mean() * by_co2.var()
        of_local = ((local - response.interval.estimate) ** 2).mean()
        return cls(world.link, response, local * by_co2, of_co2 / (of_co2 + of_local))

    def sizes(self) -> dict[str, float]:
        """For a model that takes a warming as its estimate and 5-95% range.

        Such a range is read as log-normal unless it reaches zero, so it must if the draws may.
        """
        lowest, low, high = np.quantile(self.draws, [0.025, 0.05, 0.95])
        low = low if lowest > 0 else min(low, 0)
        return {"central": self.response.interval.estimate, "low": low, "high": high}

    def ruling(self) -> Ruling:
        """No answer is better than the study that its warming comes from."""
        said = f"The warming here comes from the study “{self.study}”"
        verdict = self.response.verdict
        about = "linked", "The study of the weather", verdict, "that study's own verdict"
        if verdict == "supported":
            return Ruling(*about, "supported", f"{said}, which passed its checks.")
        return Ruling(*about, "caution", f"{said}, whose own report says why it needs caution.")


def studies_named(study: Study) -> list[str]:
    return list(dict.fromkeys(world.link for world in study.worlds.values() if world.link))


def global_warming(world: World, cases: pd.DataFrame, table: pd.DataFrame | None) -> pd.Series:
    """By row, the K that the world lacks: its emitters', or all that people had caused."""
    if world.emitter:
        return emitted_warming(emissions_of(world.emitter, table), cases)
    return pd.Series(human_warming(cases["year"]), cases.index)


def with_links(tables: Frames, links: Links, study: Study, seed: int) -> dict[str, pd.DataFrame]:
    """The worlds' tables, and under `NAME/link` the sizes of each linked one."""
    found = {name: Link.of(name, study, links, seed) for name in study.worlds}
    return {**tables} | {
        f"{name}/link": pd.DataFrame([link.sizes()]) for name, link in found.items() if link
    }


def _response(name: str, links: Links, hazard: str) -> Answer:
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
