"""The checks, and the verdict that they give each answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.answers.table import Answer, Answers
from butfor.arrays import Floats
from butfor.climate.linked import Link
from butfor.frames import stacked_by
from butfor.kinds.deaths.attribution import Accounts
from butfor.kinds.deaths.burden import SIDES
from butfor.kinds.deaths.curves import Response
from butfor.kinds.deaths.parts import Part, Parts
from butfor.kinds.deaths.self_test import scores_of
from butfor.kinds.deaths.settings import DeathsSettings
from butfor.kinds.deaths.toll import Toll, toll_of
from butfor.kinds.deaths.warmings import Warmings
from butfor.study.checks import Check, Measure, Ruling, assess, worst

FEWEST_REPLICATES = 20
CHECKS = {
    "own_records": Check(
        "Curves from elsewhere", 0.2, np.inf, ".0%",
        "{} of the deaths are in places whose curve was not learnt from their own records.",
        "People there may bear the weather differently.",
    ),
    "coverage": Check(
        "The self-test", 0.85, 0.6, ".0%",
        "On made-up deaths, the interval held the truth in {} of the trials.",
        "It should in 95%, so it may be too narrow here.",
    ),
    "missed": Check(
        "What the model misses", 0.25, 1.0, ".0%",
        "In unseen years, a pattern that the model misses is at least {} as large as its own.",
        "The deaths depend on more than the day's temperature.",
    ),
    "extrapolation": Check(
        "Beyond the record", 0.05, 0.25, ".0%",
        "{} of the effect comes of continuing the curve beyond the recorded temperatures.",
        "No record shows what happens there.",
    ),
    "complete": Check(
        "Gaps in the episode", 0.95, 0.5, ".0%",
        "The table has {} of the episode's days or weeks.",
        "The rest are not counted.",
    ),
    "unexplained": Check(
        "The episode's own deaths", 0.5, np.inf, ".0%",
        "Beyond chance, they depart from the model's by {} of the effect that it finds.",
        "The episode was unlike the rest of the record, and the estimate may be far off.",
    ),
    "lags": Check(
        "Delayed deaths", 7, -np.inf, ".0f",
        "The model follows deaths for {} days.",
        "Later deaths are missed, and those that were only brought forward count in full.",
    ),
    "cold_lags": Check(
        "Delayed deaths from cold", 14, -np.inf, ".0f",
        "The model follows deaths for {} days.",
        "Cold kills over weeks, so much of its effect is missed.",
    ),
    "adaptation": Check(
        "A changing curve", 2.5, np.inf, ".1f",
        "The early and the late years differ by {} standard errors.",
        "The curve may not hold for years that it was not learnt from.",
    ),
}  # fmt: skip
_UNTESTED = Ruling(
    "tested", "Trials of the self-test", "", f"caution below {FEWEST_REPLICATES}", "caution",
    "The run did not test its method enough on cases whose answer is known.",
)  # fmt: skip
_OTHER_SIDE = Ruling(
    "other_side", "The other end of the year", "", "", "unsupported",
    "Hot and cold days warm by different amounts, and the study of the weather is of one alone.",
)  # fmt: skip


@dataclass(frozen=True)
class Diagnostics:
    curves: Annotated[pd.DataFrame, "place temperature relative_risk lower upper"]
    lags: Annotated[pd.DataFrame, "side lag relative_risk lower upper"]
    years: Annotated[pd.DataFrame, "year strength error"]
    adaptation: Annotated[pd.DataFrame, "period estimate lower upper"]
    missed: Annotated[pd.DataFrame, "suspect learner missed missed_lower"]
    specifications: Annotated[pd.DataFrame, "title percentiles lags time_df"]
    borrowers: Annotated[pd.DataFrame, "group place lacks"]
    """The places and groups without a curve of their own, and what each `lacks`."""


def checks_of(
    response: Response,
    warmings: Warmings,
    asked: Parts,
    diagnostics: Diagnostics,
    replicates: pd.DataFrame,
    links: Mapping[str, Link | None],
) -> pd.DataFrame:
    """By `world`, `episode` and `side`. The observed world is the one with no name."""
    study, judged = asked.study, {}
    common = _of_the_model(response, diagnostics, is_published=bool(study.curves))
    is_tested = study.curves or (replicates["figure"] == "total").sum() >= FEWEST_REPLICATES
    for episode in ["", *study.episodes]:
        of_episode = _of_an_episode(response, asked, episode, diagnostics.adaptation)
        for world in ["", *study.worlds]:
            shift = warmings[world].central if world else np.zeros(len(asked.found.cases))
            for side in SIDES:
                figure = _like(episode, world, side) if side == study.side else side
                measures = common | of_episode | {"coverage": _coverage(replicates, figure)}
                measures["extrapolation"] = _extrapolation(response, asked, episode, side, shift)
                if side == "cold" and "lags" in measures:
                    measures["cold_lags"] = measures.pop("lags")
                rulings = [] if is_tested else [_UNTESTED]
                if link := links.get(world):
                    rulings.append(link.ruling())
                    if side != study.side and _has_days(response, asked, episode, side, shift):
                        rulings.append(_OTHER_SIDE)
                judged[world, episode, side] = assess(measures, CHECKS, rulings)
    return stacked_by(judged, "world", "episode", "side")


def _like(episode: str, world: str, side: str) -> str:
    """The self-test's figure that is most like this one."""
    if episode:
        return "spell"
    return side if world else "total"


def checks_for(checks: pd.DataFrame, world: str, episode: str, side: str) -> pd.DataFrame:
    """Heat and cold together get the worse result of each check."""
    own = checks[(checks["world"] == world) & (checks["episode"] == episode)]
    if side:
        return own[own["side"] == side]
    is_worst = own["status"] == own.groupby("check")["status"].transform(worst)
    return own.loc[is_worst.groupby(own["check"], sort=False).idxmax()]


def judge_deaths(
    answers: Answers, accounts: Accounts, checks: pd.DataFrame, settings: DeathsSettings
) -> Answers:
    """A group or an emitter shares the verdict of its world, episode and side."""
    verdicts = checks.groupby(["world", "episode", "side"])["status"].agg(worst).to_dict()
    parts, lead = accounts.parts, settings.study.side
    where = dict(zip(parts.index, parts[["episode", "side"]].to_numpy(), strict=True))

    def verdict(answer: Answer) -> str:
        episode, side = where[answer.part]
        if not answer.world:  # a total, or a landmark of the curve
            side = answer.quantity.removesuffix("_total") if "_total" in answer.quantity else lead
        return worst(verdicts[answer.world, episode, each] for each in ([side] if side else SIDES))

    return Answers(replace(each, verdict=verdict(each)) for each in answers)


def _of_the_model(
    response: Response, found: Diagnostics, *, is_published: bool
) -> dict[str, Measure]:
    if is_published:
        return {"own_records": 1.0}
    deaths = pd.Series({each.place: np.nansum(each.deaths) for each in response.places})
    lent = found.borrowers.loc[found.borrowers["group"] == "", "place"]
    return {
        "own_records": deaths[lent].sum() / deaths.sum(),
        "missed": found.missed["missed_lower"].max(),
        "lags": next(iter(response.curves)).lags * response.places[0].step,
    }


def _of_an_episode(
    response: Response, asked: Parts, episode: str, adaptation: pd.DataFrame
) -> dict[str, Measure]:
    """Its days are counted in the months that the table covers, which may be summers alone."""
    measures, places = dict[str, Measure](), response.places
    counted = [asked.weights([Part(episode)], None, s)[0] * ~np.isnan(s.deaths) for s in places]
    if episode:
        span = asked.study.episodes[episode]
        days = np.arange(np.datetime64(span.first), np.datetime64(span.last) + 1)
        months = days.astype("datetime64[M]").astype(int) % 12 + 1
        wanted = np.isin(months, asked.found.cases["month"].unique()).sum() // places[0].step
        measures["complete"] = min(1, sum(map(np.sum, counted)) / len(places) / max(wanted, 1))
    if episode and response.expected:
        measures["unexplained"] = _unexplained(toll_of(response, counted))
    if len(adaptation) and any(own @ ~s.is_fitted for own, s in zip(counted, places, strict=True)):
        measures["adaptation"] = np.ptp(adaptation["estimate"]) / np.hypot(*adaptation["error"])
    return measures


def _unexplained(toll: Toll | None) -> Measure:
    if not toll:
        return "The episode lies outside the years that were fitted."
    return max(0, abs(toll.residual) - 3 * toll.error) / max(toll.by_curve, 1)


def _has_days(response: Response, asked: Parts, episode: str, side: str, shift: Floats) -> bool:
    """Whether any of the episode's days lies on this side of the minimum, in either world."""
    for series, curve in zip(response.places, response.own, strict=True):
        rows = (asked.weights([Part(episode)], None, series)[0] > 0) & ~np.isnan(series.deaths)
        x = series.temperature[rows] + np.outer([0, 1], shift[series.cases[rows]])
        if curve.is_on(x.ravel(), side).any():
            return True
    return False


def _coverage(replicates: pd.DataFrame, figure: str) -> Measure:
    own = replicates[replicates["figure"] == figure]
    if len(own) < FEWEST_REPLICATES:
        return f"It needs {FEWEST_REPLICATES} trials, and this run has {len(own)}."
    return float(scores_of(own, ["figure"])["coverage"].item())


def _extrapolation(
    response: Response, asked: Parts, episode: str, side: str, shift: Floats
) -> float:
    """The share of log RR that a curve which stayed level beyond its ends would not have."""
    beyond, whole = np.zeros(2), np.zeros(2)
    for series, curve in zip(response.places, response.own, strict=True):
        deaths = asked.weights([Part(episode)], None, series)[0] * np.nan_to_num(series.deaths)
        x = series.temperature[deaths > 0] + np.outer([0, 1], shift[series.cases[deaths > 0]])
        free, level = (
            curve.log_risk(each.ravel(), side).reshape(2, -1) for each in (x, x.clip(*curve.known))
        )
        beyond += np.abs(free - level) @ deaths[deaths > 0]
        whole += np.maximum(np.abs(free), np.abs(free - level)) @ deaths[deaths > 0]
    return float((beyond / whole.clip(1e-12)).max())
