"""Each row's warming in a world, with the spread of the climate models around it."""

import numpy as np
import pandas as pd

from butfor.climate import builtin
from butfor.climate.builtin import HUMAN_RANGE, Pattern, human_warming, regional_pattern
from butfor.climate.emissions import RANGE_SCORE, emissions_of, warmings_without
from butfor.climate.linked import global_warming
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.messages import refuse_cells, shown
from butfor.sources.atlas import models_named
from butfor.study.events import Study
from butfor.study.worlds import MAX_WARMING, AtlasWarming, WarmingTable, World
from butfor.tables.headers import column, has_column
from butfor.tables.times import read_months, read_times
from butfor.tables.values import labels, numbers

_QUANTILES = {"low": 0.05, "high": 0.95}


def row_warmings(
    cases: pd.DataFrame,
    columns: pd.DataFrame,
    study: Study,
    name: str,
    tables: Frames,
) -> dict[str, pd.Series]:
    """The `central` warming in K and, where there is a spread, the `low` and `high` ones.

    `low` is the smaller change, in a cooler world as in a warmer one.
    """
    world, table = study.worlds[name], tables.get(name)
    if world.link:
        lacked = global_warming(world, cases, table)
        return {
            size: -multiple * lacked for size, multiple in tables[f"{name}/link"].iloc[0].items()
        }
    if world.is_built_in:
        pattern = regional_pattern(study.region or "")
        if world.emitter:
            sizes = warmings_without(emissions_of(world.emitter, table), cases, pattern)
        else:
            sizes = built_in_warmings(cases, pattern, world.global_warming or 0)
        if not world.range:
            return sizes
        by_model = sizes["central"].to_frame()
    elif isinstance(world.warming, float):
        by_model = pd.DataFrame({"": world.warming}, index=cases.index)
    elif isinstance(world.warming, list):
        by_model = cases["month"].map(dict(enumerate(world.warming, 1))).astype(float).to_frame()
    elif table is None:
        raise ButforError("Its warming comes from a table, but none was given.")
    else:
        by_model = _look_up(cases, columns, world, table.reset_index(drop=True))
    central = by_model.mean(axis=1)
    if world.range:
        low, high = world.range
        return {"central": central, "low": low * central, "high": high * central}
    if by_model.shape[1] == 1:
        return {"central": central}
    return {"central": central} | {
        name: model_quantile(by_model, quantile) for name, quantile in _QUANTILES.items()
    }


def is_warmer(world: World, mean_warming: float) -> bool:
    if world.link:  # even where the weather there has cooled
        return False
    declared = "cooler" if world.emitter else world.direction
    if not declared:
        return bool(mean_warming >= 0)
    if (mean_warming < 0) if declared == "warmer" else (mean_warming > 0):
        raise ButforError(
            f"It is declared `is: {declared}`, but its temperatures differ from the observed "
            f"ones by {mean_warming:+.2f} K on average."
        )
    return declared == "warmer"


def warming_source(study: Study, name: str, tables: Frames) -> str | None:
    """Where a world's warming comes from, as far as the study says."""
    world = study.worlds[name]
    local = world.link and f"The local warming is that of the study “{world.link}”."
    if world.emitter:
        emitted = emissions_of(world.emitter, tables.get(name)).citation
        return " ".join(filter(None, [world.source, emitted, local or builtin.PATTERN_CITATION]))
    if local:
        return " ".join(filter(None, [world.source, builtin.HUMAN_CITATION, local]))
    if isinstance(world.warming, AtlasWarming):
        source = (world.source or builtin.ATLAS_CITATION).rstrip(".")
        return f"{source}. {models_named(study, tables)[name]}"
    return builtin.CITATION if world.is_built_in else world.source


def unmasked(study: Study) -> float:
    """The share of the warming so far that the region's aerosols let through."""
    is_linked = study.worlds[study.preindustrial].link  # then the record itself has said
    return 1.0 if is_linked else regional_pattern(study.region or "").past


def stretch_of(
    world: World, cases: pd.DataFrame, table: pd.DataFrame | None, study: Study
) -> float:
    """How many times an emitter's warming goes into all the warming so far, and at least once."""
    if not world.emitter or not (own := global_warming(world, cases, table).max()):
        return 1.0
    return max(1.0, round(float(unmasked(study) * human_warming(cases["year"]).max() / own), 6))


def built_in_warmings(cases: pd.DataFrame, pattern: Pattern, level: float) -> dict[str, pd.Series]:
    """The region's warming at a level of global warming, less what each row's year already had.

    The range joins, in quadrature, the climate models' spread about the pattern and the assessed
    range of the human-induced warming so far.
    """
    per_degree = cases["month"].map(pattern.by_month).astype(float)
    so_far = per_degree * pattern.past * human_warming(cases["year"])
    central = per_degree * level - so_far
    direction = 1 if central.mean() >= 0 else -1
    # More warming so far lengthens the way back to a cooler world, and shortens the way on.
    human = HUMAN_RANGE[::-direction]
    sizes = {"central": central}
    for size, side, factor in [("low", -1, human[0]), ("high", 1, human[1])]:
        by_models = central * np.expm1(side * RANGE_SCORE * pattern.spread)
        sizes[size] = central + side * direction * np.hypot(by_models, so_far * (factor - 1))
    return sizes


def model_quantile(by_model: pd.DataFrame, quantile: float) -> pd.Series:
    """Rank the models by their mean change over the rows, and interpolate between neighbours."""
    means = by_model.mean()
    ranked = by_model[means.sort_values(ascending=bool(means.mean() >= 0), kind="stable").index]
    position = quantile * (len(means) - 1)
    return ranked @ np.maximum(0, 1 - np.abs(np.arange(len(means)) - position))


def _look_up(
    cases: pd.DataFrame, columns: pd.DataFrame, world: World, table: pd.DataFrame
) -> pd.DataFrame:
    """A column of the rows' warmings for each climate model in the table."""
    warming = _warming_column(table, world)
    keys = pd.DataFrame({key: _key(column(table, key)) for key in world.keys}, index=table.index)
    models = labels(column(table, "model")) if has_column(table, "model") else ""
    entries = keys.assign(model=models)
    for _, values in entries.items():
        refuse_cells(values.fillna(""), values.isna(), "is blank.")
    refuse_cells(
        warming,
        entries.duplicated(),
        f"is a second warming for one {' and '.join(world.keys) or 'model'}. List under `by` "
        "every column that tells rows apart, and call a column of climate models `model`.",
    )
    wanted = pd.DataFrame(
        {key: labels((cases if key in ("month", "year") else columns)[key]) for key in world.keys},
        index=cases.index,
    )
    by_model = {}
    for model, rows in entries.assign(warming=warming).groupby("model"):
        found = wanted.assign(model=model).merge(rows, how="left")["warming"].set_axis(cases.index)
        if found.isna().any():
            case = ", ".join(f"{k} {shown(v)}" for k, v in wanted[found.isna()].iloc[0].items())
            whose = f" from model {shown(model)}" if model else ""
            raise ButforError(
                f"The table has no warming{whose} for {case}; {found.isna().sum():,} rows lack one."
            )
        by_model[model] = found
    return pd.DataFrame(by_model)


def _warming_column(table: pd.DataFrame, world: World) -> pd.Series:
    recorded = numbers(column(table, "warming"), advice="").astype("float64")
    in_fahrenheit = isinstance(world.warming, WarmingTable) and world.warming.units == "degF"
    warming = recorded / 1.8 if in_fahrenheit else recorded  # a difference, so there is no offset
    refuse_cells(
        recorded,
        warming.abs() > MAX_WARMING,
        f"is over {MAX_WARMING:g} K. A warming is a change in temperature, not a temperature.",
    )
    return warming


def _key(values: pd.Series) -> pd.Series:
    if values.name == "month":
        return labels(read_months(values)).rename("month")
    return labels(read_times(values)["year"] if values.name == "year" else values)
