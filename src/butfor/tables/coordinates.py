"""Latitudes and longitudes, as decimal degrees or in degrees, minutes and seconds."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from butfor.messages import refuse_cells
from butfor.tables.values import NUMBER, numbers, texts

_MARK = r"""[°º˚dm:'"\N{PRIME}\N{DOUBLE PRIME}\N{ACUTE ACCENT}\u2019\u201d ]"""
_PART = r"\d+(?:\.\d+)?"
_ANGLE = (
    rf"^(?P<before>[-+NSEW])? ?(?P<degrees>{_PART})(?:{_MARK}+(?P<minutes>{_PART}))?"
    rf"(?:{_MARK}+(?P<seconds>{_PART})s?)?{_MARK}*(?P<after>[NSEW])?$"
)


def degrees(values: pd.Series) -> pd.Series:
    """Decimal degrees. A minus sign, S or W makes them negative."""
    if is_numeric_dtype(values):
        return numbers(values)
    text = texts(values).str.replace("\N{MINUS SIGN}", "-")
    parts = text.str.replace(",", ".").astype(object).str.extract(_ANGLE)
    whole, minutes, seconds = (parts[n].astype(float) for n in ("degrees", "minutes", "seconds"))
    is_plain = text.str.fullmatch(NUMBER)
    refuse_cells(
        values,
        (text.notna() & whole.isna() & ~is_plain) | (minutes >= 60) | (seconds > 60),
        "is neither decimal degrees nor degrees, minutes and seconds such as 8°30'15\"W.",
    )
    sign = np.where(parts[["before", "after"]].isin(["-", "S", "W"]).any(axis=1), -1, 1)
    angles = sign * (whole + minutes.fillna(0) / 60 + seconds.fillna(0) / 3600)
    return angles.fillna(text.where(is_plain).astype(float)).rename(values.name)


def together(longitudes: pd.Series) -> pd.Series:
    """From -180 or from 0, whichever keeps the places closer."""
    ways = (longitudes + 180) % 360 - 180, longitudes % 360
    return min(ways, key=lambda east: round(east.max() - east.min(), 6))
