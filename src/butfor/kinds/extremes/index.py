"""From daily or monthly readings to one value a year, at one place or at many."""

import calendar
import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from butfor.arrays import Floats
from butfor.climate.lags import Window
from butfor.errors import ButforError
from butfor.schema import Schema, as_list
from butfor.sources.calendars import every_day

Step = Literal["day", "month", "year"]
Columns = dict[str, np.ndarray]
"""A table's columns, each as an array of (year, place)."""

WHOLE_YEAR = tuple(range(1, 13))
MOST_MISSING = 0.1
MOST_UNMEASURED = 0.05  # of a season's usual rain, where its total is what was measured
PEAKS_KEPT = 15  # of each year
_SHORTEST_LULL = 3  # days between two peaks


def _a_day(text: str) -> str:
    try:
        return f"{date(2000, *_month_and_day(text)):%m-%d}"
    except ValueError:
        raise ValueError("must be a month and its day, such as 06-28.") from None


def _month_and_day(text: object) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d\d?)-(\d\d?)", str(text))
    return (int(parts[1]), int(parts[2])) if parts else (0, 0)


Day = Annotated[str, AfterValidator(_a_day)]


class Index(Schema):
    """The largest or smallest run of `days` in a season, or the season's mean or sum."""

    days: int = Field(default=1, ge=1, le=366, strict=True)
    """Of the run, whose value is their mean, or for precipitation their total."""
    take: Literal["max", "min", "mean", "sum"] = "max"
    """The season's most extreme run, or all of it."""
    first: Day | None = Field(default=None, alias="from")
    """The season's first day, such as `06-05`. With `to`, it takes the place of `months`."""
    last: Day | None = Field(default=None, alias="to")
    """The season's last day."""
    months: Annotated[tuple[int, ...], BeforeValidator(as_list)] = WHOLE_YEAR
    """The season, such as `[12, 1, 2]`. It goes by the year in which it ends."""
    span: int | None = Field(default=None, ge=1, le=48, strict=True)
    """For a `mean` or `sum`: so many months, which end as the season does."""
    baseline: tuple[int, int] | None = None
    """The years that standardise `spi` and `spei`, if not the record's."""

    @model_validator(mode="before")
    @classmethod
    def _months_of_the_days(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or not (given.get("from") or given.get("to")):
            return given
        first, last = (_month_and_day(given.get(key)) for key in ("from", "to"))
        months = list(season(first[0], (last[0] - first[0]) % 12 + 1))
        if not (first[0] and last[0]) or np.ravel(given.get("months", months)).tolist() != months:
            raise ValueError("takes either `months`, or both `from` and `to`, written like 06-28.")
        if first > last and first[0] == last[0]:
            raise ValueError("`from` and `to` span more than twelve calendar months.")
        return {**given, "months": months}

    @field_validator("months")
    @classmethod
    def _in_order(cls, months: tuple[int, ...]) -> tuple[int, ...]:
        firsts = [month for month in months if (month - 2) % 12 + 1 not in months]
        ordered = season([*firsts, *months, 1][0], len(months))
        if not months or sorted(ordered) != sorted(months):
            raise ValueError("must be months from 1 to 12 that follow each other, like [12, 1, 2].")
        return ordered

    @model_validator(mode="after")
    def _days_fit(self) -> Self:
        if self.days > 1 and not self.is_extreme:
            raise ValueError(f"`take: {self.take}` is over the whole season, so leave out `days`.")
        if self.span and (self.is_extreme or self.first):
            raise ValueError("`span` is for a `mean` or `sum` of whole months.")
        if self.days > self.length:
            raise ValueError("`days` is longer than the season.")
        return self

    @property
    def is_extreme(self) -> bool:
        return self.take in ("max", "min")

    @property
    def sign(self) -> int:
        return -1 if self.take == "min" else 1

    @property
    def ends(self) -> tuple[int | None, int | None]:
        """The days of its first and last month on which it starts and ends, if not their own."""
        (opens, first), (closes, last) = map(_month_and_day, (self.first, self.last))
        is_own = (opens, closes) == (self.months[0], self.months[-1])
        return (first, last) if is_own else (None, None)

    def bounds(self, years: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Each year's first day, and the day after its last."""
        closes = (12 * (np.asarray(years) - 1970) + self.months[-1] - 1).astype("datetime64[M]")
        opens, after = closes + 1 - (self.span or len(self.months)), closes + 1
        first, last = self.ends
        days = [each.astype("datetime64[D]") for each in (opens, closes, after)]
        return days[0] + (first or 1) - 1, np.minimum(days[1] + (last or 31), days[2])

    @property
    def length(self) -> int:
        """In days."""
        start, stop = self.bounds(2003)
        return int((stop - start).astype(int))

    @property
    def season_name(self) -> str:
        if self.span:
            return f"the {self.span} months to {calendar.month_name[self.months[-1]]}"
        if self.months == WHOLE_YEAR and not self.first:
            return "the whole year"
        ends = zip(self.ends, (self.months[0], self.months[-1]), strict=True)
        names = (f"{day or ''} {calendar.month_name[month]}".strip() for day, month in ends)
        return " to ".join(dict.fromkeys(names))


def season(first: int, length: int) -> tuple[int, ...]:
    return tuple((first - 1 + step) % 12 + 1 for step in range(min(length, 12)))


def step_of(dates: pd.DatetimeIndex) -> Step:
    if dates.year.is_unique:
        return "year"
    return "month" if (12 * dates.year + dates.month).is_unique else "day"


def _seasons(readings: Any, index: Index) -> tuple[Any, dict[int, slice]]:
    """The readings with a row for each gap; and by year, the rows of each season that has any."""
    dates = readings.index
    years = np.arange(dates.min().year, dates.max().year + 2)
    starts, stops = index.bounds(years)
    ends = min(pd.Timestamp(starts[0]), dates.min()), pd.Timestamp(stops[-1])
    if step_of(dates) == "day":
        every = every_day(dates, *ends)
    elif index.first or index.days > 1:
        key = "from" if index.first else "days"
        raise ButforError(f"`index.{key}` needs daily readings, but there is one a month.")
    else:
        every = pd.date_range(*ends, freq="MS", unit=dates.unit)
    readings = readings.reindex(every)
    is_known = readings.notna().to_numpy().reshape(len(every), -1).any(axis=1)
    rows = list(map(slice, every.searchsorted(starts), every.searchsorted(stops)))
    used = [n for n, each in enumerate(rows) if is_known[each].any()]
    if not used:
        raise ButforError(f"There are no readings in {index.season_name}.")
    return readings, {int(years[n]): rows[n] for n in range(used[0], used[-1] + 1)}


def in_season(readings: pd.Series, index: Index) -> pd.DataFrame:
    """The `value` and `year` of every day or month of every season. It ends in its `year`."""
    readings, seasons = _seasons(readings, index)
    rows = np.r_[tuple(seasons.values())]
    years = np.repeat(list(seasons), [each.stop - each.start for each in seasons.values()])
    return pd.DataFrame({"value": readings.iloc[rows], "year": years})


def yearly(readings: pd.Series, index: Index, *, accumulates: bool, peaks: bool) -> pd.DataFrame:
    """Rows of `year`, `value`, `date`, `missed`, `complete` and `rank`, from readings by date.

    The index has rank 0, and the year's lesser `peaks` follow. `date` is a run's last day.
    `missed` is the chance that a gap hides the year's extreme. A run of days is their mean or, if
    the variable `accumulates`, the total that was measured.
    """
    columns = yearly_by_place(readings.to_frame(), index, accumulates=accumulates)
    table = pd.DataFrame({name: each[:, 0] for name, each in columns.items()})
    if not peaks:
        return table
    if (step := step_of(readings.index)) != "day":
        raise ButforError(f"`distribution: gpd` needs daily readings, not one a {step}.")
    lesser = _lesser_peaks(readings, index, accumulates).merge(
        table[["year", "missed", "complete"]]
    )
    return pd.concat([table, lesser]).sort_values(["year", "rank"], ignore_index=True)


@np.errstate(invalid="ignore", divide="ignore")
def yearly_by_place(field: pd.DataFrame, index: Index, *, accumulates: bool) -> Columns:
    if step_of(field.index) == "year":
        field = field.set_axis(field.index.year)
        years = list(range(field.index.min(), field.index.max() + 1))
        values = field.reindex(years).to_numpy(dtype=float)
        found = {"value": values, "missed": 0.0, "complete": ~np.isnan(values)}
    else:
        field, seasons = _seasons(field, index)
        years, values = list(seasons), np.ascontiguousarray(field.to_numpy(dtype=float))
        reduce = _extremes if index.is_extreme else _whole_seasons
        found = reduce(values, field.index, list(seasons.values()), index, accumulates)
    blank = {"year": np.array(years)[:, None], "value": 0, "date": np.datetime64("NaT", "us")}
    columns: dict[str, Any] = blank | found | {"rank": 0}
    return dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))


def _runs(days: Floats, length: int, accumulates: bool) -> Floats:
    """Those that lie wholly within a season, by their last days."""
    if length == 1:
        return days
    window = Window(every := np.arange(len(days)), every[length - 1 :], range(1 - length, 1))
    sums, known = window.known(days, (1 - MOST_MISSING) * length)
    runs = np.where(np.isnan(known), np.nan, sums) if accumulates else sums / known
    return runs.round(9)  # the last digits depend on what came before, which would break ties


def _extremes(
    values: Floats, dates: pd.DatetimeIndex, seasons: list[slice], index: Index, accumulates: bool
) -> dict[str, Any]:
    shape, months = (len(seasons), values.shape[1]), dates.month.to_numpy()
    best, at, absent = np.full(shape, np.nan), np.zeros(shape, int), np.ones(shape)
    gaps_by_month = np.zeros((13, *shape), np.float32)
    for n, rows in enumerate(seasons):
        runs, first = _runs(values[rows], index.days, accumulates), rows.start + index.days - 1
        if not len(runs):  # a model's calendar may leave the season shorter than one run
            continue
        gaps = np.isnan(runs)
        position = np.where(gaps, -np.inf, index.sign * runs).argmax(axis=0)
        best[n], at[n] = runs[position, np.arange(shape[1])], first + position
        absent[n] = gaps.mean(axis=0)
        for month in index.months if absent[n].any() else []:
            own = gaps[months[first : rows.stop] == month]
            gaps_by_month[month, n] = own.sum(axis=0) / max(len(own), 1)
    # A gap matters as much as its month is likely to hold the extreme.
    is_known = ~np.isnan(best)
    likely = [((months[at] == month) & is_known).sum(0) / is_known.sum(0) for month in range(13)]
    missed = np.einsum("myp,mp->yp", gaps_by_month, np.nan_to_num(likely)).round(6)
    return {
        "value": best,
        "date": np.where(is_known, dates.as_unit("us").to_numpy()[at], np.datetime64("NaT")),
        "missed": missed,
        "complete": np.maximum(missed, absent) <= MOST_MISSING,
    }


def _whole_seasons(
    values: Floats, dates: pd.DatetimeIndex, seasons: list[slice], index: Index, accumulates: bool
) -> dict[str, Any]:
    """A gap takes its month's usual value, since a missing July would cool a year's mean.

    That would invent rain in a drought. So what `accumulates` may have fewer gaps: its total is
    what was measured, and its mean is the same share of the usual as the measured part is.
    """
    used, gaps, months = np.r_[tuple(seasons)], np.isnan(values), dates.month.to_numpy()
    usual = pd.DataFrame(values[used]).groupby(months[used]).mean().reindex(range(13)).to_numpy()

    def by_season(each: np.ndarray) -> Floats:
        return np.array([each[rows].sum(axis=0) for rows in seasons])

    lengths = by_season(np.ones((len(values), 1)))
    missed, measured = by_season(gaps) / lengths, by_season(np.where(gaps, 0, values))
    unmeasured = by_season(np.where(gaps, usual[months], 0))
    complete = (missed <= MOST_MISSING) & ~np.isnan(unmeasured)
    if accumulates and not (values < 0).any():  # a balance of water is no rain
        expected = by_season(np.where(gaps, 0, usual[months]))
        complete &= unmeasured <= MOST_UNMEASURED * (expected + unmeasured)
        unmeasured *= np.nan_to_num(measured / expected) if index.take == "mean" else 0
    value = (measured + unmeasured) / (lengths if index.take == "mean" else 1)
    value = np.where(complete, value.round(9), np.nan)
    return {"value": value, "missed": missed, "complete": complete}


def _lesser_peaks(readings: pd.Series, index: Index, accumulates: bool) -> pd.DataFrame:
    """Runs that no larger one overlaps or closely follows, so that one spell counts once."""
    readings, seasons = _seasons(readings, index)
    values, dates = readings.to_numpy(dtype=float)[:, None], readings.index.to_numpy()
    found, apart = [], index.days + _SHORTEST_LULL
    for year, rows in seasons.items():
        runs = _runs(values[rows], index.days, accumulates)[:, 0]
        heights = np.where(np.isnan(runs), -np.inf, index.sign * runs)
        rises = np.diff(np.nan_to_num(heights, neginf=-1e30), prepend=-np.inf, append=-np.inf)
        heights[(rises[:-1] <= 0) | (rises[1:] > 0)] = -np.inf
        for rank in range(PEAKS_KEPT if len(runs) else 0):
            if heights[at := heights.argmax()] == -np.inf:
                break
            found.append((year, runs[at], dates[rows.start + index.days - 1 + at], rank))
            heights[max(at - apart + 1, 0) : at + apart] = -np.inf
    return pd.DataFrame(found, columns=["year", "value", "date", "rank"]).query("rank > 0")
