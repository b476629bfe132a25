"""From each design's table to the rows and predictors that a forecast uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.predictors import derive_predictors
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.forecast.building import HAS_WEATHER
from butfor.kinds.forecast.daily import FIRST_WEEK, WINDOWS, DailyTable
from butfor.kinds.forecast.designs import STANDS_FOR
from butfor.kinds.forecast.holdout import default_cutoff, roles
from butfor.kinds.forecast.outside import OUTSIDE, outside_values
from butfor.learning.weights import population_weights
from butfor.messages import about, shown
from butfor.study.columns import declared
from butfor.study.conditions import Condition
from butfor.study.duplicates import refuse_copies
from butfor.study.events import Study
from butfor.study.forecast import Forecast
from butfor.study.ids import row_ids, rows_for
from butfor.study.leakage import refuse_separating
from butfor.study.observations import Observations, observe
from butfor.study.settings import Settings
from butfor.study.table import EVERY_OTHER
from butfor.tables.headers import header_key

# They begin the columns of the cases that persistence knows, and that a history of fires adds.
RECENT, USUAL = "recent.", "usual."
OF_EARLIER_FIRES = "recent fires", "local season|earlier fires"


@dataclass(frozen=True)
class Rows:
    cases: Annotated[pd.DataFrame, "id year month date cluster event design role"]
    """As `Observations.cases`, with `design`, `role`, `lead`, the real rows that each `stands_for`,
    and what the baselines know: its place, recent events and outside forecasts."""
    left_out: Annotated[pd.DataFrame, "design reason rows events"]

    def by_design(self, x: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
        """With its cases and its predictors. A slice selects them without a copy."""
        for design, index in self.cases.groupby("design", sort=False).indices.items():
            part = slice(index[0], index[-1] + 1)
            yield design, self.cases.iloc[part], x.iloc[part]


def prepare_rows(
    tables: Frames, outside: Frames, settings: Settings
) -> tuple[Rows, pd.DataFrame, list[str]]:
    """The rows, their predictors, and the names of the variables that those come from."""
    study, options = settings.study, settings.forecast.given(settings.study)
    if options.fires:
        study = study.model_copy(update={"where": [*study.where, Condition(column=HAS_WEATHER)]})
    study = study.with_only(_named_predictors(list(tables.values()), study, options))
    if not study.predictors:
        raise ButforError("The table has no column left to be a predictor.")
    cutoff, cases, left_out, predictors = options.stated_cutoff, [], [], []
    for name, table in tables.items():
        table = table.reset_index(drop=True)
        found = observe(table, study.with_only([]) if options.is_daily else study)
        refuse_impossible_humidity(found.columns, study, rows=pd.Index(found.cases["id"]))
        if not (options.fires or options.lead):  # those draw their own rows, or have one a day
            refuse_copies(table, found.cases, study)
        cutoff = cutoff or default_cutoff(found.cases)
        position = dict(zip(("latitude", "longitude"), study.position_columns, strict=False))
        placed = {axis: found.columns[column] for axis, column in position.items()}
        rows = found.cases.assign(role=roles(found.cases, cutoff), **placed)
        rows[STANDS_FOR] = _stands_for(rows, table, options)
        for lead, x, known in _by_lead(rows, found, table, outside, study, options):
            design = f"lead_{lead}" if options.lead[1:] else name
            cases.append(rows.assign(design=design, lead=lead, **known))
            left_out.append(found.left_out.assign(design=design))
            predictors.append(x)
    stacked = partial(pd.concat, ignore_index=True)
    return Rows(stacked(cases), stacked(left_out)), stacked(predictors), study.predictors


def _by_lead(
    rows: pd.DataFrame,
    found: Observations,
    table: pd.DataFrame,
    outside: Frames,
    study: Study,
    options: Forecast,
) -> Iterator[tuple[int, pd.DataFrame, pd.DataFrame]]:
    """With the predictors, and what the baselines know. A study without a lead has one of 0."""
    daily = DailyTable(table, study, options.delay) if options.is_daily else None
    at = rows_for(rows, row_ids(table, study)) if daily or options.baselines else rows.index
    for lead in options.lead or [0]:
        x, known = _at_lead(rows, daily, at, study, lead) if daily else _as_given(found, study)
        for name, named in options.baselines.items():
            if named.column_at(lead):
                with about(f"The outside forecast {shown(name)}"):
                    values = outside_values(table, outside.get(name, table), named, study, lead)
                    known[OUTSIDE + name] = _usable(values[at].set_axis(rows.index), rows, name)
        yield lead, x, known


def _at_lead(
    rows: pd.DataFrame, daily: DailyTable, at: pd.Index, study: Study, lead: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows that `where` leaves out still give lags."""
    known = daily.known(lead)
    changing = set(map(header_key, daily.values.columns.drop(known)))
    for test in study.where:
        if header_key(test.column) in changing:
            raise ButforError(f"`where` tests {shown(test.column)}, which is not known in time.")
    daily.refuse_foresight(lead)
    x = single_precision(daily.predictors(lead, known).loc[at]).set_axis(rows.index)
    refuse_separating(x, rows["event"])
    is_past = rows["role"] != "test"
    measure = daily.measure(at[is_past])
    recent = x.filter([f"{measure} ({window})" for window in FIRST_WEEK]).add_prefix(RECENT)
    if measure != daily.defining:  # which then holds only a yes or a no, and adds nothing
        x = x.drop(columns=[f"{daily.defining} ({window})" for window in WINDOWS])
    size = daily.values[measure][at].set_axis(rows.index)
    size = size.fillna(rows["event"].map(size[is_past].groupby(rows["event"]).median()))
    return x, recent.assign(place=daily.places[at], size=size)


def _as_given(found: Observations, study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One predictor at a time, so that a large table is never whole in double precision."""
    month, alone = found.cases["month"], (study.with_only([name]) for name in study.predictors)
    parts = (derive_predictors(found.columns[one.predictor_columns], month, one) for one in alone)
    x = pd.concat(map(single_precision, parts), axis=1)
    recent, usual = (x.filter(regex=f"^({names}) [(]") for names in OF_EARLIER_FIRES)
    return x, recent.add_prefix(RECENT).join(usual.add_prefix(USUAL))


def _usable(theirs: pd.Series, rows: pd.DataFrame, name: str) -> pd.Series:
    if rows["event"][theirs.notna() & (rows["role"] == "test")].nunique() < 2:
        raise ButforError("It must cover both events and non-events of the test years.")
    refuse_separating(theirs.to_frame(name), rows["event"], "baselines")
    return theirs


def _stands_for(rows: pd.DataFrame, table: pd.DataFrame, options: Forecast) -> pd.Series:
    """Every event is there, and perhaps only a sample of the other rows."""
    if rate := options.population_rate:
        weights = population_weights(rows["event"].to_numpy(), population_rate=rate)
        return pd.Series(weights / weights[rows["event"]][0], rows.index)
    if options.fires:
        by_day = table.groupby("acq_date")[STANDS_FOR].first()
        return rows["date"].map(by_day).mask(rows["event"], 1)
    return pd.Series(np.ones(len(rows)), rows.index)


def single_precision(predictors: pd.DataFrame) -> pd.DataFrame:
    """Halves a large table. New rows are rounded alike, so that they take the same splits."""
    return predictors.astype(dict.fromkeys(predictors.select_dtypes("number"), "float32"))


def _named_predictors(tables: list[pd.DataFrame], study: Study, options: Forecast) -> list[str]:
    """`*` stands for every column that holds values and has no other part in the study."""
    named = [name for name in study.predictors if name not in (EVERY_OTHER, *options.baselines)]
    if EVERY_OTHER not in study.predictors:
        return named
    theirs, leads = options.baselines.values(), options.lead or [0]
    outside = [name for each in theirs for name in (each.issued, *map(each.column_at, leads))]
    tested = [condition.column for condition in (study.condition, *study.where)]
    placing = filter(None, (*study.placing_columns, study.cluster, STANDS_FOR, *outside))
    taken = set(map(header_key, (*named, *tested, *placing, *study.places)))
    spelling = {header_key(name): name for name in (*study.columns, *study.weather_columns)}
    others = [
        spelling.get(header_key(header), header)
        for header in map(str, tables[0])
        if header_key(header) not in taken
        and all(declared(t, header, study).count() for t in tables)
    ]
    return named + others
