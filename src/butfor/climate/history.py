"""The days that fire weather needs: those of the `daily` table, or else of the study's own."""

from collections.abc import Sequence

import pandas as pd

from butfor.climate.fire_weather import History, read_history
from butfor.climate.worlds import with_indices
from butfor.frames import Frames
from butfor.messages import about
from butfor.study.events import DAILY, Study
from butfor.study.observations import Needs


def fire_history(
    table: pd.DataFrame, tables: Frames, study: Study, indices: Sequence[str]
) -> History | None:
    """The study's own table counts before any filter."""
    if not (indices and study.fire_weather and study.weather):
        return None
    days = tables.get(DAILY, table).reset_index(drop=True)
    with about(
        "The `daily` table" if study.daily_table else "`fire_weather`, with no `daily` table"
    ):
        return read_history(
            days, study, study.weather, study.fire_weather, indices, by=study.places
        )


def days_needed(table: pd.DataFrame, tables: Frames, study: Study) -> Needs | None:
    """A row without its day's fire weather would never warm, which would dilute the ratio."""
    if not (history := fire_history(table, tables, study, study.indices)):
        return None

    def needs(times: pd.DataFrame, columns: pd.DataFrame) -> dict[str, pd.Series]:
        (rows,) = with_indices(times, [columns], history, [history.columns])
        return {"no fire weather for its day": rows[study.indices].sum(axis=1, skipna=False)}

    return needs
