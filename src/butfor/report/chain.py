"""The links from CO2 to a harm, for a study that takes its warming from a study of extremes."""

from functools import partial

import pandas as pd

from butfor.climate.linked import Link, global_warming
from butfor.frames import Frames
from butfor.report.numbers import bracketed, readable
from butfor.report.opening import Step
from butfor.report.words import capital, degrees, emitters_named
from butfor.study.events import Study
from butfor.study.worlds import World

_EVIDENCE = {
    "weighted": "the weather record, weighed against climate models",
    "models": "climate models",
    "observations": "the weather record alone",
}


def notes_on(world: World, *, has_source: bool, has_range: bool) -> list[str]:
    """What the study leaves unsaid of a world's warming, and the interval therefore lacks."""
    if world.is_supplied:
        return ["The interval takes the supplied rows as certain."]
    applies = {
        "It takes every one of these days to have warmed as much as the weather that was "
        "studied.": world.link,
        "The study gives no source for this warming.": not has_source,
        "The study gives no range for this warming, so the interval takes it as certain.": (
            not has_range
        ),
    }
    return list(filter(applies.get, applies))


def chained_world(study: Study) -> str:
    """The first emitter's, since its chain is the longest, or else the first."""
    return max(study.worlds, key=lambda name: bool(study.worlds[name].emitter))


def chain_of(
    study: Study, link: Link, cases: pd.DataFrame, tables: Frames, harm: Step
) -> list[Step]:
    """The doubt that is not the harm's own is shared out between the two links before it."""
    assert study.weather
    name, reading = chained_world(study), study.weather.temperature
    world, of_warming = study.worlds[name], 1 - harm.doubt
    globally = global_warming(world, cases, tables.get(name)).mean() / reading.unit.size
    adds = bracketed(link.response.interval, partial(readable, decimals=1), " degrees")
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
            f"Each degree of that adds {adds} to such weather.",
            f"{_EVIDENCE[link.response.basis]}, in the study “{link.study}”",
            of_warming * (1 - link.co2_share),
        ),
        harm,
    ]
