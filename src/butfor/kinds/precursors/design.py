"""The dates of a crossover design (Berk and Braverman 2024, section 4), and the hot season."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from butfor.arrays import Flags, Integers
from butfor.messages import nearest, shown
from butfor.schema import Name, Schema, Texts

REAL = "real"


@dataclass(frozen=True)
class Period:
    """A real or faux heat wave: its post-test, the pre-test before it, and its predictors' day."""

    ends: pd.Timestamp
    days: int
    pre_days: int
    lead: int

    @property
    def starts(self) -> pd.Timestamp:
        return self.ends - pd.Timedelta(days=self.days - 1)

    @property
    def post_test(self) -> pd.DatetimeIndex:
        return pd.date_range(end=self.ends, periods=self.days)

    @property
    def pre_test(self) -> pd.DatetimeIndex:
        return pd.date_range(end=self.starts - pd.Timedelta(days=1), periods=self.pre_days)

    @property
    def predictor_day(self) -> pd.Timestamp:
        return self.starts - pd.Timedelta(days=self.lead)


class Shift(Schema):
    days: int = Field(default=0, ge=-366, le=366)
    """The days by which the design moves. A negative number is earlier."""
    years: int = Field(default=0, ge=-200, le=200)
    """The years by which it moves."""

    def of(self, period: Period) -> Period:
        return replace(period, ends=period.ends + pd.DateOffset(years=self.years, days=self.days))


class Design(Schema):
    """One real heat wave, and faux ones that are the same in all but their dates."""

    ends: date
    """The real heat wave's last day."""
    days: int = Field(default=4, ge=1, le=30)
    """The length of the heat wave, which is the post-test."""
    pre_days: int = Field(default=4, ge=1, le=30)
    """The length of the pre-test, which lies just before it."""
    lead: int = Field(default=14, ge=1, le=60)
    """The days from the predictors to the heat wave's first day."""
    faux: dict[Name, Shift] = Field(
        default={"days_before": Shift(days=-4), "month_after": Shift(days=30)}, min_length=1
    )
    """Ordinary spells to compare with, by name. The first gives the faux ideal type."""
    stack: Texts = []
    """The faux ones for the classifier; by default those over `lead` days away, or else all."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if REAL in self.faux:
            raise ValueError(f"`faux` cannot use the name {shown(REAL)}.")
        for name in self.stack:
            if name not in self.faux:
                raise ValueError(f"`stack` names {shown(name)}. {nearest(name, self.faux)}")
        for (one, first), (other, second) in combinations(self.periods.items(), 2):
            if abs((first.ends - second.ends).days) < self.days:
                raise ValueError(
                    f"the heat waves {shown(one)} and {shown(other)} share days. "
                    f"Shift them at least {self.days} days apart."
                )
        return self

    @property
    def periods(self) -> dict[str, Period]:
        """By the name of their condition, the real one first."""
        real = Period(pd.Timestamp(self.ends), self.days, self.pre_days, self.lead)
        return {REAL: real} | {name: shift.of(real) for name, shift in self.faux.items()}

    @property
    def all_days(self) -> list[pd.Timestamp]:
        periods = self.periods.values()
        return [day for p in periods for day in (p.predictor_day, *p.pre_test, *p.post_test)]

    @property
    def contrast(self) -> str:
        """The faux heat wave whose ideal type is set against the real one's."""
        return next(iter(self.faux))

    @property
    def stacked(self) -> list[str]:
        """The classifier's conditions. Unless told, it spares those that could share weather."""
        periods = self.periods
        gaps = {name: abs((periods[name].ends - periods[REAL].ends).days) for name in self.faux}
        apart = [name for name, gap in gaps.items() if gap > self.lead]
        return [REAL, *dict.fromkeys(self.stack or apart or self.faux)]

    def ending(self, day: pd.Timestamp) -> "Design":
        """The same design on another date."""
        return self.model_copy(update={"ends": day.date()})


@dataclass(frozen=True)
class Season:
    """Consecutive months. One that spans New Year belongs to the year in which it starts."""

    months: tuple[int, ...]

    def holds(self, days: pd.DatetimeIndex) -> Flags:
        return np.isin(days.month, self.months)

    def year_of(self, days: pd.DatetimeIndex) -> Integers:
        return np.asarray(days.year - (days.month < self.months[0]))

    def days_in(self, year: int) -> pd.DatetimeIndex:
        first = pd.Timestamp(year, self.months[0], 1)
        return pd.date_range(first, first + pd.DateOffset(months=len(self.months), days=-1))

    def years_among(self, days: pd.DatetimeIndex) -> list[int]:
        return sorted(set(self.year_of(days[self.holds(days)]).tolist()))


def placebo_dates(design: Design, season: Season, years: list[int]) -> list[pd.Timestamp]:
    """Where else in the season the design could end, in steps of one post-test.

    Those nearest to the real date in the calendar come first, and among them the nearest years.
    """
    real = pd.Timestamp(design.ends)
    own_year = int(season.year_of(pd.DatetimeIndex([real]))[0])
    found = []
    for year in years:
        days = season.days_in(year)
        away = (days - (real + pd.DateOffset(years=year - own_year))).days
        pairs = zip(away, days, strict=True)
        found += [(abs(n), abs(year - own_year), day) for n, day in pairs if n % design.days == 0]
    return [day for *_, day in sorted(found) if day != real]
