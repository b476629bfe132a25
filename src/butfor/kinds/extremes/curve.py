"""The specification curve: the answer under every combination of the choices that were open."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from butfor.answers.table import Answers
from butfor.errors import ButforError
from butfor.kinds.extremes.answers import ANSWERS, INTERVAL, Draws, Observed, quantities, summarised
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.counting import counter_of
from butfor.kinds.extremes.estimates import OBSERVATIONS, in_standard_units
from butfor.kinds.extremes.index import Index, season, step_of
from butfor.kinds.extremes.observed import event_of, fit_series
from butfor.kinds.extremes.physics import by_world, in_force
from butfor.kinds.extremes.series import series_of
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.seeds import rng_for

CHOICES = ["days", "season", "distribution", "since", "event_year"]
SHORTEST_RECORD = 30


def specification_curve(
    readings: pd.DataFrame,
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    priors: pd.DataFrame,
    estimates: Answers,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """Answers by `specification`, of which 0 is the study's. One that has none has a `problem`."""
    study, main, known = settings.study, observed.fits.iloc[0], by_world(priors)
    series = series[series["dataset"] == main["dataset"]]
    values = readings[readings["dataset"] == main["dataset"]].set_index("date")["value"]
    choices, found = [], _of_the_study(estimates, study)
    changes, rng = climate.compared(), rng_for(settings.seed, "curve")

    def draws_of(variant: ExtremesStudy, rows: pd.DataFrame) -> Draws | None:
        if study.counts_days:
            return counter_of(main["dataset"], readings, rows, climate, settings)
        # A stated value is of the study's own index. Another is given the same rarity.
        is_known = variant.index == study.index or study.event.value is None
        event = event_of(rows, variant) if is_known else np.nan
        fitted = fit_series(rows, climate, variant, event, main["shared_period"])
        return next(fitted.each(settings.draws(repeated=True), rng))

    for number, (variant, rows, choice) in enumerate(_variants(values, series, climate, study)):
        choices.append(choice)
        try:
            if number and (draws := draws_of(variant, rows)):
                own = quantities(draws, [])
                for change in changes:
                    own |= in_force(draws, [change], known.get(change.world), rng)
                told = [key for key in own if key[0] in ANSWERS]
                found += [(number, *k, *summarised(own[k], settings.confidence)) for k in told]
        except ButforError as error:
            choice["problem"] = str(error)
    table = pd.DataFrame(choices, columns=[*CHOICES, "problem"]).astype({"problem": "str"})
    answers = pd.DataFrame(found, columns=["specification", "quantity", "world", *INTERVAL])
    return table.rename_axis("specification").reset_index().merge(answers, how="left")


def _of_the_study(estimates: Answers, study: ExtremesStudy) -> list[tuple[Any, ...]]:
    """The reported answers themselves. WWA's synthesis is not varied, so there, the record's."""
    basis = OBSERVATIONS if study.is_synthesised else None
    return [
        (0, each.quantity, each.world, *in_standard_units(each, study))
        for each in estimates
        if each.quantity in ANSWERS and each is estimates.get(each.quantity, each.world, "", basis)
    ]


def _variants(
    values: pd.Series, series: pd.DataFrame, climate: Climate, study: ExtremesStudy
) -> Iterator[tuple[ExtremesStudy, pd.DataFrame, dict[str, Any]]]:
    starts = _starts(series)
    if study.counts_days:  # the threshold fixes all but the record's length
        for since in starts:
            choice = [1, study.index.season_name, "counted", since, "in"]
            yield study, series[series["year"] >= since], dict(zip(CHOICES, choice, strict=True))
        return
    has_peaks = step_of(values.index) == "day" and study.index.is_extreme
    distributions = [study.distribution, "gev", "gaussian", *(["gpd"] if has_peaks else [])]
    has_event_year = climate.year in series.dropna(subset="value")["year"].to_numpy()
    in_fit = [study.event.in_fit, not study.event.in_fit][: 1 + has_event_year]
    for index in _indices(values, series, climate.year, study.index):
        rows = series_of(values, study.model_copy(update={"index": index}), peaks=has_peaks)
        if index.months != study.index.months and not rows["complete"].any():
            continue  # the table holds only the study's season
        for distribution, since, is_in in product(dict.fromkeys(distributions), starts, in_fit):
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
    durations, seasons = durations if step == "day" and index.is_extreme else [1], [months]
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
        for length, part in product(durations, seasons)
        if length == days or length <= 28 * len(part)
    ]


def _starts(series: pd.DataFrame) -> list[int]:
    """The whole record, and its last two thirds."""
    years = series.loc[series["complete"], "year"].unique()
    later = years[len(years) // 3 :]
    return [int(series["year"].min()), *([int(later[0])] if len(later) >= SHORTEST_RECORD else [])]
