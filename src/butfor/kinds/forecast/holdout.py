"""Which rows train, validate, calibrate and test. Each of those lies after the one before."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Integers
from butfor.errors import ButforError

PERIODS, FOLDS = 6, 3
LONGEST_EPISODE = pd.Timedelta(days=31)


@dataclass(frozen=True)
class Fold:
    training: Flags
    scored: Flags


def is_from(cutoff: date, cases: pd.DataFrame) -> pd.Series:
    """Whether each row is on or after the cut-off. Its `year` overrides the year of its date."""
    day = 100 * cases["month"].astype(float) + cases["date"].dt.day.fillna(1)
    first_day = 100 * cutoff.month + cutoff.day
    is_vague = day.isna() | (
        cases["date"].isna() & (cases["month"] == cutoff.month) & (cutoff.day > 1)
    )
    if first_day > 101 and (vague := (is_vague & (cases["year"] == cutoff.year)).sum()):
        raise ButforError(
            f"{vague:,} rows of {cutoff.year} have no day, so they lie on neither side of the "
            f"cut-off {cutoff}. Set `forecast.cutoff` to a 1 January."
        )
    return (cases["year"] > cutoff.year) | ((cases["year"] == cutoff.year) & ~(day < first_day))


def roles(cases: pd.DataFrame, cutoff: date) -> pd.Series:
    """`test` from the cut-off on. The years before it make up to six periods: the last is
    `calibration`, up to three before it are `validation 1`, ..., and the rest `early`.
    """
    is_test = is_from(cutoff, cases)
    _refuse_unusable(cases, is_test, cutoff)
    # From the latest year back, so that calibration gets one of the longer periods.
    years = np.unique(cases["year"][~is_test])[::-1]
    *earlier, last = reversed(np.array_split(years, min(PERIODS, len(years))))
    names = dict.fromkeys(last, "calibration")
    for number, period in enumerate(earlier[1:][-FOLDS:], start=1):
        names |= dict.fromkeys(period, f"validation {number}")
    return cases["year"].map(names).fillna("early").mask(is_test, "test").astype("str")


def forward_folds(cases: pd.DataFrame) -> list[Fold]:
    """Each validation period, with the years before it, if those hold both outcomes."""
    validating = cases[cases["role"].str.startswith("validation")]
    folds = [
        Fold((cases["year"] < start).to_numpy(), (cases["role"] == role).to_numpy())
        for role, start in validating.groupby("role")["year"].min().items()
    ]
    if usable := [fold for fold in folds if cases["event"][fold.training].nunique() == 2]:
        return usable
    raise ButforError(
        f"The years before {validating['year'].max()} hold only events or only non-events, so "
        "no model can be validated. Add earlier years, or move `forecast.cutoff` later."
    )


def resampling_blocks(cases: pd.DataFrame) -> Integers:
    """Weeks, since weather lasts; months, where rows have no day. A cluster stays whole.

    It goes with the week in which it starts, unless it lasts so long that it is a block itself.
    """
    firsts = {"year": cases["year"], "month": cases["month"].astype(float), "day": 1}
    when = cases["date"].fillna(pd.to_datetime(pd.DataFrame(firsts), errors="coerce"))
    start, end = (when.groupby(cases["cluster"]).transform(edge) for edge in ("min", "max"))
    week = (start - pd.Timestamp("1000-01-06")).dt.days // 7  # from a Monday
    block = week.where(end - start <= LONGEST_EPISODE, -1 - cases["cluster"])
    codes: Integers = pd.factorize(block, sort=True)[0]
    return codes


def _refuse_unusable(cases: pd.DataFrame, is_test: pd.Series, cutoff: date) -> None:
    advice = (
        f"The table runs from {cases['year'].min()} to {cases['year'].max()}. Choose a cut-off "
        "with `forecast: {cutoff: YYYY-MM-DD}`."
    )
    if not is_test.any():
        raise ButforError(
            f"No row is from {cutoff} or later, so there is none to test on.\n{advice}"
        )
    if cases["year"][~is_test].nunique() < 3:
        raise ButforError(
            f"A forecast needs three years before {cutoff}: to fit, to validate and to "
            f"calibrate.\n{advice}"
        )
    if cases["event"][is_test].nunique() < 2:
        raise ButforError(
            f"The rows from {cutoff} on hold only events or only non-events, so no skill can be "
            f"measured.\n{advice}"
        )
