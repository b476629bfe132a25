"""The observed world and its counterfactual twins, under every assumption."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.climate.checks import refuse_forgotten, refuse_impossible_humidity
from butfor.climate.fire_weather import History, fire_indices
from butfor.climate.predictors import derive_predictors
from butfor.climate.rounding import unround
from butfor.climate.supplied import supplied_columns
from butfor.climate.twins import OBSERVED, Twins, changed_columns
from butfor.climate.warming import is_warmer, row_warmings, stretch_of
from butfor.climate.weather import warm
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.messages import about
from butfor.study.events import Study
from butfor.study.weather import Weather
from butfor.study.worlds import World

# How far vapour pressure follows saturation. Models put it near 0.65 over land (Byrne and O'Gorman
# 2018), and dry regions have shown 0 (Simpson et al. 2024), so no share is favoured.
HUMIDITIES = {"vapour": 0.0, "central": 0.5, "relative": 1.0}

_SCENARIO_TYPES = {
    "world": "str",
    "title": "str",
    "humidity": "str",
    "warming": "str",
    "is_warmer": "bool",
    "mean_warming": "float64",
    "stretch": "float64",  # `Sample` explains it
}


@dataclass(frozen=True)
class Worlds:
    """A scenario is a world under one humidity assumption and one size of warming.

    A world's main scenario (central or pinned humidity, central warming) goes by the world's name,
    and the others by names like `preindustrial/relative/low`.
    """

    scenarios: Annotated[pd.DataFrame, "scenario world humidity warming is_warmer mean_warming"]
    temperature: pd.DataFrame  # by row: degC, observed and in each main scenario
    twins: Twins

    @property
    def predictors(self) -> pd.DataFrame:
        """For a user to look at: one table by scenario and row, many times the size of `twins`."""
        return self.twins.stacked()

    @property
    def variants(self) -> list[str]:
        """The scenarios that only vary a world's assumptions, unless its change is a trace."""
        table = self.scenarios
        return list(table.index[(table.index != table["world"]) & (table["stretch"] == 1)])


@dataclass(frozen=True)
class _Scenario:
    humidity: str
    warming: str
    mean_warming: float
    columns: pd.DataFrame
    stretch: float = 1.0

    def key(self, world: str) -> str:
        return f"{world}/{self.humidity}/{self.warming}"


def build_worlds(
    cases: pd.DataFrame,
    columns: pd.DataFrame,
    study: Study,
    tables: Frames,
    history: History | None = None,
) -> Worlds:
    """Every row's predictors in every scenario. `tables` has the worlds' own tables, by name.

    `history` is the daily weather, for a study with fire-weather indices.
    """
    refuse_impossible_humidity(columns, study, rows=pd.Index("id " + cases["id"]))
    observed = columns
    if history:
        (observed,) = with_indices(cases, [columns], history, [history.columns])
    observed = derive_predictors(observed, cases["month"], study).rename_axis("row")
    main_columns, changes, described = {OBSERVED: columns}, {}, {}
    for name, world in study.worlds.items():
        with about(f"World {name}"):
            scenarios = list(_scenarios(cases, columns, study, name, tables))
            main = scenarios[0]
            warmer = is_warmer(world, main.mean_warming)
            refuse_forgotten(columns, main.columns, study)
            main_columns[name] = main.columns
            rows = [each.columns for each in scenarios]
            if history:
                days = _scenarios(history.days, history.columns, study, name, tables)
                rows = with_indices(cases, rows, history, [each.columns for each in days])
            for each, its_columns in zip(scenarios, rows, strict=True):
                key = name if each is main else each.key(name)
                there = derive_predictors(its_columns, cases["month"], study).rename_axis("row")
                changes[key] = changed_columns(there, observed)
                facts = (each.humidity, each.warming, warmer, each.mean_warming, main.stretch)
                described[key] = (name, world.title, *facts)
    table = pd.DataFrame(described.values(), list(described), list(_SCENARIO_TYPES))
    temperature = pd.DataFrame(index=cases.index)
    if study.weather:
        reading = study.weather.temperature.column
        temperature = pd.DataFrame({name: each[reading] for name, each in main_columns.items()})
    table = table.astype(_SCENARIO_TYPES).rename_axis("scenario")
    return Worlds(table, temperature, Twins(observed, changes))


def with_indices(
    cases: pd.DataFrame, rows: list[pd.DataFrame], history: History, days: list[pd.DataFrame]
) -> list[pd.DataFrame]:
    """Each version of the rows, with the fire weather of their day in that version of the days."""
    indices = fire_indices(history, {str(place): each for place, each in enumerate(days)})
    own_day = history.rows_of(cases["date"], rows[0])
    return [
        columns.join(of_days.reindex(own_day).set_axis(columns.index))
        for columns, of_days in zip(rows, indices.values(), strict=True)
    ]


def unrounded_worlds(
    cases: pd.DataFrame,
    columns: pd.DataFrame,
    study: Study,
    tables: Frames,
    rng: np.random.Generator,
) -> Twins:
    """Predictors for a shift diagnostic: observed, and each warming's main scenario.

    Readings are first spread over their rounding intervals, with one draw for a row and its twins.
    """
    if study.weather and study.indices:  # they have no rounding of their own to undo
        own = [n for n in study.predictors if not study.with_only([n]).indices]
        study = study.with_only(list(dict.fromkeys([study.weather.temperature.column, *own])))
    smooth = columns.copy(deep=False)
    for reading in study.weather.warmed if study.weather else []:
        if reading.column in columns:
            smooth[reading.column] = unround(columns[reading.column], reading, rng)
    worlds = {OBSERVED: smooth}
    for name, world in study.worlds.items():
        if not world.is_supplied:
            worlds[name] = next(_scenarios(cases, smooth, study, name, tables)).columns
    return Twins.of(
        {name: derive_predictors(each, cases["month"], study) for name, each in worlds.items()}
    )


def in_every_scenario(
    days: pd.DataFrame, weather: pd.DataFrame, study: Study, tables: Frames
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Other weather than the rows' own. Every day gets the warming of its own date."""
    yield OBSERVED, weather
    for name in study.worlds:
        for place, each in enumerate(_scenarios(days, weather, study, name, tables)):
            yield each.key(name) if place else name, each.columns


def _scenarios(
    cases: pd.DataFrame,
    columns: pd.DataFrame,
    study: Study,
    name: str,
    tables: Frames,
) -> Iterator[_Scenario]:
    """A world's scenarios, the main one first."""
    world, weather, table = study.worlds[name], study.weather, tables.get(name)
    if world.is_supplied:
        supplied = supplied_columns(cases, columns, study, world, table)
        yield _Scenario("supplied", "central", _mean_change(columns, supplied, weather), supplied)
        return
    if not weather:
        raise ButforError("A `warming` needs `weather.temperature`.")
    has_humidity = any(each.column in study.columns for each in weather.humidities.values())
    has_humidity |= bool(study.fire_weather and weather.humidities)
    warmings = row_warmings(cases, columns, study, name, tables)
    stretch = stretch_of(world, cases, table, study)
    for humidity, share in (_humidities(world) if has_humidity else {"none": 0.0}).items():
        for size, warming in warmings.items():
            warmed = warm(columns, warming, weather, share=share)
            yield _Scenario(humidity, size, warming.mean(), warmed, stretch)


def _humidities(world: World) -> dict[str, float]:
    """The main assumption first. A world that pins it is still shown under the two extremes."""
    extremes = {name: HUMIDITIES[name] for name in ("vapour", "relative")}
    if world.humidity is None:
        return {"central": HUMIDITIES["central"]} | extremes
    name = next((name for name, share in extremes.items() if share == world.humidity), "pinned")
    return {name: world.humidity} | extremes


def _mean_change(before: pd.DataFrame, after: pd.DataFrame, weather: Weather | None) -> float:
    if not weather:
        return np.nan
    return float((after[weather.temperature.column] - before[weather.temperature.column]).mean())
