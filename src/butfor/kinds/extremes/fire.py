"""A fire-weather index as the variable: in the record, and again under a local warming."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Integers
from butfor.climate.fire_weather import fire_indices, read_history
from butfor.climate.weather import warm
from butfor.frames import Frames
from butfor.kinds.extremes.fields import selected
from butfor.kinds.extremes.inputs import Inputs
from butfor.kinds.extremes.settings import LEAST_COUNTED_CHANGE, ExtremesStudy
from butfor.schema import Model
from butfor.study.table import TableStudy
from butfor.tables.headers import header_key
from butfor.tables.units import Reading

# How far vapour pressure follows saturation. No share is favoured, so samples span them all.
_SHARES = (0.0, 0.5, 1.0)
_GOLDEN = (5**0.5 - 1) / 2


def scenarios(world: str) -> list[str]:
    return [f"{world}/{share}" for share in _SHARES]


def fire_values(table: pd.DataFrame, study: ExtremesStudy) -> dict[str, pd.Series]:
    """By row: the `value`, and that in each local world's scenarios.

    The index remembers the days that `where` leaves out for their time.
    """
    if not study.weather or not study.fire_weather:
        return {}
    times = {"date", "year", "month", *study.time_columns, study.year, study.month}
    of_places = [f for f in study.where if header_key(f.column) not in map(header_key, times)]
    table = selected(table, study.model_copy(update={"where": of_places}))
    index, by = study.variable.column, [*filter(None, [study.by]), *study.id]
    history = read_history(table, study, study.weather, study.fire_weather, [index], by=by)
    worlds = {"value": history.columns}
    for name, world in study.worlds.items():
        if world.warming:
            size = np.sign(world.warming) * max(abs(world.warming), LEAST_COUNTED_CHANGE)
            for key, share in zip(scenarios(name), _SHARES, strict=True):
                worlds[key] = warm(history.columns, size, history.weather, share=share)
    return {key: found[index] for key, found in fire_indices(history, worlds).items()}


def fire_field(frames: Frames, study: Inputs) -> pd.DataFrame:
    """The index at a grid's places, from their weather in standard units."""
    assert study.weather and study.fire_weather
    like = next(iter(frames.values()))
    like = like[like.index == like.index.normalize()]  # the codes step by real days
    count, north = like.shape[1], like.columns.get_level_values("latitude")
    table = pd.DataFrame({k: each.loc[like.index].to_numpy().ravel() for k, each in frames.items()})
    table["date"], table["latitude"] = like.index.repeat(count), np.tile(north, len(like))
    table["place"] = np.tile(np.arange(count), len(like))
    values = np.full(len(table), np.nan)
    if table[list(frames)].notna().all(axis=1).any():  # some blocks are all sea
        weather, fire = _in_standard_units(study.weather), _in_standard_units(study.fire_weather)
        index = study.variable.column
        history = read_history(table, TableStudy(time="date"), weather, fire, [index], by=["place"])
        found = fire_indices(history, {"": history.columns})[""]
        values = found[index].reindex(table.index).to_numpy()
    return pd.DataFrame(values.reshape(like.shape), like.index, like.columns)


def _in_standard_units(section: Model) -> Model:
    kinds = {key: (type(each), each.column) for key, each in section if isinstance(each, Reading)}
    own = {k: kind(column=c, units=next(iter(kind.known_units))) for k, (kind, c) in kinds.items()}
    return section.model_copy(update=own)


@dataclass(frozen=True)
class Recount:
    """Arrays of (year, scenario), the record first."""

    days: Floats
    """How many reach the threshold."""
    sums: Floats
    """Of the index, over the days that reached it in the record."""

    @classmethod
    def of(cls, values: pd.DataFrame, years: pd.Series, study: ExtremesStudy) -> "Recount":
        reached = study.reaches(values)
        on_those = values.mul(reached.iloc[:, 0], axis=0)
        return cls(*(each.groupby(years).sum().to_numpy(float) for each in (reached, on_those)))

    def __getitem__(self, years: Integers) -> "Recount":
        return Recount(self.days[years], self.sums[years])

    def totals(self, weights: Floats) -> tuple[Floats, Floats]:
        """`days` and `sums`, each (2, sample): in the record, and in the other world.

        The first sample takes the middle share, and the others spread evenly over the range.
        """
        shares = (0.5 + _GOLDEN * np.arange(len(weights))) % 1
        mix = np.maximum(0, 1 - 2 * np.abs(shares[:, None] - _SHARES))
        days, sums = (
            np.array([each[:, 0], (each[:, 1:] * mix).sum(axis=1)])
            for each in (weights @ self.days, weights @ self.sums)
        )
        return days, sums
