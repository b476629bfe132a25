"""Cells as numbers, labels or yes and no, however they were typed."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from butfor.messages import refuse_cells

Code = float | str

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "nat", "null", "\\n", "missing"}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "?", ":"}
)
TRUTHS = {
    **dict.fromkeys(["1", "yes", "y", "true", "t"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "f"], 0.0),
}
DECLARE_MISSING = "If it marks a gap, list it under `missing`."
SUPPRESSED = r"suppress.*|censored|confidential|redacted|masked|(?:<|≤|less than|under)=? ?\d+"
UNCLEAR = " (either mark)"
UNCALCULATED = "=(a formula without a stored value)"

_ERROR_CELLS = ("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
_FILL_VALUES = (-99999, -32768, -32767, -9999.9, -9999, -999.99, -999.9, -999, 999.9, 9999.9, 99999)
_EVERYDAY_FILL_VALUES = (-99.99, -99.9, -99, 99.99, 999, 9999, 32767)  # could well be real
_HUGE = 1e19  # 1e20 in CMIP, 9.97e36 in netCDF
_NEIGHBOURS = 20
_TRACE = r"t|tr|traces?|ip|spur|< ?0[.,]\d+"


def per_distinct(values: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Convert each distinct value once. Gaps stay gaps."""
    codes, distinct = pd.factorize(values)
    converted = convert(pd.Series(distinct)).reindex(codes)
    return converted.set_axis(values.index).rename(values.name)


def texts(values: pd.Series) -> pd.Series:
    """Cells as text without stray spaces, with 3.0 written as 3 and any blank as NaN."""

    def tidy(distinct: pd.Series) -> pd.Series:
        text = distinct.astype("str").map(lambda cell: " ".join(cell.split())).astype("str")
        text = text.str.normalize("NFC").str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
        return text.mask(text.str.lower().isin(BLANKS))

    return per_distinct(values, tidy)


def labels(values: pd.Series) -> pd.Series:
    """Categories, the same whatever their letter case, width, spacing or closing punctuation."""
    return per_distinct(texts(values), lambda each: each.map(label).astype("str"))


def label(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"^0+(?=\d+$)", "", plain.rstrip(" .,;:\N{IDEOGRAPHIC FULL STOP}") or plain)


def numbers(values: pd.Series, *, advice: str = DECLARE_MISSING) -> pd.Series:
    """Floats, from numbers, their text, or yes and no. A float32 column stays one."""
    if is_numeric_dtype(values):
        return values if values.dtype == np.float32 else values.astype("float64")
    text = texts(values)
    text = text.mask(text.str.lower() == "none").mask(_is_trace(text), "0")
    if text.dropna().str.lower().isin(TRUTHS).all():
        return text.str.lower().map(TRUTHS).astype("float64")
    refuse_cells(
        values,
        text.str.fullmatch(r"[+-]?[\d.]*\d,[\d,.]+") | text.str.endswith(UNCLEAR),
        'could have a decimal mark or a thousands mark. Set `read: {decimal: ","}` or ".".',
    )
    is_censored = labels(text).str.fullmatch(rf"{SUPPRESSED}|{_TRACE}|[<>≤≥].*|ac+um.*")
    refuse_cells(values, is_censored, "is neither a number nor a gap: it stands for an amount.")
    refuse_cells(values, text.notna() & ~text.str.fullmatch(NUMBER), f"is not a number. {advice}")
    return text.astype("float64")


def _is_trace(text: pd.Series) -> pd.Series:
    """A mark for next to no rain, in a column of amounts that has dry days."""
    amounts = pd.to_numeric(text.drop_duplicates(), errors="coerce")
    return labels(text).str.fullmatch(_TRACE) & bool(amounts.count() > 5 and (amounts == 0).any())


def truths(values: pd.Series) -> pd.Series:
    """1.0 for yes, true or 1, and 0.0 for their opposites."""
    text = labels(values)
    refuse_cells(
        values,
        text.notna() & ~text.isin(TRUTHS),
        "is not yes/no, true/false or 1/0. Say what counts with `above`, `at_least`, `below`, "
        f"`at_most` or `equals`. {DECLARE_MISSING}",
    )
    return text.map(TRUTHS).astype("float64")


def blank_out(values: pd.Series, codes: Sequence[Code]) -> pd.Series:
    """Turn the study's declared missing-value codes into gaps."""
    values = _without_codes(values, codes) if codes else values
    if not is_numeric_dtype(values):  # these could pass as a gap or a category
        save = "cannot be read. Open the workbook in a spreadsheet program, and save it again."
        refuse_cells(values, values.isin([UNCALCULATED]), save)
        refuse_cells(values, values.isin(_ERROR_CELLS), f"is a formula's error. {DECLARE_MISSING}")
    return values


def _without_codes(values: pd.Series, codes: Sequence[Code]) -> pd.Series:
    declared = pd.Series(codes, dtype=object)
    if is_numeric_dtype(values):
        is_code, number = np.zeros(len(values), dtype=bool), numbers(values)
    else:
        is_code = (labels(values).isin(labels(declared)) & ~_is_trace(values)).to_numpy(copy=True)
        number = pd.to_numeric(texts(values), errors="coerce")
    for code in pd.to_numeric(declared, errors="coerce").dropna():
        # netCDF's 9.969209968386869e36 is usually quoted as 9.97e36.
        is_code |= np.isclose(number, code, rtol=1e-3 if abs(code) >= _HUGE else 1e-7, atol=0)
    return values.mask(is_code) if is_code.any() else values


def refuse_fill_values(values: pd.Series) -> None:
    refuse_cells(
        values,
        is_fill_value(values),
        f"looks like a fill value, not a measurement. {DECLARE_MISSING}",
    )


def is_fill_value(values: pd.Series) -> pd.Series:
    """Where the numbers are codes that archives write for a gap, such as -9999 and 9.97e36."""
    found = values.abs() >= _HUGE
    candidates = _FILL_VALUES + (_EVERYDAY_FILL_VALUES if values.count() > _NEIGHBOURS else ())
    # float32 finds 999.9 whichever precision stored it.
    single = values.mask(found).to_numpy(dtype=np.float32)
    present = [code for code in np.array(candidates, dtype=np.float32) if (single == code).any()]
    if present:
        others = single[~np.isin(single, present) & ~np.isnan(single)]
        levels, counts = np.unique(others, return_counts=True)
        for code in present:
            is_code = single == code
            # A real 999.9 m has company, and is no more common than the heights around it.
            is_alone = not (levels / code > 0.5).any()
            usual = counts[np.argsort(np.abs(levels - code))[:_NEIGHBOURS]].max(initial=1)
            found |= is_code & (is_alone or is_code.sum() >= 5 * usual)
    return found
