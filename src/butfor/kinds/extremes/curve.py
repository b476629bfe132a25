"""The specification curve: the answer under every combination of the choices that were open."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.answers import ANSWERS, answers
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.counting import COUNTED, counter_of
from butfor.kinds.extremes.index import Index, season, step_of
from butfor.kinds.extremes.observed import Observed, event_of, fit_series, named, points
from butfor.kinds.extremes.series import series_of
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.learning.seeds import rng_for

CHOICES = ["days", "season", "distribution", "since", "event_year"]
SHORTEST_RECORD = 30


def specification_curve(
    readings: pd.DataFrame,
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """Answers by `specification`, of which 0 is the study's. One that has none has a `problem`."""
    study, main = settings.study, observed.fits.iloc[0]
    series = series[series["dataset"] == main["dataset"]]
    if study.counts_days:
        return _counted(readings, series, climate, settings)
    values = readings[readings["dataset"] == main["dataset"]].set_index("date")["value"]
    choices: list[dict[str, Any]] = []
    ready = {}
    for variant, rows, choice in _variants(values, series, climate, study):
        # A value means nothing for another duration or season, so its rarity stands in for it.
        is_known = variant.index == study.index or study.event.value is None
        try:
            event = event_of(rows, variant) if is_known else np.nan
            ready[len(choices)] = (variant, points(rows, climate, variant), event)
        except ButforError as error:
            choice["problem"] = str(error)
        choices.append(choice)
    found = []
    for distribution in dict.fromkeys(variant.distribution for variant, _, _ in ready.values()):
        numbers = [number for number in ready if ready[number][0].distribution == distribution]
        variants, kept, events = zip(*(ready[number] for number in numbers), strict=True)
        fitted = fit_series(
            kept, np.array(events), climate.names, variants[0], main["shared_period"]
        )
        rng = rng_for(settings.seed, "curve", distribution)
        own = answers(fitted, climate.changes, settings.inference(repeated=True), rng)
        found.append(named(own[own["quantity"].isin(ANSWERS)], "specification", numbers))
        for number in np.array(numbers)[~fitted.fit.converged]:
            choices[number]["problem"] = "The fit failed."
    return _joined(choices, found)


def _variants(
    values: pd.Series, series: pd.DataFrame, climate: Climate, study: ExtremesStudy
) -> Iterator[tuple[ExtremesStudy, pd.DataFrame, dict[str, Any]]]:
    has_peaks = step_of(values.index) == "day" and study.index.is_extreme
    distributions = [study.distribution, "gev", "gaussian", *["gpd"] * has_peaks]
    has_event_year = climate.year in series.dropna(subset="value")["year"].to_numpy()
    in_fit = [study.event.in_fit, not study.event.in_fit][: 1 + has_event_year]
    for index in _indices(values, series, climate.year, study.index):
        rows = series_of(values, study.model_copy(update={"index": index}), peaks=has_peaks)
        for distribution, since, is_in in product(
            dict.fromkeys(distributions), _starts(series), in_fit
        ):
            event = study.event.model_copy(update={"in_fit": is_in})
            changed = {"index": index, "distribution": distribution, "event": event}
            choice = [index.days, index.season_name, distribution, since, "in" if is_in else "out"]
            variant = study.model_copy(update=changed)
            yield variant, rows[rows["year"] >= since], dict(zip(CHOICES, choice, strict=True))


def _indices(values: pd.Series, series: pd.DataFrame, year: int, index: Index) -> list[Index]:
    """Half and twice the duration; and a month more on each side, or two around the event's."""
    step, days, months = step_of(values.index), index.days, index.months
    if step == "year":
        return [index]
    durations = [days, *([3, 5] if days == 1 else [(days + 1) // 2, 2 * days])]
    seasons = [months]
    if len(months) <= 10:
        # A season is named for the year in which it ends, so it may not grow past December.
        seasons.append(season(months[0] - 1, len(months) + 1 + (months[-1] < 12)))
    elif index.is_extreme:
        dates = series.loc[(series["rank"] == 0) & series["date"].notna()].set_index("year")["date"]
        middle = months.index(dates[year].month if year in dates else dates.dt.month.mode()[0])
        around = months[max(middle - 2, 0) : middle + 3]
        seasons += [around] if around[-1] <= months[-1] else []
    return [
        index.model_copy(update={"days": length, "months": part})
        for length, part in product(
            durations if step == "day" and index.is_extreme else [1], seasons
        )
        if length == days or length <= 28 * len(part)
    ]


def _starts(series: pd.DataFrame) -> list[int]:
    """The whole record, and its last two thirds."""
    years = series.loc[series["complete"], "year"].unique()
    later = years[len(years) // 3 :]
    return [int(series["year"].min()), *([int(later[0])] if len(later) >= SHORTEST_RECORD else [])]


def _counted(
    readings: pd.DataFrame, series: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> pd.DataFrame:
    """Only the record's length is open: the threshold fixes the rest."""
    choices, found, name = [], [], series["dataset"].iloc[0]
    for number, since in enumerate(_starts(series)):
        counter = counter_of(name, readings, series[series["year"] >= since], climate, settings)
        rng = rng_for(settings.seed, "observed")
        own = counter.answers(climate.worlds, settings.confidence, settings.samples, rng)
        found.append(own[own["quantity"].isin(COUNTED)].assign(specification=number))
        choice = [1, settings.study.index.season_name, "counted", since, "in"]
        choices.append(dict(zip(CHOICES, choice, strict=True)))
    return _joined(choices, found)


def _joined(choices: list[dict[str, Any]], found: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.DataFrame(choices, columns=[*CHOICES, "problem"]).astype({"problem": "str"})
    return table.rename_axis("specification").reset_index().merge(pd.concat(found), how="left")
