"""What each check measures, and its limits; and then those that are a matter of yes or no."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.climate.builtin import LAST_YEAR, human_warming
from butfor.kinds.extremes.climate import WARMING, Climate
from butfor.kinds.extremes.climate_models import family_of
from butfor.kinds.extremes.estimates import OBSERVATIONS
from butfor.kinds.extremes.fitted import LARGEST
from butfor.kinds.extremes.observed import RAREST, least_squares
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.messages import listed
from butfor.report.numbers import count, counted, number
from butfor.study.checks import Check, Ruling

ORDINARY = 2  # years: an event with a shorter return period is no extreme
TRIFLING_GAP = 0.01  # of a season whose total is the event
# Per K of global warming: K of temperature, or percent of precipitation.
PLAUSIBLE = {"heat": (0, 5), "cold": (0, 7), "precipitation": (-20, 30)}
_P_VALUE = (0.02, 0.001, ".2g")

CHECKS = {
    "length": Check(
        "Length of the record", 40, 30, ".0f",
        "The shortest record has {} complete years.",
        "So few say little about a rare event or a trend.",
    ),
    "crossings": Check(
        "Years that reach the threshold", 10, 5, ".0f",
        "The threshold is reached in {} years.",
        "That is too seldom to count. Give it as `event.value`, which fits a tail.",
    ),
    "fit": Check(
        "Fit of the distribution", *_P_VALUE,
        "Records drawn from the fit lie as far from it as the real one with p = {}.",
        "Look for a faulty value, or try another distribution.",
    ),
    "break": Check(
        "A break in the series", *_P_VALUE,
        "The test for a step that the warming leaves unexplained has p = {}.",
        "A moved station or a slow natural swing can pass for warming, or hide it. List any known "
        "move under `moves`.",
    ),
    "persistence": Check(
        "Independence of the years", *_P_VALUE,
        "The likeness of neighbouring years has p = {}.",
        "Years that resemble each other hold less evidence, so the intervals are too narrow.",
    ),
    "spread": Check(
        "Steadiness of the spread", 0.05, *_P_VALUE[1:],
        "The change of the spread with the warming, beyond what is assumed, has p = {}.",
        "Rare events then change by another amount than ordinary years.",
    ),
    "failures": Check(
        "Failed draws", 0.1, 0.25, ".1%",
        "Of the draws behind the interval, {} gave no answer.",
        "The interval leaves them out, and they are no random sample.",
    ),
    "coverage": Check(
        "Coverage in simulation", 0.06, 0.15, ".1%",
        "In simulated records, the intervals' coverage falls short of their level by at most {}.",
        "They are too narrow for a record like this one.",
    ),
    "choices": Check(
        "Other reasonable choices", 0.25, 0.5, ".0%",
        "Of the specifications, {} give an interval that excludes this study's estimate.",
        "The answer depends on how the event was defined or fitted.",
    ),
    "reach": Check(
        "Reach beyond the record", 0.6, 3, ".2f",
        "The two climates lie outside the evidence's range of warming by {} times that range.",
        "The trend is carried far past what was observed or modelled.",
    ),
    "agreement": Check(
        "Agreement of observations and models", 2, 3, ".1f",
        "Their changes of intensity differ by {} standard errors.",
        "One of them misses something.",
    ),
}  # fmt: skip
# One place may well differ from its region, and the answer allows for that.
AGREEMENT_WITH_REGION = replace(CHECKS["agreement"], unsupported=math.inf)


def of_the_threshold(series: pd.DataFrame, study: ExtremesStudy) -> Ruling:
    rule = partial(Ruling, "event", "The threshold", "", "caution if over 3 days in 4 reach it")
    share = series.loc[series["complete"], "days"].mean() / study.index.length
    if share > 0.75:
        return rule("caution", "Nearly every day reaches the threshold. Check its units.")
    return rule("supported", f"{share:.0%} of the season's days reach it.")


def of_the_bound(periods: pd.Series, tests: pd.DataFrame) -> Ruling:
    limits = f"unsupported beyond it, caution if only it sets it or past {count(RAREST)} years"
    rule = partial(Ruling, "bound", "The event and the fitted bound", "", limits)
    if (periods > LARGEST).any():
        return rule("unsupported", "By the fit, the event cannot happen even today.")
    if tests["is_unforeseen"].any():
        said = "A fit without its year rules the event out, so its rarity rests on that one value."
        return rule("caution", said)
    if (periods > RAREST).any():
        said = "The event lies so far beyond the record that its rarity rests on the tail's form."
        return rule("caution", said)
    return rule("supported", "The event lies within the range that the fit allows today.")


def of_the_event(series: pd.DataFrame, periods: pd.Series, study: ExtremesStudy) -> Ruling:
    limits = f"caution if partly observed, or commoner than 1 in {ORDINARY} years"
    rule = partial(Ruling, "event", "The event itself", "", limits)
    own = series[(series["year"] == study.event.year) & study.event.is_its_years]
    own, season = own.dropna(subset="value"), f"The season of {study.event.year} has gaps"
    if not own["complete"].all():
        return rule("caution", f"{season} or has not ended, so its extreme may be missing.")
    if study.accumulates and study.index.take == "sum" and (own["missed"] > TRIFLING_GAP).any():
        return rule("caution", f"{season}, so more rain may have fallen than was measured.")
    if periods.min() < ORDINARY:
        said = "Most years are more extreme than this event. Check its year, season and units."
        return rule("caution", said)
    return rule("supported", "It is more extreme than most years.")


def of_the_covariate(climate: Climate, years: pd.Series) -> Ruling:
    """The worlds are in K of global warming, so the user's covariate must be too."""
    rule = partial(Ruling, "covariate", "The covariate", "", "caution outside 0.6 to 1.5")
    own = climate.covariates[climate.covariates["year"].isin(years)].dropna(subset=WARMING)
    known = human_warming(own["year"].clip(upper=LAST_YEAR))
    slope = least_squares(own[WARMING].to_numpy(), known[:, None])[0]
    moves = f"It moves {number(slope, '.2f')} °C for each °C of human-induced warming."
    if 0.6 <= slope <= 1.5:
        return rule("supported", moves)
    return rule("caution", f"The covariate may not be global temperature in °C. {moves}")


def of_the_emitter(change: float, year: int) -> Ruling:
    rule = partial(Ruling, "emitter", "Size of the emissions", "", "caution above 100%")
    share = -change / float(human_warming(year))
    size = f"The emissions stand for {number(100 * share, '.3g')}% of the human-induced warming."
    if 0 < share < 1.005:
        return rule("supported", size)
    return rule("caution", f"{size} Check their units, and that none is counted twice.")


def of_the_models(basis: str, used: pd.Series, given: pd.DataFrame, source: str) -> Ruling:
    """`source` names the built-in models, where they are used."""
    rule = partial(Ruling, "models", "Climate models", "", "caution below 3, or for a bad one")
    models, listing = used.map(family_of).nunique(), counted(len(given), "climate model")
    tally = f"{models} of {listing} speak for this world. " if len(given) else ""
    bad = given.query("included and grade == 'bad' and covariate != 'published'")["model"]
    if basis == OBSERVATIONS:
        return rule("caution", f"{tally}No climate model confirms the cause of the record's trend.")
    if source and len(given):
        return rule("caution", f"{tally}The built-in ones stand in for them.")
    if source:
        return rule("supported", f"The built-in models give the response of {source}.")
    if len(bad):
        return rule("caution", f"{tally}The study includes {listed(bad)} despite a bad grade.")
    if models < 3:
        return rule("caution", f"{tally}That is too few to show how far models differ.")
    return rule("supported", tally.strip())


def of_the_second(*, has_models: bool) -> Ruling:
    rule = partial(Ruling, "together", "Models of the second index", "", "caution without any")
    if has_models:
        return rule("supported", "The built-in models give its response.")
    return rule("caution", "No climate model confirms the cause of the second index's trend.")


def of_the_trend(record: Interval, answer: Interval, event: float, study: ExtremesStudy) -> Ruling:
    """Both are responses. A change that stands out must be one that warming could cause."""
    (low, high), units = PLAUSIBLE[study.hazard], " °C"
    if study.hazard == "precipitation":
        both = np.array([record, answer])
        percents = 100 * (np.expm1(both) if study.is_relative else both / event)
        (record, answer), units = map(Interval._make, percents), "%"
    elif study.weather:  # a heat index moves about twice as far as the temperature
        high *= 2
    span = f"{count(low)} to {high}{units} for each °C of global warming"
    rule = partial(Ruling, "plausibility", "Size of the trend", "", f"unsupported outside {span}")
    is_claimed = answer.excludes(0) and not low <= answer.estimate <= high
    if is_claimed or record.lower > high or record.upper < -high:
        cause = "A growing town, a changed station or chance must add to it."
        said = f"The trend lies outside the {span} that warming could explain. {cause}"
        return rule("unsupported", said)
    return rule("supported", "The study claims no trend beyond what warming could explain.")


def of_the_neighbours(places: pd.DataFrame, trend: Interval) -> Ruling:
    title = "Stations against their neighbours"
    rule = partial(Ruling, "neighbours", title, "", "caution above 10%")
    if (odd := places[places["is_odd"]]).empty:
        return rule("supported", "No station's trend is far from its neighbours'.")
    pull = (odd["record_trend"] - odd["pooled_trend"]).sum() / places["record_trend"].count()
    share = abs(pull) / (trend.upper - trend.lower)
    found = (
        f"At {counted(len(odd), 'station')} the trend is far from the neighbours': "
        f"{listed(odd['place'])}. That moves the mean's trend by {share:.0%} of its interval."
    )
    if share > 0.1:
        return rule("caution", f"{found} Leave them out with `where`.")
    return rule("supported", found)
