"""From a raw table to the rows that a study uses, with an account of the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import refuse_cells, shown
from butfor.study.columns import clean_columns, clean_times, declared, local_times, meets
from butfor.study.counts import A_TOTAL, is_total, read_counts
from butfor.study.events import Study
from butfor.study.groups import level_column, levels_of
from butfor.study.ids import id_keys, refuse_bad_ids, row_ids
from butfor.study.leakage import refuse_event_as_predictor, refuse_separating, refuse_tracking
from butfor.study.plausibility import refuse_changed_unit, refuse_other_header, refuse_other_scale
from butfor.tables.headers import column, has_column
from butfor.tables.limits import MAX_LEVELS, check_size
from butfor.tables.reading import file_of_rows
from butfor.tables.values import DECLARE_MISSING, labels, numbers, refuse_fill_values

_TIMESTAMP = r".*\d[ t]\d\d?:\d\d|\d{4}-\d\d-\d\d$"
CASES = "id year month date cluster cluster_label event"


@dataclass(frozen=True)
class Observations:
    """The rows in use. `cases` and `columns` share an index, named `row`."""

    cases: Annotated[pd.DataFrame, CASES]
    """With the levels of `by`. An `outcome` is the `event`, beside each row's `exposure`."""
    columns: Annotated[pd.DataFrame, "row"]
    """`Study.columns`, in standard units."""
    left_out: Annotated[pd.DataFrame, "reason rows events"]
    """A row counts under its first reason."""
    gaps: Annotated[pd.DataFrame, "column events_missing non_events_missing"]

    @property
    def rows(self) -> dict[str, float]:
        """With an `outcome`, `events` is its total."""
        used, lost = len(self.cases), int(self.left_out["rows"].sum())
        events = float(total) if (total := self.cases["event"].sum()) % 1 else int(total)
        return {"read": used + lost, "used": used, "events": events}


Needs = Callable[[pd.DataFrame, pd.DataFrame], dict[str, pd.Series]]


def observe(
    raw: pd.DataFrame, study: Study, also_needed: Needs | None = None, *, must_vary: bool = True
) -> Observations:
    """Check a table against its study, and keep the rows that the study can use.

    `also_needed` gives, from their times and columns, more values that rows cannot do without.
    An outcome that is only a level to apply a known curve to need not vary, or be whole.
    """
    check_size(rows=len(raw), columns=raw.shape[1])
    refuse_event_as_predictor(study)
    table = raw.reset_index(drop=True)
    reasons = pd.Series(index=table.index, dtype="str")
    for condition in study.where:
        is_outside = ~meets(table, condition, study).fillna(False)
        reasons[reasons.isna() & is_outside] = f"outside the filter: {condition}"
    event = _outcome(table, reasons.isna(), study)
    table = _rows(table, reasons.index[reasons.isna()])
    times = clean_times(table, study)
    if study.outcome:
        reasons[table.index[is_total(table, event[table.index], times)]] = A_TOTAL
        table, times = (_rows(each, reasons.index[reasons.isna()]) for each in (table, times))

    columns = clean_columns(table, study.columns, study)
    _check_weather(table, columns, times, study)
    essentials = _essentials(event, times, columns, study)
    if study.outcome:
        _check_outcome(event[table.index], study, is_whole=must_vary)
        essentials["no exposure"] = exposure_of(table, study).replace(0, np.nan)
    for name, values in (essentials | (also_needed(times, columns) if also_needed else {})).items():
        reasons[reasons.isna() & values.isna().reindex(reasons.index, fill_value=False)] = name
    left_out = _left_out(reasons, event)
    kept = reasons.index[reasons.isna()]
    if must_vary or kept.empty:
        _refuse_one_class(event[kept], left_out, study)

    ids = row_ids(table, study)[kept]
    if study.id:
        refuse_bad_ids(ids)
        kept = id_keys(ids).sort_values().index
    cases = times.loc[kept].assign(id=ids, event=event, **_clusters(table, ids[kept], study))
    cases = cases[["id", "year", "month", "date", "cluster", "cluster_label", "event"]]
    cases = cases.assign(**levels_of(table, times.loc[kept], study))
    if study.outcome:
        by = columns[study.places].groupby(study.places, dropna=False) if study.places else None
        cases = cases.assign(exposure=essentials["no exposure"], place=by.ngroup() if by else 0)
    index = pd.RangeIndex(len(kept), name="row")
    cases = cases.astype({"year": "int64", "event": bool if study.event else float}).set_axis(index)
    columns = _rows(columns, kept).set_axis(index)
    _check_columns(columns, study)
    _refuse_leaks(cases, columns, study)
    return Observations(cases, columns, left_out, _gaps(cases, columns, study))


def _refuse_leaks(cases: pd.DataFrame, columns: pd.DataFrame, study: Study) -> None:
    """Within a level that the outcome itself decided, warming would seem to change nothing."""
    predictors = columns[study.predictor_columns]
    levels = pd.DataFrame({name: cases[level_column(name)] for name in study.by})
    for key, used in [("predictors", predictors), ("by", levels)]:
        refuse_separating(used, cases["event"] > 0, key)
        if study.outcome:  # the weather may well pick out the largest
            refuse_tracking(used.drop(columns=study.warmed_columns, errors="ignore"), cases, key)


def _outcome(table: pd.DataFrame, is_kept: pd.Series, study: Study) -> pd.Series:
    """Whether each row is an event, or how much happened in it."""
    test = study.condition
    if study.outcome and study.outcome.kind == "count":
        # What the filter leaves out is only counted, so nothing in it is refused.
        others = pd.to_numeric(declared(table[~is_kept], test.column, study), errors="coerce")
        return read_counts(table[is_kept], test.column, study).combine_first(others.astype(float))
    if study.outcome:
        return numbers(declared(table, test.column, study)).astype("float64")
    try:
        return meets(table, test, study)
    except ButforError as error:
        if test.bounds or test.equals or not has_column(table, test.column):
            raise
        raise ButforError(
            f"{error}\nA threshold on deaths or hectares says nothing of how many were caused. For "
            f"that, replace `event` by `outcome: {{column: {test.column}, kind: count}}`, or "
            "`kind: amount`."
        ) from None


def _check_outcome(values: pd.Series, study: Study, *, is_whole: bool) -> None:
    refuse_cells(values, values < 0, f"is below zero, as no outcome can be. {DECLARE_MISSING}")
    refuse_fill_values(values)
    if is_whole and study.outcome and study.outcome.kind == "count":
        refuse_cells(values, values % 1 > 0, "is no count. For a quantity, set `kind: amount`.")


def exposure_of(table: pd.DataFrame, study: Study) -> pd.Series:
    """1 in every row, where the study names none."""
    if not (study.outcome and study.outcome.exposure):
        return pd.Series(1.0, table.index)
    values = numbers(declared(table, study.outcome.exposure, study)).astype("float64")
    refuse_cells(values, values < 0, f"is below zero, as no exposure can be. {DECLARE_MISSING}")
    return values


def _rows(table: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    """Select rows, without copying a large table for nothing."""
    return table if rows.equals(table.index) else table.loc[rows]


def _essentials(
    event: pd.Series, times: pd.DataFrame, columns: pd.DataFrame, study: Study
) -> dict[str, pd.Series]:
    """What a row cannot do without, by the reason given for leaving it out."""
    needs_month = "month" in (*study.warming_keys, *study.ingredients)
    if needs_month and times["year"].count() and not times["month"].count():
        raise ButforError(
            f"The study needs each row's month, but {shown(study.month or study.time)} gives none "
            "(a season such as 2008-09 is not a month). Name a column of months with `month`, or "
            "use one warming for the whole year and no `month` predictor."
        )
    essentials = {"no outcome": event, "no year": times["year"]}
    if study.worlds:
        # Such a row's twin would never warm, which would dilute the ratio.
        needed = [name for name in study.weather_columns + study.key_columns if name in columns]
        essentials |= {f"no {name}": columns[name] for name in needed}
    if "month" in study.warming_keys:
        essentials["no month"] = times["month"]
    return essentials


def _left_out(reasons: pd.Series, event: pd.Series) -> pd.DataFrame:
    is_flag = event.dtype == "boolean"
    amounts = event.fillna(False).astype("int64") if is_flag else event.fillna(0).clip(lower=0)
    by_reason = amounts.groupby(reasons.rename("reason"))
    counts = by_reason.agg(rows="size", events="sum")
    return counts.sort_values("rows", ascending=False, kind="stable").reset_index()


def _refuse_one_class(event: pd.Series, left_out: pd.DataFrame, study: Study) -> None:
    if event.nunique() > 1:
        return
    if event.empty:
        problem = "No row can be used."
    elif study.outcome:
        problem = f"{shown(study.outcome.column)} is {event.iloc[0]:g} in every usable row."
    elif event.any():
        problem = f"There are no non-events: all {len(event):,} usable rows have {study.event}."
    else:
        problem = f"There are no events: none of the {len(event):,} usable rows has {study.event}."
    account = "; ".join(f"{each.rows:,} ({each.reason})" for each in left_out.itertuples())
    raise ButforError(f"{problem}\nRows left out: {account}." if account else problem)


def _clusters(table: pd.DataFrame, ids: pd.Series, study: Study) -> dict[str, pd.Series]:
    """Codes in order of first appearance. A row without a cluster is one of its own."""
    label = pd.Series(index=ids.index, dtype="str")
    if study.cluster:
        label = labels(declared(table, study.cluster, study))
        is_time = study.cluster == study.time_columns[-1]
        if is_time or label.dropna().str.match(_TIMESTAMP).all():
            times = local_times(table, study.time if is_time else study.cluster, study)
            if times["date"].count():
                label = times["date"].dt.strftime("%Y-%m-%d")
            elif is_time and len(study.time_columns) > 1:
                label = times["year"].astype("str") + "-" + times["month"].astype("str")
        label = label[ids.index]
    shared = pd.factorize(label)[0]
    codes = pd.factorize(np.where(shared < 0, -1 - np.arange(len(shared)), shared))[0]
    return {"cluster": pd.Series(codes, index=ids.index), "cluster_label": label.fillna(ids)}


def _check_columns(columns: pd.DataFrame, study: Study) -> None:
    for name in study.predictor_columns:
        if not columns[name].count():
            raise ButforError(f"Column {shown(name)} is blank in every usable row.")
        if name in study.categorical and (levels := columns[name].nunique()) > MAX_LEVELS:
            raise ButforError(
                f"Column {shown(name)} has {levels:,} levels, over the limit of {MAX_LEVELS:,}."
            )


def _check_weather(
    table: pd.DataFrame, columns: pd.DataFrame, times: pd.DataFrame, study: Study
) -> None:
    for reading in study.weather.readings if study.weather else []:
        if reading.column in columns:
            for name in reading.otherwise:
                column(table, name)  # a misspelt one would pass as gaps
            refuse_other_header(reading)
            refuse_changed_unit(columns[reading.column], reading, times)
    if study.weather and (reading := study.weather.temperature).column in columns:
        blocks = {"year": times["year"], "file": file_of_rows(table)}
        of_fires = study.hazard == "wildfire"
        refuse_other_scale(columns[reading.column], reading, blocks, of_fires=of_fires)


def _gaps(cases: pd.DataFrame, columns: pd.DataFrame, study: Study) -> pd.DataFrame:
    is_gap = columns[study.predictor_columns].isna().copy()  # in one block, however wide
    if "month" in study.ingredients:
        is_gap = is_gap.assign(month=cases["month"].isna())
    event = cases["event"] > 0
    gaps = pd.DataFrame(
        {"events_missing": is_gap[event].sum(), "non_events_missing": is_gap[~event].sum()}
    )
    return gaps[gaps.any(axis=1)].rename_axis("column").reset_index()
