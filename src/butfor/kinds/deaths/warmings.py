"""Each world's change of temperature, row by row, with draws of its size."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from scipy.special import ndtri

from butfor.answers.interval import even_chances
from butfor.arrays import Floats
from butfor.climate.checks import refuse_forgotten
from butfor.climate.emissions import (
    RANGE_SCORE,
    Emissions,
    emissions_of,
    warming_by_emitter,
)
from butfor.climate.linked import Link, Links, global_warming
from butfor.climate.supplied import supplied_columns
from butfor.climate.warming import is_warmer, row_warmings, warming_source
from butfor.frames import Frames
from butfor.kinds.deaths.burden import Warming
from butfor.kinds.deaths.settings import DeathsSettings, DeathsStudy
from butfor.messages import about
from butfor.seeds import rng_for
from butfor.study.observations import Observations
from butfor.study.weather import Weather

_COLUMNS = "sizes draws is_warmer mean_warming source"
# The effect of a linked warming is worked out at these quantiles, and interpolated between them.
_CHANCES = np.array([0.002, 0.025, 0.15, 0.35, 0.5, 0.65, 0.85, 0.975, 0.998])
_SCORES = {"low": -RANGE_SCORE, "central": 0.0, "high": RANGE_SCORE}


@dataclass(frozen=True)
class Warmings:
    worlds: Annotated[pd.DataFrame, _COLUMNS]
    shifts: pd.DataFrame
    """By row of the observations, a column for each world and size."""
    emitted: Annotated[pd.DataFrame, "world date emitter warming"]
    """Each `emitter`'s K of global `warming` by `world` and `date`."""

    def __getitem__(self, world: str) -> Warming:
        own = self.worlds.loc[world]
        shifts = self.shifts[[f"{world}/{n}" for n in range(len(own["sizes"]))]].to_numpy().T
        return Warming(shifts, own["sizes"], own["draws"], own["is_warmer"])

    def emitters(self, world: str) -> pd.DataFrame:
        """By date and emitter."""
        own = self.emitted[self.emitted["world"] == world]
        return own.pivot(index="date", columns="emitter", values="warming")


def warm_days(
    found: Observations, tables: Frames, links: Links, settings: DeathsSettings
) -> Warmings:
    study, seed = settings.study, settings.seed
    refuse_forgotten(found.columns, found.columns, study)
    worlds, shifts, emitted = {}, dict[str, Floats](), []
    for name, world in study.worlds.items():
        with about(f"World {name}"):
            table = tables.get(name)
            if link := Link.of(name, study, links, seed):
                own = _linked(link, global_warming(world, found.cases, table))
            else:
                own = _warming(found, study, name, tables, rng_for(seed, "warming", name))
            if world.emitter:
                emitted.append(
                    _emitted(found, emissions_of(world.emitter, table)).assign(world=name)
                )
        source = warming_source(study, name, tables)
        worlds[name] = own.sizes, own.draws, own.is_warmer, own.central.mean(), source
        shifts |= {f"{name}/{size}": shift for size, shift in enumerate(own.shifts)}
    return Warmings(
        pd.DataFrame(worlds.values(), list(worlds), _COLUMNS.split()),
        pd.DataFrame(shifts),
        pd.concat(emitted, ignore_index=True)
        if emitted
        else pd.DataFrame(columns=["world", "date", "emitter", "warming"]),
    )


def _warming(
    found: Observations, study: DeathsStudy, name: str, tables: Frames, rng: np.random.Generator
) -> Warming:
    """Its sizes are scores of a normal distribution."""
    cases, columns, world, table = found.cases, found.columns, study.worlds[name], tables.get(name)
    if not world.is_supplied:
        by_size = row_warmings(cases, columns, study, name, tables)
    else:
        only = {"predictors": [], "weather": Weather(temperature=study.reading)}
        supplied = supplied_columns(cases, columns, study.model_copy(update=only), world, table)
        by_size = {"central": supplied[study.temperature] - columns[study.temperature]}
    sizes = [size for size in _SCORES if size in by_size]
    return Warming(
        np.array([by_size[size] for size in sizes], float),
        np.array([_SCORES[size] for size in sizes]),
        ndtri(even_chances(rng)),
        is_warmer(world, by_size["central"].mean()),
    )


def _linked(link: Link, lacked: pd.Series) -> Warming:
    """Its sizes are in K for each K of global warming: quantiles, around the estimate."""
    sizes = np.quantile(link.draws, _CHANCES) - np.median(link.draws)
    sizes += link.response.interval.estimate
    return Warming(np.outer(sizes, -lacked), sizes, link.draws, is_warmer=False)


def _emitted(found: Observations, emissions: Emissions) -> pd.DataFrame:
    days = found.cases.assign(date=found.cases["date"].dt.normalize()).drop_duplicates("date")
    each = warming_by_emitter(emissions, days).set_axis(days["date"])
    return each.melt(var_name="emitter", value_name="warming", ignore_index=False).reset_index()
