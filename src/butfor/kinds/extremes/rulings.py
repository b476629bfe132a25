"""The checks that are a matter of yes or no."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.climate.builtin import LAST_YEAR, human_warming
from butfor.kinds.extremes.answers import pick
from butfor.kinds.extremes.climate import WARMING, Climate
from butfor.kinds.extremes.climate_models import family_of
from butfor.kinds.extremes.estimates import OBSERVATIONS
from butfor.kinds.extremes.fitted import LARGEST
from butfor.kinds.extremes.observed import RAREST, least_squares
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.messages import listed
from butfor.report.numbers import count, counted, number
from butfor.study.checks import Ruling, Status

ORDINARY = 2  # years: an event with a shorter return period is no extreme
# Per K of global warming: K of temperature, or percent of precipitation.
PLAUSIBLE = {"heat": (0, 5), "cold": (0, 7), "precipitation": (-20, 30)}


def of_the_event(
    series: pd.DataFrame, year: int, found: pd.DataFrame, tests: pd.DataFrame, study: ExtremesStudy
) -> Iterator[Ruling]:
    if study.counts_days:
        share = series.loc[series["complete"], "days"].mean() / (30.4 * len(study.index.months))
        yield _first(
            ("event", "The threshold", "caution if over 3 days in 4 reach it"),
            (share > 0.75, "caution", "Nearly every day reaches the threshold. Check its units."),
            (True, "supported", f"{share:.0%} of the season's days reach it."),
        )
        return
    periods = pick(found, "return_period")["estimate"]
    yield _first(
        (
            "bound",
            "The event and the fitted bound",
            f"unsupported beyond it, caution if only it sets it or past {count(RAREST)} years",
        ),
        (
            (periods > LARGEST).any(),
            "unsupported",
            "By the fit, the event cannot happen today, so it cannot be attributed.",
        ),
        (
            tests["is_unforeseen"].any(),
            "caution",
            "A fit without its year rules the event out, so its rarity rests on that one value.",
        ),
        (
            (periods > RAREST).any(),
            "caution",
            "The event lies so far beyond the record that its rarity rests on the tail's form.",
        ),
        (True, "supported", "The event lies within the range that the fit allows today."),
    )
    is_partial = bool(study.event.year) and study.event.value is None
    is_partial &= (series["value"].notna() & ~series["complete"] & (series["year"] == year)).any()
    yield _first(
        (
            "event",
            "The event itself",
            f"caution if partly observed, or commoner than 1 in {ORDINARY} years",
        ),
        (
            is_partial,
            "caution",
            f"The season of {year} has gaps or has not ended, so its extreme may be missing.",
        ),
        (
            periods.min() < ORDINARY,
            "caution",
            "Most years are more extreme than this event. Check its year, season and units.",
        ),
        (True, "supported", "It is more extreme than most years."),
    )


def of_the_covariate(climate: Climate, years: pd.Series) -> Ruling:
    """The worlds are in K of global warming, so the user's covariate must be too."""
    own = climate.covariates[climate.covariates["year"].isin(years)].dropna(subset=WARMING)
    known = human_warming(own["year"].clip(upper=LAST_YEAR))
    slope = least_squares(own[WARMING].to_numpy(), known[:, None])[0]
    moves = f"It moves {number(slope, '.2f')} °C for each °C of human-induced warming."
    return _first(
        ("covariate", "The covariate", "caution outside 0.6 to 1.5"),
        (0.6 <= slope <= 1.5, "supported", moves),
        (True, "caution", f"The covariate may not be global temperature in °C. {moves}"),
    )


def of_the_emitter(change: float, year: int) -> Ruling:
    share = -change / float(human_warming(year))
    size = f"The emissions stand for {number(100 * share, '.3g')}% of the human-induced warming."
    return _first(
        ("emitter", "Size of the emissions", "caution above 100%"),
        (0 < share < 1.005, "supported", size),
        (True, "caution", f"{size} Check their units, and that none is counted twice."),
    )


def of_the_models(basis: str, used: pd.Series, given: int, source: str) -> Ruling:
    """`source` names the built-in models, where they are used."""
    models = used.map(family_of).nunique()
    tally = f"{models} of {counted(given, 'climate model')} speak for this world. " if given else ""
    return _first(
        ("models", "Climate models", "caution below 3"),
        (
            basis == OBSERVATIONS,
            "caution",
            f"{tally}No climate model confirms the cause of what the record shows.",
        ),
        (bool(source and given), "caution", f"{tally}The built-in ones stand in for them."),
        (bool(source), "supported", f"The built-in models give the response of {source}."),
        (models < 3, "caution", f"{tally}That is too few to show how far models differ."),
        (True, "supported", tally.strip()),
    )


def of_the_trend(record: Interval, answer: Interval, event: float, study: ExtremesStudy) -> Ruling:
    """Both are responses. A change that stands out must be one that warming could cause."""
    low, high = PLAUSIBLE[study.hazard]
    units = " °C"
    if study.hazard == "precipitation":
        both = np.array([record, answer])
        record, answer = map(
            Interval._make, 100 * (np.expm1(both) if study.is_relative else both / event)
        )
        units = "%"
    elif study.weather:  # a heat index moves about twice as far as the temperature
        high *= 2
    span = f"{count(low)} to {high}{units} for each °C of global warming"
    return _first(
        ("plausibility", "Size of the trend", f"unsupported outside {span}"),
        (
            record.lower > high
            or record.upper < -high
            or (answer.excludes(0) and not low <= answer.estimate <= high),
            "unsupported",
            f"The trend lies outside the {span} that warming could explain. "
            "A growing town, a changed station or chance must add to it.",
        ),
        (True, "supported", "The study claims no trend beyond what warming could explain."),
    )


def of_the_neighbours(places: pd.DataFrame, trend: Interval) -> Ruling:
    odd = places[places["is_odd"]]
    pull = (odd["record_trend"] - odd["pooled_trend"]).sum() / places["record_trend"].count()
    share = abs(pull) / (trend.upper - trend.lower)
    found = (
        f"At {counted(len(odd), 'station')} the trend is far from the neighbours': "
        f"{listed(odd['place'])}. That moves the mean's trend by {share:.0%} of its interval."
    )
    return _first(
        ("neighbours", "Stations against their neighbours", "caution above 10%"),
        (odd.empty, "supported", "No station's trend is far from its neighbours'."),
        (share > 0.1, "caution", f"{found} Leave them out with `where`."),
        (True, "supported", found),
    )


def _first(check: tuple[str, str, str], *cases: tuple[bool, Status, str]) -> Ruling:
    """The first case that holds, for a check given by its name, title and limits."""
    name, title, limits = check
    status, reason = next(case[1:] for case in cases if case[0])
    return Ruling(name, title, "", limits, status, reason)
