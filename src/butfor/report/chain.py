"""The links from CO2 to a harm, for a study that takes its warming from a study of extremes."""

from collections.abc import Mapping

import pandas as pd

from butfor.climate.linked import Link, global_warming
from butfor.report.numbers import readable, span
from butfor.report.opening import Step
from butfor.report.words import capital, degrees, emitters_named
from butfor.study.events import Study

LINKED = "It takes every one of these days to have warmed as much as the weather that was studied."
_EVIDENCE = {
    "weighted": "the weather record, weighed against climate models",
    "models": "climate models",
    "observations": "the weather record alone",
}


def chained_world(study: Study) -> str:
    """The first emitter's, since its chain is the longest, or else the first."""
    return max(study.worlds, key=lambda name: bool(study.worlds[name].emitter))


def chain_of(
    study: Study, link: Link, cases: pd.DataFrame, tables: Mapping[str, pd.DataFrame], harm: Step
) -> list[Step]:
    """The doubt that is not the harm's own is shared out between the two links before it."""
    assert study.weather
    name, reading = chained_world(study), study.weather.temperature
    world, of_warming = study.worlds[name], 1 - harm.doubt
    globally = global_warming(world, cases, tables.get(name)).mean() / reading.unit.size
    estimate, lower, upper = (readable(each, 1) for each in link.response.interval)
    cause = capital(emitters_named(world)) if world.emitter else "People"
    return [
        Step(
            "The globe",
            f"{cause} had warmed it by {readable(globally, 1)} {degrees(reading.units)}.",
            "the IPCC's figure for each tonne of CO₂" if world.emitter else "the assessed warming",
            of_warming * link.co2_share,
        ),
        Step(
            "The weather",
            f"Each degree of that adds {estimate} degrees ({span(lower, upper)}) to such weather.",
            f"{_EVIDENCE[link.response.basis]}, in the study “{link.study}”",
            of_warming * (1 - link.co2_share),
        ),
        harm,
    ]
