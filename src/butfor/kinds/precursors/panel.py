"""A checked panel: one row for each place and day, without places that copy another."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.precursors.settings import HeatwaveSettings, HeatwaveStudy
from butfor.messages import about, listed, refuse_cells, shown
from butfor.sources.gridded import Needed
from butfor.sources.panel_source import PanelSource
from butfor.study.columns import standardised
from butfor.tables.headers import column
from butfor.tables.times import time_columns, times_of
from butfor.tables.values import blank_out, labels, numbers, refuse_fill_values

# A place copies another if on more than this share of its days every value is the same.
COPIED_SHARE = 0.5
FEWEST_PLACES = 8


@dataclass(frozen=True)
class Panel:
    days: Annotated[pd.DataFrame, "date place"]
    """`date`, `place` and the variables. Temperature is in degC."""
    variables: Annotated[pd.DataFrame, "variable role cells missing"]
    """Each `variable`, its `role` (temperature, predictor or static), `cells` and `missing`."""
    copies: Annotated[pd.DataFrame, "place same_as share"]
    """Each `place` that was left out, the one that it is `same_as`, and the `share` of its days."""

    @cached_property
    def wide(self) -> pd.DataFrame:
        """A row for each date, and a column for each variable and place."""
        return self.days.pivot(index="date", columns="place")

    @property
    def temperatures(self) -> pd.DataFrame:
        return self.wide[self.having("temperature")[0]]

    @property
    def places(self) -> int:
        return int(self.temperatures.shape[1])

    def having(self, *roles: str) -> list[str]:
        return list(self.variables.loc[self.variables["role"].isin(roles), "variable"])


def first_panel(table: pd.DataFrame, settings: HeatwaveSettings) -> Panel:
    panel = make_panel(table, settings.study.panel, settings.study, settings.needed_days)
    if panel.places < FEWEST_PLACES:
        raise ButforError(
            f"The panel has {panel.places} distinct places, and a crossover needs {FEWEST_PLACES}. "
            "To forecast heat waves at one place, use `kind: forecast` with a `lead`."
        )
    if static := [name for name in settings.study.named if name in panel.having("static")]:
        raise ButforError(f"`select` names {listed(static)}, which never changes at any place.")
    return panel


def second_panel(table: pd.DataFrame | None, first: Panel, settings: HeatwaveSettings) -> Panel:
    """The panel of the replication: its own, or else the first."""
    source = settings.study.second_panel
    if (table is None) != (source is None):
        raise ButforError("A second table and `replication.panel` go together. Give both.")
    if table is None or source is None:
        return first
    with about("The replication's panel"):
        return make_panel(table, source, settings.study, settings.second_days)


def make_panel(
    table: pd.DataFrame, source: PanelSource, study: HeatwaveStudy, needed: Needed
) -> Panel:
    """Only the `needed` days are kept, so that a panel gives one result in any format."""
    table = table.reset_index(drop=not any(table.index.names))
    dates = _dates(table, source)
    kept = dates.isin(needed(pd.DatetimeIndex(dates.unique())))
    if not kept.any():
        raise ButforError(
            f"The panel runs from {dates.min().date()} to {dates.max().date()}, and holds none "
            "of the days that the study needs."
        )
    table = table[kept]
    values, temperature = {}, study.temperature
    for name in study.columns:
        values[name] = numbers(blank_out(column(table, name), source.missing)).astype(float)
        refuse_fill_values(values[name])
    for name in temperature.otherwise:
        values[temperature.column] = values[temperature.column].fillna(values[name])
    values[temperature.column] = standardised(values[temperature.column], temperature)
    where = {"date": dates[kept], "place": _places(table, source)}
    days = _once_each(pd.DataFrame(where | {name: values[name] for name in study.variables}))
    copies = find_copies(days, temperature=temperature.column)
    days = days[~days["place"].isin(copies["place"])].reset_index(drop=True)
    return Panel(days, _describe(days, study), copies)


def _dates(table: pd.DataFrame, source: PanelSource) -> pd.Series:
    dates = times_of(source.date, partial(column, table), order=source.dates)["date"]
    written = column(table, time_columns(source.date)[-1])
    refuse_cells(written, dates.isna(), "is not a day. Every row of a panel needs one.")
    return dates.dt.normalize()


def _places(table: pd.DataFrame, source: PanelSource) -> pd.Series:
    first, *others = parts = [labels(column(table, name)) for name in source.place]
    for part in parts:
        refuse_cells(part, part.isna(), "is not a place. Every row of a panel needs one.")
    return first.str.cat(others, sep=" ") if others else first


def _once_each(days: pd.DataFrame) -> pd.DataFrame:
    days = days.drop_duplicates()
    clashes = days[days.duplicated(["date", "place"])]
    if len(clashes):
        date, place = clashes.iloc[0][["date", "place"]]
        raise ButforError(
            f"{shown(place)} has different rows for {date.date()}, one of them row "
            f"{clashes.index[0] + 1}. A panel has one row for each place and day."
        )
    return days.sort_values(["date", "place"])


def find_copies(days: pd.DataFrame, *, temperature: str) -> pd.DataFrame:
    """Places that repeat an earlier one, as towns do that share a weather model's grid cell."""
    days = days.dropna(subset=temperature)
    values = pd.util.hash_pandas_object(days.drop(columns="place"), index=False)
    first = days["place"].groupby(values).transform("first").rename("same_as")
    shares = first.groupby(days["place"]).value_counts(normalize=True).reset_index(name="share")
    is_copy = (shares["place"] != shares["same_as"]) & (shares["share"] > COPIED_SHARE)
    return shares[is_copy].reset_index(drop=True)


def _describe(days: pd.DataFrame, study: HeatwaveStudy) -> pd.DataFrame:
    """A place that has no row on one of the panel's days counts as missing too."""
    present = days[study.variables].count()
    if (present == 0).any():
        raise ButforError(f"{shown(present.idxmin())} has no value on any day that is needed.")
    cells = days["date"].nunique() * days["place"].nunique()
    is_static = (days.groupby("place")[study.predictors].nunique() <= 1).all()
    roles = ["temperature", *np.where(is_static, "static", "predictor").tolist()]
    counts = {"cells": cells, "missing": cells - present.to_numpy()}
    return pd.DataFrame({"variable": study.variables, "role": roles} | counts)
