"""Which rows train, validate, calibrate and test. Each of those lies after the one before."""

from datetime import date

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Integers
from butfor.errors import ButforError, refuse_first
from butfor.learning.fold import folds_of
from butfor.skill.scores import blocks_of_rarer

PERIODS, FOLDS = 6, 3
FEWEST_YEARS, TEST_SHARE, TEST_EVENTS = 3, 0.1, 30
LONGEST_EPISODE = pd.Timedelta(days=31)
ENOUGH_BLOCKS = 8


def default_cutoff(cases: pd.DataFrame) -> date:
    """The start of the last fifth of the table's years, or earlier if those are too thin.

    They must hold a tenth of the rows, and 30 of each outcome unless that takes over half the rows.
    """
    by_year = cases.groupby("year")["event"].agg(["size", "sum"])
    if len(by_year) <= FEWEST_YEARS:
        raise ButforError(
            f"A forecast needs four years: to fit, to validate, to calibrate and to test. The "
            f"table has {len(by_year)}."
        )
    # From the latest cut-off back, the rows and events that each would leave to test on.
    later = by_year[::-1].cumsum().iloc[max(1, len(by_year) // 5) - 1 : -FEWEST_YEARS]
    share, rarer = (
        later["size"] / len(cases),
        np.minimum(later["sum"], later["size"] - later["sum"]),
    )
    is_enough = (share >= TEST_SHARE) & ((rarer >= TEST_EVENTS) | (share.shift(-1).fillna(1) > 0.5))
    return date(is_enough.idxmax() if is_enough.any() else later.index[-1], 1, 1)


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


def forward_folds(cases: pd.DataFrame) -> list[tuple[Flags, Flags]]:
    """The years before each validation period and the calibration, and that period.

    Left out is one whose earlier years lack an outcome.
    """
    starts = cases["year"].groupby(cases["role"]).transform("min")
    starts = starts.mask(cases["role"] == "test", np.inf).to_numpy()
    *every, _ = folds_of(starts, forward=True)
    folds = [fold for fold in every if cases["event"][fold[0]].nunique() == 2]
    if len(folds) < 2:
        raise ButforError(
            f"The years before {np.unique(starts)[-3]:.0f} hold only events or only non-events, so "
            "no model can be validated. Add earlier years, or move `forecast.cutoff` later."
        )
    return folds


def first_and_last_days(cases: pd.DataFrame) -> tuple[Integers, Integers]:
    """Days since 1970. A row without a date in or beside its `year` spans that year."""
    dates = cases["date"].where((cases["date"].dt.year - cases["year"]).abs() <= 1)
    years = (cases["year"].to_numpy(int) - 1970).astype("datetime64[Y]")
    first, last = (
        np.where(dates.isna(), edge, dates.to_numpy("datetime64[D]")).astype(int)
        for edge in (years, years + 1 - np.timedelta64(1, "D"))
    )
    return first, last


def resampling_blocks(cases: pd.DataFrame) -> Integers:
    """Years, months or weeks: the longest of which eight hold each outcome, since weather lasts.

    A cluster goes with its start, unless it lasts so long that it is a block itself.
    """
    firsts = {"year": cases["year"], "month": cases["month"].astype(float), "day": 1}
    when = cases["date"].fillna(pd.to_datetime(pd.DataFrame(firsts), errors="coerce"))
    start, end = (when.groupby(cases["cluster"]).transform(edge) for edge in ("min", "max"))
    year = cases["year"].groupby(cases["cluster"]).transform("min")
    week = (start - pd.Timestamp("1000-01-06")).dt.days // 7  # from a Monday
    for period in (year, 12 * start.dt.year + start.dt.month, week):
        block = period.mask(end - start > LONGEST_EPISODE).fillna(-1 - cases["cluster"])
        codes: Integers = pd.factorize(block, sort=True)[0]
        if blocks_of_rarer(cases["event"].to_numpy(), codes) >= ENOUGH_BLOCKS:
            break
    return codes


def _refuse_unusable(cases: pd.DataFrame, is_test: pd.Series, cutoff: date) -> None:
    advice = (
        f"The table runs from {cases['year'].min()} to {cases['year'].max()}. Choose a cut-off "
        "with `forecast: {cutoff: YYYY-MM-DD}`."
    )
    refusals = {
        f"No row is from {cutoff} or later, so there is none to test on.": not is_test.any(),
        f"A forecast needs three years before {cutoff}: to fit, to validate and to calibrate.": (
            cases["year"][~is_test].nunique() < FEWEST_YEARS
        ),
        f"The rows from {cutoff} on hold only events or only non-events, so no skill can be "
        "measured.": cases["event"][is_test].nunique() < 2,
    }
    refuse_first({f"{reason}\n{advice}": applies for reason, applies in refusals.items()})
