"""From a raw table to the rows that a study uses, with an account of the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.columns import clean_columns, clean_times, declared, local_times, meets
from butfor.study.events import Study
from butfor.study.ids import id_keys, refuse_bad_ids, row_ids
from butfor.study.leakage import refuse_event_as_predictor, refuse_separating
from butfor.study.plausibility import refuse_changed_unit, refuse_other_scale
from butfor.tables.headers import column
from butfor.tables.limits import MAX_LEVELS, check_size
from butfor.tables.reading import file_of_rows
from butfor.tables.values import labels

_TIMESTAMP = r".*\d[ t]\d\d?:\d\d|\d{4}-\d\d-\d\d$"


@dataclass(frozen=True)
class Observations:
    """The rows in use. `cases` and `columns` share an index, named `row`."""

    cases: pd.DataFrame  # id, year, month, date, cluster, cluster_label, event
    columns: pd.DataFrame  # `Study.columns`, in standard units
    left_out: pd.DataFrame  # reason, rows, events; a row counts under its first reason
    gaps: pd.DataFrame  # column, events_missing, non_events_missing; only columns with gaps


def observe(raw: pd.DataFrame, study: Study) -> Observations:
    """Check a table against its study, and keep the rows that the study can use."""
    check_size(rows=len(raw), columns=raw.shape[1])
    refuse_event_as_predictor(study)
    table = raw.reset_index(drop=True)
    event = meets(table, study.event, study)
    reasons = pd.Series(index=table.index, dtype="str")
    for condition in study.where:
        is_outside = ~meets(table, condition, study).fillna(False)
        reasons[reasons.isna() & is_outside] = f"outside the filter: {condition}"
    table = _rows(table, reasons.index[reasons.isna()])

    times, columns = clean_times(table, study), clean_columns(table, study.columns, study)
    _check_weather(table, columns, times, study)
    for name, values in _essentials(event, times, columns, study).items():
        reasons[reasons.isna() & values.isna().reindex(reasons.index, fill_value=False)] = name
    left_out = _left_out(reasons, event)
    kept = reasons.index[reasons.isna()]
    _refuse_one_class(event[kept], left_out, study)

    ids = row_ids(table, study)[kept]
    if study.id:
        refuse_bad_ids(ids)
        kept = id_keys(ids).sort_values().index
    cases = times.loc[kept].assign(id=ids, event=event, **_clusters(table, ids[kept], study))
    cases = cases[["id", "year", "month", "date", "cluster", "cluster_label", "event"]]
    index = pd.RangeIndex(len(kept), name="row")
    cases = cases.astype({"year": "int64", "event": "bool"}).set_axis(index)
    columns = _rows(columns, kept).set_axis(index)
    _check_columns(columns, study)
    refuse_separating(columns[study.predictor_columns], cases["event"])
    return Observations(cases, columns, left_out, _gaps(cases, columns, study))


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
    by_reason = event.fillna(False).astype("int64").groupby(reasons.rename("reason"))
    counts = by_reason.agg(rows="size", events="sum")
    return counts.sort_values("rows", ascending=False, kind="stable").reset_index()


def _refuse_one_class(event: pd.Series, left_out: pd.DataFrame, study: Study) -> None:
    if 0 < event.sum() < len(event):
        return
    if event.empty:
        problem = "No row can be used."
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
            refuse_changed_unit(columns[reading.column], reading, times)
    if study.weather and (reading := study.weather.temperature).column in columns:
        blocks = {"year": times["year"], "file": file_of_rows(table)}
        of_fires = study.hazard == "wildfire"
        refuse_other_scale(columns[reading.column], reading, blocks, of_fires=of_fires)


def _gaps(cases: pd.DataFrame, columns: pd.DataFrame, study: Study) -> pd.DataFrame:
    is_gap = columns[study.predictor_columns].isna()
    if "month" in study.ingredients:
        is_gap = is_gap.assign(month=cases["month"].isna())
    event = cases["event"]
    gaps = pd.DataFrame(
        {"events_missing": is_gap[event].sum(), "non_events_missing": is_gap[~event].sum()}
    )
    return gaps[gaps.any(axis=1)].rename_axis("column").reset_index()
