"""Where two copies of a report differ by more than its printed digits could show."""

import base64
import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from markupsafe import Markup
from PIL import Image

from butfor.answers.table import NAMES

RESULTS, PAGE = "results.json", "report.html"
# A report prints three digits of a number, or two of a ratio's distance from 1.
OF_SIZE, OF_EXCESS, LEAST = 1e-3, 1e-2, 1e-10
SHADES, PIXELS = 12, 0.002  # a picture differs if this share of it does by so many of 255

_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)")
_ABSENT = "nothing"

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Mismatch:
    file: str
    told: str
    of: str
    """An `answer`; the `wording` or layout, which a release may change; or a `picture`."""


def mismatches(given: Files, found: Files) -> Iterator[Mismatch]:
    """Of the files that are `given`, by their paths in a report's folder."""
    names = sorted(given.keys() & found.keys(), key=lambda name: name != RESULTS)
    names = [name for name in names if given[name] != found[name]]
    cells = {n: (_cells(n, given), _cells(n, found)) for n in names if not n.endswith(".png")}
    pairs = [(a[key], b[key]) for a, b in cells.values() for key in a.keys() & b.keys()]
    shifts = np.abs([pair for pair in pairs if pair[0] != pair[1] and _are_close(*pair)])
    for name, (a, b) in cells.items():
        for key in a | b:
            yield from _of_cells(name, key, a.get(key, _ABSENT), b.get(key, _ABSENT), shifts)
    if RESULTS in cells:
        yield from _of_headlines(*cells[RESULTS])
    if PAGE in cells:
        yield from _of_first_pages(given[PAGE].decode(errors="replace"), found[PAGE].decode())
    for name in names:
        if name not in cells and not _look_alike(given[name], found[name]):
            yield Mismatch(name, "is not the picture that butfor draws", "picture")
    for name in given.keys() ^ found.keys():
        yield Mismatch(name, "is no file of butfor's" if name in given else "is missing", "wording")


def _cells(name: str, files: Files) -> dict[str, Any]:
    """Each value in a file, by where it stands."""
    text = files[name].decode(errors="replace")
    try:
        if name == RESULTS:
            results = json.loads(text, object_pairs_hook=_once_each)
            rows = results.get("answers", [])
            answers = _once_each([(" ".join(filter(None, map(r.get, NAMES))), r) for r in rows])
            return dict(_leaves(results | {"answers": answers, "format": None}, ""))
        if name.endswith(".csv"):
            rows = list(csv.reader(io.StringIO(text, newline="")))
            return {
                f"in row {row} of {len(rows)}, column {column} ({heading})": _value(cell)
                for row, cells in enumerate(rows, start=1)
                for column, (heading, cell) in enumerate(zip(rows[0], cells, strict=True), start=1)
            }
    except (ValueError, AttributeError, TypeError, csv.Error):
        return {"content that is unreadable, of hash": hash(text)}
    for figure in (each for each in files if each.endswith(".png")):
        text = text.replace(base64.b64encode(files[figure]).decode(), "")  # it is compared alone
    return {"the text": text}


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Or an honest value could hide a false one."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found


def _value(cell: str) -> float | str:
    return float(cell) if re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e[-+]\d+)", cell) else cell


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            step = str(key) if re.fullmatch(r"[\w -]+", str(key)) else repr(key)
            yield from _leaves(inner, f"{path}.{step}" if path else step)
    else:
        yield path, value


def _are_close(given: Any, found: Any) -> bool:
    """Whole numbers are counts and years, which no rounding moves."""
    if not (isinstance(given, float) and isinstance(found, float)):
        return False
    tolerance = LEAST + min(OF_SIZE * abs(found), OF_EXCESS * abs(found - 1))
    are_whole = given.is_integer() and found.is_integer()
    return abs(given - found) <= tolerance < np.inf and not are_whole


def _of_cells(file: str, key: str, given: Any, found: Any, shifts: Any) -> Iterator[Mismatch]:
    if given == found or _are_close(given, found):
        return
    is_prose = isinstance(given, str) and " " in given
    if is_prose and isinstance(found, str):
        yield from _of_texts(file, key, given, found, shifts)
        return
    # A release may add to results.json, but it keeps each key. Its tables may change freely.
    is_layout = given is _ABSENT or (found is _ABSENT and file != RESULTS)
    told = f"has {key} {given}, where butfor finds {found}"
    yield Mismatch(file, told, "wording" if is_prose or is_layout else "answer")


def _of_texts(file: str, key: str, given: str, found: str, shifts: Any) -> Iterator[Mismatch]:
    a, b = _NUMBER.split(given), _NUMBER.split(found)
    if a[::2] != b[::2]:
        start = max(0, next(n for n, (x, y) in enumerate(zip_longest(given, found)) if x != y) - 20)
        given, found = given[start : start + 60], found[start : start + 60]
        yield Mismatch(file, f"has {key} {given!r}, where butfor writes {found!r}", "wording")
        return
    for one, other in zip(a[1::2], b[1::2], strict=True):
        # A printed digit may differ only where a number that is close enough rounds either way.
        if one != other and not _rounds_to([one, other], shifts.reshape(-1, 2)):
            yield Mismatch(file, f"prints {one}, where butfor finds {other}", "answer")


def _rounds_to(printed: list[str], values: Any) -> bool:
    """Does any row of `values`, as it is or in percent?"""
    numbers = [float(each.replace(",", "")) for each in printed]
    reach = [0.5000001 * 10 ** -len(each.partition(".")[2]) for each in printed]
    return bool((np.abs(np.vstack([values, 100 * values]) - numbers) <= reach).all(axis=1).any())


def _of_headlines(given: dict[str, Any], found: dict[str, Any]) -> Iterator[Mismatch]:
    """Under any key. To leave an answer out is not to give the same one."""
    compared = [found[key] for key in given.keys() & found.keys()]
    for key, is_headline in found.items():
        row = key.removesuffix(".is_headline")
        if row != key and is_headline and found[f"{row}.estimate"] not in compared:
            yield Mismatch(RESULTS, f"lacks {row}, {found[f'{row}.estimate']}", "answer")


def _of_first_pages(*pages: str) -> Iterator[Mismatch]:
    """However it is worded, the finding must have our verdict, and no number that ours lacks."""
    given, found = (page.partition('class="lead"')[2].partition("</section>")[0] for page in pages)
    verdicts = [re.findall("(?:un)?supported|caution", _shown(each))[:1] for each in (given, found)]
    if verdicts[0] != verdicts[1]:
        yield Mismatch(PAGE, f"does not open with the verdict {''.join(verdicts[1])}", "answer")
    ours = _NUMBER.findall(_shown(pages[1].partition("<main>")[2].partition("</section>")[0]))
    for number in _NUMBER.findall(_shown(given.partition("</p>")[0])):
        if not any(_agree_as_printed(number, each) for each in ours):
            yield Mismatch(PAGE, f"opens with {number}, which butfor does not find", "answer")


def _agree_as_printed(*printed: str) -> bool:
    coarse, fine = sorted(printed, key=lambda each: len(each.partition(".")[2]))
    gap = abs(float(coarse.replace(",", "")) - float(fine.replace(",", "")))
    return bool(gap <= 10 ** -len(coarse.partition(".")[2]) * (0.5 if coarse != fine else 0))


def _shown(markup: str) -> str:
    return Markup(markup).striptags()


def _look_alike(given: bytes, found: bytes) -> bool:
    try:
        images = [Image.open(io.BytesIO(png), formats=["PNG"]) for png in (given, found)]
        if images[0].size != images[1].size:
            return False
        a, b = (np.asarray(image.convert("RGB"), dtype=int) for image in images)
    except (OSError, Image.DecompressionBombError):
        return False
    return bool((np.abs(a - b).max(axis=2) > SHADES).mean() <= PIXELS)
