"""The weather of the days around each row, as further predictors.

A fire burns for days, in fuel that dried for months, and all those days warm too. So a table that
holds only a fire's first weather understates the effect of warming. But a dry week is dry partly
because it did not rain, which no world changes. So windows of dryness without rain overstate it.
"""

from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd

from butfor.climate.fire_weather import fire_indices
from butfor.climate.history import fire_history
from butfor.climate.linked import Links, with_links
from butfor.climate.nearby import (
    SAME_DAY,
    Source,
    from_daily_table,
    from_days,
    from_other_rows,
    share_known,
)
from butfor.climate.twins import OBSERVED, Twins
from butfor.climate.worlds import Worlds, build_worlds, in_every_scenario
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.study.columns import declared, standardised
from butfor.study.events import DAILY, Study
from butfor.study.observations import Observations
from butfor.study.settings import Settings
from butfor.tables.values import numbers

# Fixed in advance, so that nobody can search for the window that suits them.
NEXT = {"next 3 days": range(1, 4)}
TODAY = {"same day": SAME_DAY}
MONTH = NEXT | {"previous 7 days": range(-7, 0), "days 8-30 before": range(-30, -7)}
# Only a daily table reaches so far back. Other rows would tell of the season, not of the drought.
WINDOWS = MONTH | {"days 31-180 before": range(-180, -30)}
# The indices that say how dry the fuel is, and when. They follow both the rain and the warming.
FUEL = {"fwi": TODAY | NEXT, "kbdi": TODAY}
USUAL_WIND = 15.0  # km/h, for the Fire Weather Index of a study that names no wind
# Below this correlation between rows of one day, other rows say next to nothing of a day's weather.
LEAST_SHARED = 0.1
SEASON, TREND = CALENDAR = ("day of the year", "trend over the years")
# The first day of each window of `lags`.
_LAG_STARTS = (1, 2, 4, 8, 15, 29)

Columns = dict[str, pd.DataFrame]  # by predictor, its values in each scenario


class Surroundings(TypedDict):
    windows: list[str]
    """The predictors that they add, the next days' dryness first."""
    holds_rain: bool
    obstacle: str
    """Why there are no windows."""


def is_spanned(around: Surroundings) -> bool:
    """Without rain, the answers with and without the windows bracket the truth, roughly."""
    return bool(around["windows"]) and not around["holds_rain"]


def build_predictors(
    table: pd.DataFrame, found: Observations, tables: Frames, links: Links, settings: Settings
) -> tuple[Worlds, Surroundings]:
    """Every predictor in every scenario: the study's own, then those that butfor adds."""
    study = settings.study
    tables = with_links(tables, links, study, settings.seed)
    history = fire_history(table, tables, study, study.indices)
    worlds = build_worlds(found.cases, found.columns, study, tables, history)
    with_days = {DAILY: table, **tables}
    lags = _lags(worlds.twins, found, with_days, study)
    dryness = _obstacle(study, found.cases) or _dryness(worlds.twins, found, with_days, study)
    windows, rain = {}, {}
    if not isinstance(dryness, str):
        rain = _rain_and_fuel(table, found, tables, study)
        windows = dryness | rain | lags
    twins = worlds.twins.beside(Twins(_calendar(found, study), {}))
    for name, values in (lags | windows).items():
        twins = twins.beside(Twins.of_columns({name: values.rename_axis("row")}))
    obstacle = dryness if isinstance(dryness, str) else ""
    return (
        replace(worlds, twins=twins.in_single_precision(worlds.variants)),
        Surroundings(windows=list(windows), holds_rain=bool(rain), obstacle=obstacle),
    )


def _obstacle(study: Study, cases: pd.DataFrame) -> str | None:
    is_fire, has_days = study.hazard == "wildfire", study.daily_table or study.fire_weather
    reasons = {
        "the study switches them off": not study.surrounding_days,
        "the study's lags already hold the earlier days": study.lagged_days and not is_fire,
        "the hazard is not wildfire, and the study names no `daily` table": not (
            is_fire or has_days
        ),
        "neither vpd nor the temperature is a predictor": not (study.dryness or study.fire_weather),
        "most rows have no date": cases["date"].count() < len(cases) / 2,
        "the rows were sampled by their outcome, and the study names no `daily` table": (
            study.population_rate and not has_days
        ),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _dryness(twins: Twins, found: Observations, tables: Frames, study: Study) -> Columns | str:
    """Or why the other rows cannot give it."""
    assert study.weather
    name, dates = study.dryness or study.weather.temperature.column, found.cases["date"]
    if study.daily_table or study.fire_weather:
        return _windows(name, from_daily_table(name, found, study, tables), WINDOWS, found)
    if _shared_by_day(twins.observed[name], dates.dt.normalize()) < LEAST_SHARED:
        return "rows of one day hardly share their weather, and the study names no `daily` table"
    own = _own_fire(found.cases, found.columns[study.position_columns])
    source = from_other_rows(twins.column(name), dates, own)
    if source(*NEXT.values())[OBSERVED].count() < len(dates) / 2:
        return "most rows have no other on the next days"
    return _windows(name, source, MONTH, found)


def _rain_and_fuel(
    table: pd.DataFrame, found: Observations, tables: Frames, study: Study
) -> Columns:
    """Rain and wind, which no world changes, and the fuel's dryness, which every world does."""
    fire = study.fire_weather
    if not (fire and fire.rain and study.weather):
        return {}
    # As predictors, the indices need not be the official ones, so what is not named is assumed.
    rain = standardised(
        numbers(declared(tables.get(DAILY, table), fire.rain.column, study)), fire.rain
    )
    assumed = {
        "wind": fire.wind or USUAL_WIND,
        "latitude": fire.latitude or _mean_latitude(found, study),
        "annual_rain": fire.annual_rain or 365 * float(rain.mean()),
        "spring_start": True,
    }
    indices = list(FUEL) if study.weather.humidities else ["kbdi"]
    lenient = study.model_copy(update={"fire_weather": fire.model_copy(update=assumed)})
    history = fire_history(table, tables, lenient, indices)
    assert history
    days = history.columns[study.places].assign(date=history.days["date"])

    def source(values: pd.DataFrame) -> Source:
        return from_days(values.loc[days.index], days, found, study.places)

    of_rain = source(history.fixed["rain"].clip(lower=0).to_frame(OBSERVED))
    if (known := share_known(of_rain, range(-30, 4), found.cases["date"])) < 0.75:
        raise ButforError(
            f"The daily weather is complete on only {known:.0%} of the days from a month before "
            "each row to three days after. It takes nearly all of them to hold the rain fixed."
        )
    columns = _windows(
        fire.rain.column, lambda days: np.log1p(len(days) * of_rain(days)), WINDOWS | TODAY, found
    )
    if fire.wind and "wind" in history.fixed:
        of_wind = source(history.fixed["wind"].to_frame(OBSERVED))
        columns |= _windows(fire.wind.column, of_wind, NEXT, found)
    weather = dict(in_every_scenario(history.days, history.columns, study, tables))
    by_scenario = fire_indices(history, weather)
    for index in indices:
        values = pd.DataFrame({scenario: each[index] for scenario, each in by_scenario.items()})
        columns |= _windows(index, source(values), FUEL[index], found)
        if index in study.predictors:
            del columns[f"{index} (same day)"]
    return columns


def _mean_latitude(found: Observations, study: Study) -> float:
    """Without coordinates, the equator's: every month's days are then equally long."""
    return float(found.columns[study.position_columns[0]].mean()) if study.coordinates else 0.0


def _windows(name: str, source: Source, windows: dict[str, range], found: Observations) -> Columns:
    """A row whose window has no weather takes its month's mean in that scenario.

    A gap would not warm, and its flag would tell the learners which days had no fires.
    """
    months = pd.factorize(found.cases["month"])[0]

    def filled(means: pd.Series) -> pd.Series:
        return means.fillna(means.groupby(months).transform("mean")).fillna(means.mean()).fillna(0)

    return {f"{name} ({label})": source(days).apply(filled) for label, days in windows.items()}


def _shared_by_day(dryness: pd.Series, dates: pd.Series) -> float:
    """1 - the variance within days over that within months; 1 if too few days have two rows."""
    if dates.count() - dates.nunique() < 30 or not dryness.std():
        return 1.0

    def variance_within(period: pd.Series) -> float:
        residuals = dryness - dryness.groupby(period).transform("mean")
        return float((residuals**2).sum() / (period.count() - period.nunique()))

    return 1 - variance_within(dates) / variance_within(dates.dt.month)


def _own_fire(cases: pd.DataFrame, position: pd.DataFrame) -> pd.Series:
    """The clusters where they span days; otherwise the places, in case one fire has many rows."""
    spans_days = cases["date"].dt.normalize().groupby(cases["cluster"]).nunique().max() > 1
    if spans_days or position.empty:
        return cases["cluster"]
    return position.groupby(list(position), dropna=False).ngroup()


def lag_windows(days: int) -> list[range]:
    starts = [start for start in _LAG_STARTS if start <= days]
    return [range(*ends) for ends in zip(starts, [*starts[1:], days + 1], strict=False)]


def _lags(twins: Twins, found: Observations, tables: Frames, study: Study) -> Columns:
    """The study's `lags` of temperature. A window without weather takes the one before it."""
    if not (study.lagged_days and study.weather):
        return {}
    name, dates = study.weather.temperature.column, found.cases["date"]
    advice = "If the rows are not days, set `lags: 0`."
    if dates.count() < 0.9 * len(dates):
        raise ButforError(f"Lagged temperature needs each row's date. {advice}")
    source = from_daily_table(name, found, study, tables)
    if (known := share_known(source, range(-1, 0), dates)) < 0.9:
        raise ButforError(
            f"Only {known:.0%} of the rows have the temperature of the day before. Name a "
            f"`daily` table of weather. {advice}"
        )
    lags, nearer = {}, twins.column(name)
    for window in lag_windows(study.lagged_days):
        days = f"days {window[0]}-{window[-1]}" if len(window) > 1 else f"day {window[0]}"
        nearer = source(range(-window[-1], 1 - window[0])).fillna(nearer)
        lags[f"{name} ({days} before)"] = nearer
    return lags


def _calendar(found: Observations, study: Study) -> pd.DataFrame:
    """In a series of days, the season, the trend and the place would pass for the temperature."""
    cases = found.cases.rename_axis("row")
    if not (study.lagged_days or (study.outcome and study.hazard != "wildfire")):
        return cases[[]]
    day = cases["date"].dt.day_of_year.astype(float)
    day = day.fillna(30.4 * cases["month"].astype(float) - 15)
    calendar = pd.DataFrame({SEASON: day, TREND: cases["year"] + day.fillna(183) / 366})
    places = found.columns[[name for name in study.places if name not in study.predictors]]
    return calendar.dropna(axis=1, how="all").join(places.astype("str"))
