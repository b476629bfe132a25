"""From a study's rows to a regular series of days or weeks for each place and group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers
from butfor.climate.regions import refuse_other_region
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.deaths.settings import DeathsSettings, DeathsStudy
from butfor.messages import about, shown
from butfor.study.columns import clean_columns, clean_times, declared
from butfor.study.counts import read_counts
from butfor.study.duplicates import refuse_copies
from butfor.study.events import DAILY
from butfor.study.groups import as_written, level_column
from butfor.study.observations import Observations, observe
from butfor.tables.values import labels

WHOLE = ""  # the group of everyone
HELD = "held "  # begins the columns that are held fixed
_KEYS = ["place", "date"]


@dataclass(frozen=True)
class Series:
    """One place's days or weeks, in order. One without deaths is there for its temperature."""

    place: str
    step: int
    """In days: 1 or 7."""
    days: Integers
    """Since 1970."""
    years: Integers
    """From 0. They begin in spring, so as to part neither a summer nor a winter."""
    temperature: Floats
    deaths: Floats
    exposure: Floats
    is_fitted: Flags
    cases: Integers
    """For each, a row of the observations, which has its warming and its levels of `by`."""
    held: Mapping[str, Floats | Integers]
    """Numbers, or the codes of categories."""

    @cached_property
    def steps(self) -> Integers:
        """Each row's place on the regular grid. A year's last week may have eight days."""
        between = np.rint(np.diff(self.days) / self.step).clip(1)
        return np.concatenate([[0], between.cumsum()]).astype(int)

    def on_grid(self, values: Floats) -> Floats:
        steps = self.steps
        grid = np.full(steps[-1] + 1, np.nan)
        grid[steps] = values
        return grid


def series_of(days: pd.DataFrame, group: str = WHOLE) -> list[Series]:
    """From `make_series`, in the order of the places' names."""
    days = days if days["group"].nunique() == 1 else days[days["group"] == group]
    names = ["year", "temperature", "deaths", "exposure", "is_fitted", "case"]
    columns = [
        days["date"].to_numpy("datetime64[D]").astype(int),
        *(days[n].to_numpy() for n in names),
    ]
    held = {name: days[name].to_numpy() for name in days if name.startswith(HELD)}
    codes, places = pd.factorize(days["place"])
    ends, step = np.r_[0, np.bincount(codes).cumsum()], int(days["step"].iloc[0])
    return [
        Series(place, step, *(each[rows] for each in columns), {n: held[n][rows] for n in held})  # type: ignore[call-arg]
        for place, rows in zip(places, map(slice, ends, ends[1:]), strict=True)
    ]


def read_deaths(table: pd.DataFrame, settings: DeathsSettings) -> Observations:
    study = settings.study

    def needs(times: pd.DataFrame, columns: pd.DataFrame) -> dict[str, pd.Series]:
        """A day that lacks one age group would pass for a day of few deaths."""
        if not times["date"].count():
            raise _irregular()
        own, name = table.reset_index(drop=True).loc[times.index], study.outcome.column
        read = read_counts if study.outcome.kind == "count" else declared
        lacks = read(own, name, study).isna() | columns[study.temperature].isna()
        day = [places_of(columns, study), times["date"].dt.normalize()]
        spoilt = lacks.groupby(day, dropna=False).transform("any") if lacks.any() else lacks
        return {"no date": times["date"], "no record of the rest of its day": lacks.mask(spoilt)}

    found = observe(table, study, needs, must_vary=not study.curves)
    refuse_copies(table, found.cases, study)
    refuse_other_region(found.columns, study)
    spelled = found.columns[[]].assign(
        **{name: found.columns[name].map(_spellings(table, name, study)) for name in study.places}
    )
    return replace(found, cases=found.cases.assign(place=places_of(spelled, study)))


def _spellings(table: pd.DataFrame, name: str, study: DeathsStudy) -> dict[str, str]:
    written = as_written(declared(table, name, study).drop_duplicates().dropna(), study)
    return dict(zip(labels(written), written, strict=True))


def places_of(columns: pd.DataFrame, study: DeathsStudy) -> pd.Series:
    if not study.places:
        return pd.Series("", columns.index, "str")
    first, *others = (columns[name].astype("str") for name in study.places)
    return first.str.cat(others, sep=", ") if others else first


def make_series(
    table: pd.DataFrame, found: Observations, tables: Frames, settings: DeathsSettings
) -> pd.DataFrame:
    """A row for each group, place and day or week. Rows that share all three are summed.

    A column of `by` makes groups, each with a curve of its own, if it parts a day's deaths.
    """
    study, cases = settings.study, found.cases
    rows = _weather(cases, found.columns, study).assign(
        deaths=cases["event"], exposure=cases["exposure"], case=np.arange(len(cases))
    )
    rows = rows.join(_held_fixed(found.columns, study))
    whole = _summed(rows, study)
    step = _step_of(whole)
    with about("The `daily` table" if DAILY in tables else "The study's table"):
        others = _other_days(tables.get(DAILY, table) if step == 1 else table, whole, study)
    groups = {WHOLE: whole} | {
        group: _summed(rows[members], study) for group, members in _groups(rows, cases, study)
    }
    days = pd.concat([_with_others(own, others).assign(group=g) for g, own in groups.items()])
    first, last = (np.datetime64(day) for day in study.fit.days)
    hottest = whole["temperature"].groupby(whole["date"].dt.month).mean().idxmax()
    year = (days["date"].to_numpy("datetime64[M]").astype(int) - hottest + 4) // 12
    dates = days["date"].to_numpy("datetime64[D]")
    is_fitted = days["deaths"].notna() & (first <= dates) & (dates <= last)
    return days.assign(year=year - year.min(), step=step, is_fitted=is_fitted).reset_index(
        drop=True
    )


def group_name(by: str, level: str) -> str:
    return f"{by}: {level}"


def _groups(
    rows: pd.DataFrame, cases: pd.DataFrame, study: DeathsStudy
) -> Iterator[tuple[str, pd.Series]]:
    for name in study.by:
        levels = cases[level_column(name)]
        if (levels.groupby([rows[key] for key in _KEYS]).nunique() > 1).any():
            for level in sorted(levels.unique()):
                yield group_name(name, level), levels == level


def _weather(times: pd.DataFrame, columns: pd.DataFrame, study: DeathsStudy) -> pd.DataFrame:
    place, date = places_of(columns, study), times["date"].dt.normalize()
    return pd.DataFrame({"place": place, "date": date, "temperature": columns[study.temperature]})


def _held_fixed(columns: pd.DataFrame, study: DeathsStudy) -> pd.DataFrame:
    """Numbers in standard deviations, with their mean in a gap; and categories as codes."""
    held = columns[
        [n for n in study.predictor_columns if n not in study.warmed_columns + study.places]
    ]

    def coded(values: pd.Series) -> pd.Series:
        if values.name in study.categorical:
            return pd.Series(pd.factorize(values, sort=True)[0], values.index)
        return ((values - values.mean()) / values.std()).astype(float).fillna(0)

    return pd.DataFrame({HELD + name: coded(held[name]) for name in held}, columns.index)


def _summed(rows: pd.DataFrame, study: DeathsStudy) -> pd.DataFrame:
    if not rows.duplicated(_KEYS).any():
        return rows.sort_values(_KEYS)
    by_day = rows.groupby(_KEYS)
    sizes, spread = by_day.size(), by_day["temperature"].max() - by_day["temperature"].min()
    if spread.max() > 0.01:
        raise ButforError(
            f"The rows of {spread.idxmax()[1]:%Y-%m-%d} differ in {shown(study.temperature)}. If "
            "they are of different places, name the column, as in `daily: {by: city}`. If they are "
            "hours, make one row of each day."
        )
    if sizes.median() == 1 and not (study.by or study.categorical):
        raise ButforError(
            f"{sizes.idxmax()[1]:%Y-%m-%d} has {sizes.max()} rows, where most days have one. "
            "Remove the copy or, if the rows are of groups, name their column under `by`."
        )
    held = [name for name in rows if name.startswith(HELD) and by_day[name].nunique().max() == 1]
    how = {"temperature": "mean", "deaths": "sum", "exposure": "sum", "case": "min"}
    days = by_day.agg(how | dict.fromkeys(held, "first")).reset_index()
    return days if study.outcome.exposure else days.assign(exposure=1.0)


def _step_of(days: pd.DataFrame) -> int:
    steps = days["date"].diff().dt.days[days["place"] == days["place"].shift()]
    usual = steps.groupby(days["place"]).median().unique() if len(steps) else [1]
    if len(usual) > 1 or usual[0] not in (1, 7):
        raise _irregular()
    return int(usual[0])


def _irregular() -> ButforError:
    return ButforError(
        "Deaths from heat and cold need a row for each day, or for each week, alike in every "
        "place. Longer spans cannot tell a heat wave from the season.\nFor rows that are no such "
        "series, name another `hazard`, with `temperature_drives: true` and no `lags`."
    )


def _other_days(table: pd.DataFrame, used: pd.DataFrame, study: DeathsStudy) -> pd.DataFrame:
    """The weather of days before any filter, for the lags, wherever it leaves no doubt."""
    if len(table) == len(used):
        return used.loc[[], [*_KEYS, "temperature"]]
    table = table.reset_index(drop=True)
    columns = clean_columns(table, [study.temperature, *study.places], study)
    days = _weather(clean_times(table, study), columns, study).dropna().drop_duplicates()
    return days[days["place"].isin(used["place"].unique())].drop_duplicates(_KEYS, keep=False)


def _with_others(own: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    if others.empty:
        return own
    both = pd.concat([own, others[others["place"].isin(own["place"].unique())]])
    codes = {name: 0 for name in own if name.startswith(HELD)} | {"case": 0}
    both = both.drop_duplicates(_KEYS).sort_values(_KEYS).fillna(codes)
    return both.astype({name: own[name].dtype for name in codes})
