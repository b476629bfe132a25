"""Row ids, and joining another table on them."""

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import listed, refuse_cells
from butfor.study.events import Study
from butfor.tables.headers import column, has_column
from butfor.tables.times import read_times
from butfor.tables.values import texts


def row_ids(table: pd.DataFrame, study: Study) -> pd.Series:
    """The id columns joined by "-", or the row's number. NaN where a part is blank."""
    if not study.id:
        return pd.Series(table.index + 1, index=table.index).astype("str")
    first, *others = (_part(column(table, name), study) for name in study.id)
    return (first.str.cat(others, sep="-") if others else first).rename(", ".join(study.id))


def id_keys(ids: pd.Series) -> pd.Series:
    """What two spellings of one id share: spreadsheets change case and drop leading zeros."""
    return ids.str.casefold().str.replace(r"(^|-)0+(\d)", r"\1\2", regex=True)


def refuse_bad_ids(ids: pd.Series) -> None:
    refuse_cells(ids.fillna(""), ids.isna(), "is blank, but every row needs an `id`.")
    refuse_cells(ids, id_keys(ids).duplicated(), "is a duplicate id: an earlier row has it too.")


def ids_in(table: pd.DataFrame, study: Study) -> pd.Series:
    """The ids of a companion table: from the study's id columns, or else a column `id`."""
    has_parts = study.id and all(has_column(table, name) for name in study.id)
    if has_parts or (study.id and not has_column(table, "id")):
        return row_ids(table, study)
    return texts(column(table, "id"))


def rows_for(cases: pd.DataFrame, ids: pd.Series) -> pd.Index:
    """The label in `ids` of each case. Rows for anything but the cases are ignored."""
    wanted, keys = id_keys(cases["id"]), id_keys(ids)
    ours = keys.isin(wanted)
    refuse_bad_ids(ids[ours])
    positions = pd.Index(keys[ours]).get_indexer(wanted)
    if absent := np.count_nonzero(positions < 0):
        raise ButforError(
            f"Rows are missing for {absent:,} of the study's {len(cases):,} ids: "
            f"{listed(cases['id'][positions < 0], most=3)}."
        )
    return keys.index[ours][positions]


def _part(values: pd.Series, study: Study) -> pd.Series:
    """A date is written one way, so that neither joins nor the order of rows hang on spelling."""
    if values.name == study.time:
        dates = read_times(values, order=study.dates)["date"]
        if dates.notna().any():
            return dates.dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
    return texts(values)
