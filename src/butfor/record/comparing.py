"""Where two values differ by more than another processor's rounding would explain."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from butfor.answers.table import Answers

RELATIVE, ABSOLUTE = 1e-6, 1e-9
SHADES = 48  # of 255: enough for another palette, too little for another digit or line
_NUMBER = re.compile(r"(-?\d+\.\d{7,}(?:e[-+]?\d+)?|-?\d(?:\.\d+)?e-\d+)")

Mismatch = tuple[str, Any, Any]


def mismatches(given: Any, found: Any, path: str = "") -> Iterator[Mismatch]:  # noqa: C901
    if isinstance(given, pd.DataFrame):
        yield from _of_tables(given, found, path)
    elif isinstance(given, Answers):
        yield from _of_tables(given.frame(), found.frame(), path)
    elif is_dataclass(given):
        yield from mismatches(_fields(given), _fields(found), path)
    elif isinstance(given, dict) and isinstance(found, dict):
        for key in given | found:
            yield from mismatches(given.get(key), found.get(key), f"{path}.{key}")
    elif isinstance(given, list) and isinstance(found, list) and len(given) == len(found):
        yield from mismatches(dict(enumerate(given)), dict(enumerate(found)), path)
    elif isinstance(given, str) and isinstance(found, str):
        yield from _of_texts(given, found, path)
    elif isinstance(given, bytes):
        if not _look_alike(given, found):
            yield path, "one picture", "another"
    elif not _is_close(given, found):
        yield path, given, found


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _is_close(given: Any, found: Any) -> bool:
    if isinstance(given, float) and isinstance(found, float):
        return math.isclose(given, found, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return bool(given == found)


def _of_tables(given: pd.DataFrame, found: pd.DataFrame, path: str) -> Iterator[Mismatch]:
    if given.empty and found.empty:
        return
    given, found = (
        t.reset_index(names=[f"index {n}" for n in range(t.index.nlevels)]) for t in (given, found)
    )
    if list(given) != list(found) or len(given) != len(found):
        yield path, f"{len(given)} rows of {list(given)}", f"{len(found)} of {list(found)}"
        return
    for name in given:
        a, b = given[name], found[name]
        if a.dtype.kind == b.dtype.kind == "f":
            same = np.isclose(a, b, RELATIVE, ABSOLUTE, equal_nan=True)
        else:
            same = (a == b).fillna(False) | (a.isna() & b.isna())
        for row in np.flatnonzero(~same)[:1]:
            yield f"{path}.{name}.{row}", a[row], b[row]


def _of_texts(given: str, found: str, path: str) -> Iterator[Mismatch]:
    """Only numbers that are written in full get the tolerance."""
    if given == found:
        return
    lines = zip(given.splitlines(), found.splitlines(), strict=False)
    for number, (a, b) in enumerate(lines, start=1):
        pieces = [
            [float(p) if n % 2 else p for n, p in enumerate(_NUMBER.split(t))] for t in (a, b)
        ]
        if len(pieces[0]) != len(pieces[1]) or not all(map(_is_close, *pieces)):
            start = max(0, next(n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y) - 30)
            where = f"{path} line {number}" if "\n" in given else path
            yield where, repr(a[start : start + 70]), repr(b[start : start + 70])
            return
    if len(given.splitlines()) != len(found.splitlines()):
        yield path, f"{len(given.splitlines())} lines", len(found.splitlines())


def _look_alike(*pngs: bytes) -> bool:
    first, second = (Image.open(io.BytesIO(png)) for png in pngs)
    a, b = (np.asarray(image.convert("RGB"), dtype=int) for image in (first, second))
    return (a.shape, first.info) == (b.shape, second.info) and bool(np.abs(a - b).max() <= SHADES)
