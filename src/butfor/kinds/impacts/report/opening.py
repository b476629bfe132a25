"""The finding for each world, in plain words that fit any hazard and any ratio."""

import math
from dataclasses import dataclass

import pandas as pd

from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import HUMIDITY, comparisons, world_titles
from butfor.kinds.impacts.report.selections import RATIO, scenario_headlines, where
from butfor.report.numbers import level, number, percent, points, ratio, share, span


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    interval: str


@dataclass(frozen=True)
class Answer:
    conclusion: str
    sentence: str
    details: list[str]
    tiles: list[Tile]


@dataclass(frozen=True)
class Card:
    sides: str
    setting: str
    verdict: str
    reasons: list[str]
    not_assessed: list[str]
    answer: Answer | None
    """None for an unsupported world, so that no template can show its numbers."""


def cards(findings: Findings) -> list[Card]:
    return [
        _card(findings, world, sides)
        for world, sides in comparisons(findings, flagged=False).items()
    ]


def _card(findings: Findings, world: str, sides: str) -> Card:
    verdict = findings.verdicts.of(world)
    skipped = where(findings.verdicts.checks, subject=HEADLINE, world=world, status="not assessed")
    return Card(
        sides=sides,
        setting=_setting(findings, world),
        verdict=verdict,
        reasons=findings.verdicts.reasons(world),
        not_assessed=[title.lower() for title in skipped["title"]],
        answer=None if verdict == "unsupported" else _answer(findings, world),
    )


def _setting(findings: Findings, world: str) -> str:
    """How the world differs from the observed one."""
    name, change = _the(findings, world), findings.worlds.scenarios.loc[world]
    side = "warmer" if change["is_warmer"] else "cooler"
    if math.isnan(change["mean_warming"]):
        return f"The rows of {name} were supplied with the study, which declares it {side}."
    source = ", as supplied," if change["humidity"] == "supplied" else ""
    if change["mean_warming"] == 0:
        return f"On average, {name}{source} is as warm as the observed one."
    size = number(abs(change["mean_warming"]), ".2f")
    return f"On average, {name}{source} is {size} K {side} than the observed one."


def _answer(findings: Findings, world: str) -> Answer:
    headline, interval = findings.headline.loc[world], level(findings.settings.confidence)
    estimate, lower, upper = headline[RATIO]
    warmer, cooler = _the(findings, headline["warmer"]), _the(findings, headline["cooler"])
    limits = f"{interval} interval: {span(ratio(lower), ratio(upper))}"
    if math.isfinite(estimate):
        sentence = f"The event is {ratio(estimate)} times as likely in {warmer} as in {cooler}"
    else:
        sentence = f"The ratio of the risk in {warmer} to that in {cooler} is {ratio(estimate)}"
    physical = where(findings.claims.physical_range, world=world).iloc[0]
    is_fragile = not lower <= 1 <= upper and physical["lower"] <= 1 <= physical["upper"]
    caveat = " Under some other physical assumptions, not even the direction is established."
    return Answer(
        conclusion=conclusion(lower, upper),
        sentence=f"{sentence} ({limits}).{caveat if is_fragile else ''}",
        details=[_risks(headline, world), _fraction(headline)],
        tiles=_tiles(findings, world, physical),
    )


def conclusion(lower: float, upper: float) -> str:
    """It rests on the interval, never on the estimate alone."""
    if lower > 1:
        return "The risk is higher in the warmer world."
    if upper < 1:
        return "The risk is lower in the warmer world."
    if lower == upper:
        return "The models find no difference between the two worlds."
    return "The data do not show whether the risk is higher or lower in the warmer world."


def _risks(headline: pd.Series, world: str) -> str:
    risks = [share(headline["observed_risk"]), share(headline["counterfactual_risk"])]
    warmer, cooler = reversed(risks) if headline["warmer"] == world else risks
    limits = span(points(headline["ate_lower"]), points(headline["ate_upper"]))
    return (
        f"The risk per row is {warmer} against {cooler}, a difference of "
        f"{points(headline['ate'])} percentage points ({limits})."
    )


def _fraction(headline: pd.Series) -> str:
    far, lower, upper = (percent(headline[f"far{end}"], 0) for end in ("", "_lower", "_upper"))
    stated = f"The fraction of attributable risk (FAR) is {far} ({span(lower, upper)})"
    if headline["far"] < 0:
        return f"{stated}; below zero it cannot be read as a share."
    return f"{stated}: the share of the warmer world's risk that the cooler world lacks."


def _tiles(findings: Findings, world: str, physical: pd.Series) -> list[Tile]:
    """The humidity assumptions side by side, then the range over all assumptions."""
    if physical["scenarios"] == 1:
        return []
    tiles = []
    for row in where(scenario_headlines(findings), world=world, warming="central").itertuples():
        label = HUMIDITY.get(row.humidity, "Central warming")
        limits = span(ratio(row.risk_ratio_lower), ratio(row.risk_ratio_upper))
        marked = f"{label} (headline)" if row.scenario == world else label
        tiles.append(Tile(marked, ratio(row.risk_ratio), f"interval {limits}"))
    whole = Tile(
        f"All {physical['scenarios']} physical assumptions",
        span(ratio(physical["smallest"]), ratio(physical["largest"])),
        f"intervals {span(ratio(physical['lower']), ratio(physical['upper']))}",
    )
    return [*tiles, whole]


def _the(findings: Findings, world: str) -> str:
    return f"the {world_titles(findings)[world].removesuffix(' world')} world"


def held_fixed(findings: Findings) -> dict[tuple[str, ...], list[str]]:
    """The titles of the worlds that leave each set of predictors as observed."""
    titles, worlds = world_titles(findings), dict[tuple[str, ...], list[str]]()
    for world in findings.settings.study.worlds:
        worlds.setdefault(tuple(findings.held_fixed(world)), []).append(titles[world])
    return worlds
