"""From timestamps in UTC to the local clock, on which a fire's day and its weather are counted."""

import re
from typing import Annotated
from zoneinfo import available_timezones

import pandas as pd
from pydantic import AfterValidator

from butfor.messages import nearest, refuse_cells, shown
from butfor.schema import Text
from butfor.tables.headers import has_column, header_key
from butfor.tables.times import ZONE
from butfor.tables.values import numbers, texts

_UTC = r":\d\d(?:\.\d+)?(?: ?[AaPp][Mm])? ?(?:Z|UTC|GMT|[+-]00(?::?00)?)$"


def _known(zone: str) -> str:
    if zone not in available_timezones():
        raise ValueError(
            f"{shown(zone)} is not a time zone such as America/Edmonton. "
            f"{nearest(zone, sorted(available_timezones()))}"
        )
    return zone


TimeZone = Annotated[Text, AfterValidator(_known)]


def is_in_utc(written: pd.Series, dates: pd.Series) -> bool:
    """Whether the cells or their header say so. Times that are all midnight are plain dates."""
    if not (dates > dates.dt.normalize()).any():
        return False
    if re.search(r"(?<![a-z])(utc|gmt)(?![a-z+-])", header_key(written.name)):
        return True
    if isinstance(written.dtype, pd.DatetimeTZDtype):
        return str(written.dt.tz).removeprefix("Etc/") in ("UTC", "GMT")
    # A column that also has other offsets, such as London's, is on the local clock already.
    text = texts(written)
    in_utc = text.str.contains(_UTC)
    return bool(in_utc.any() and text[~in_utc].str.extract(ZONE, expand=False).isna().all())


def clock_of(table: pd.DataFrame, name: str) -> str | None:
    """FIRMS gives a date and a time, both in UTC, in two columns."""
    return "acq_time" if header_key(name) == "acq_date" and has_column(table, "acq_time") else None


def with_clock(days: pd.Series, clock: pd.Series) -> pd.Series:
    """Days at a time written 0130, 130 or 01:30, as FIRMS does."""
    hours, minutes = divmod(numbers(texts(clock).str.replace(r":(\d\d).*", r"\1", regex=True)), 100)
    is_time = hours.between(0, 23) & (minutes < 60)
    refuse_cells(clock, days.notna() & ~is_time, "is not a time of day.")
    return days.dt.normalize() + pd.to_timedelta(60 * hours + minutes, unit="min")


def in_zone(utc: pd.Series, zone: str) -> pd.Series:
    return utc.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)


def by_the_sun(utc: pd.Series, longitudes: pd.Series) -> pd.Series:
    """Mean solar time: four minutes for each degree east."""
    refuse_cells(
        longitudes,
        utc.notna() & ~longitudes.between(-180, 360),
        "is no longitude, so the row's time in UTC has no local day. Set `time_zone`.",
    )
    east = longitudes.where(longitudes <= 180, longitudes - 360)
    return utc + pd.to_timedelta((240 * east).round(), unit="s")
