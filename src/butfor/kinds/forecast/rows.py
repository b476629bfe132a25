"""From each design's table to the rows and predictors that a forecast uses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.predictors import derive_predictors
from butfor.errors import ButforError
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

Frames = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Rows:
    cases: pd.DataFrame
    """As `Observations.cases`, with `design`, `role`, `lead`, the real rows that each `stands_for`,
    and what the baselines know: its place, recent events and outside forecasts."""
    left_out: pd.DataFrame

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
        for lead in options.lead or [0]:
            design = f"lead_{lead}" if options.lead[1:] else name
            if options.is_daily:
                x, known = _at_lead(rows, table, study, lead, options.delay)
            else:
                x = _predictors(found, study)
                known = (
                    x.filter(regex="^recent fires [(]")
                    .add_prefix(RECENT)
                    .join(x.filter(regex="^(local season|earlier fires) [(]").add_prefix(USUAL))
                )
            theirs = _outside(rows, table, outside, study, options, lead)
            cases.append(rows.assign(design=design, lead=lead, **known, **theirs))
            left_out.append(found.left_out.assign(design=design))
            predictors.append(x)
    return Rows(_stacked(cases), _stacked(left_out)), _stacked(predictors), study.predictors


def _at_lead(
    rows: pd.DataFrame, table: pd.DataFrame, study: Study, lead: int, delay: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The predictors, and what the baselines know. Rows that `where` leaves out still give lags."""
    daily, at = DailyTable(table, study, delay), rows_for(rows, row_ids(table, study))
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


def _outside(
    rows: pd.DataFrame,
    table: pd.DataFrame,
    tables: Frames,
    study: Study,
    options: Forecast,
    lead: int,
) -> dict[str, pd.Series]:
    found = {}
    for name, named in options.baselines.items():
        if named.column_at(lead):
            with about(f"The outside forecast {shown(name)}"):
                values = outside_values(table, tables.get(name, table), named, study, lead)
                values = values[rows_for(rows, row_ids(table, study))].set_axis(rows.index)
                if rows["event"][values.notna() & (rows["role"] == "test")].nunique() < 2:
                    raise ButforError("It must cover both events and non-events of the test years.")
                refuse_separating(values.to_frame(name), rows["event"], "baselines")
            found[OUTSIDE + name] = values
    return found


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
    outside = [each.issued for each in options.baselines.values()]
    outside += [
        e.column_at(lead) for e in options.baselines.values() for lead in options.lead or [0]
    ]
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


def _predictors(found: Observations, study: Study) -> pd.DataFrame:
    """One at a time, so that a large table is never whole in double precision."""
    alone = (study.with_only([name]) for name in study.predictors)
    month = found.cases["month"]
    return pd.concat(
        [
            single_precision(derive_predictors(found.columns[one.predictor_columns], month, one))
            for one in alone
        ],
        axis=1,
    )


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)
