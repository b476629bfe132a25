"""The finding for each world, in plain words that fit any hazard and any ratio."""

import math
from dataclasses import dataclass

import pandas as pd

from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import HUMIDITY, comparisons, noun, world_titles
from butfor.kinds.impacts.report.selections import (
    ATTRIBUTABLE,
    RATIO,
    SAMPLING,
    scenario_headlines,
    warming_source,
    where,
)
from butfor.report.numbers import level, points, ratio, readable, readable_percent, share, span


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
    notes: list[str]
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
        notes=notes(findings, world),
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
    size = readable(abs(change["mean_warming"]), 2)
    return f"On average, {name}{source} is {size} K {side} than the observed one."


def notes(findings: Findings, name: str) -> list[str]:
    """What the study leaves unsaid or settles by decree, and the interval therefore lacks."""
    world, scenarios = findings.settings.study.worlds[name], findings.worlds.scenarios
    if world.is_supplied:
        return ["The interval takes the supplied rows as certain."]
    applies = {
        "The study gives no source for this warming.": not warming_source(findings, name),
        "The study gives no range for this warming, so the interval takes it as certain.": (
            where(scenarios, world=name)["warming"].nunique() == 1
        ),
        "The study switches off the weather of the surrounding days.": (
            not findings.settings.study.surrounding_days
        ),
        "The study pins the humidity assumption, so the interval takes it as certain.": (
            scenarios.loc[name, "humidity"] not in ("central", "none")
        ),
    }
    return [note for note, holds in applies.items() if holds]


def _answer(findings: Findings, world: str) -> Answer:
    headline, interval = findings.headline.loc[world], level(findings.settings.confidence)
    estimate, lower, upper = headline[RATIO]
    warmer, cooler = _the(findings, headline["warmer"]), _the(findings, headline["cooler"])
    limits = f"{interval} interval: {span(ratio(lower), ratio(upper))}"
    has_outcome = bool(findings.settings.study.outcome)
    if has_outcome:
        sentence = (
            f"The total of {noun(findings)} is {ratio(estimate)} times as large in {warmer} as in "
            f"{cooler}"
        )
    elif math.isfinite(estimate):
        sentence = f"The event is {ratio(estimate)} times as likely in {warmer} as in {cooler}"
    else:
        sentence = f"The ratio of the risk in {warmer} to that in {cooler} is {ratio(estimate)}"
    physical = where(findings.claims.physical_range, world=world).iloc[0]
    is_fragile = not lower <= 1 <= upper and physical["lower"] <= 1 <= physical["upper"]
    caveat = " Under some other physical assumptions, not even the direction is established."
    total, fraction = _total(findings, world), _fraction(headline)
    return Answer(
        conclusion=conclusion(lower, upper, "total" if has_outcome else "risk"),
        sentence=f"{sentence} ({limits}).{caveat if is_fragile else ''}",
        details=[total, fraction] if has_outcome else [_risks(headline, world), fraction, total],
        tiles=_tiles(findings, world),
    )


def conclusion(lower: float, upper: float, of: str = "risk") -> str:
    """It rests on the interval, never on the estimate alone."""
    if lower > 1:
        return f"The {of} is higher in the warmer world."
    if upper < 1:
        return f"The {of} is lower in the warmer world."
    if lower == upper:
        return "The models find no difference between the two worlds."
    return f"The data do not show whether the {of} is higher or lower in the warmer world."


def _total(findings: Findings, world: str) -> str:
    headline, what = findings.headline.loc[world], noun(findings)
    estimate, lower, upper = map(readable, headline[ATTRIBUTABLE])
    observed = f"the {readable(findings.observations.cases['event'].sum())} {what} observed"
    if headline["warmer"] == world:
        return f"That world would add {estimate} ({span(lower, upper)}) to {observed}."
    net = ", net of any that warming prevented" if headline["attributable_lower"] < 0 else ""
    return f"Of {observed}, {estimate} ({span(lower, upper)}) are attributable{net}."


def _risks(headline: pd.Series, world: str) -> str:
    risks = [share(headline["observed_risk"]), share(headline["counterfactual_risk"])]
    warmer, cooler = reversed(risks) if headline["warmer"] == world else risks
    limits = span(points(headline["ate_lower"]), points(headline["ate_upper"]))
    return (
        f"The risk per row is {warmer} against {cooler}, a difference of "
        f"{points(headline['ate'])} percentage points ({limits})."
    )


def _fraction(headline: pd.Series) -> str:
    far, lower, upper = (
        readable_percent(headline[f"far{end}"]) for end in ("", "_lower", "_upper")
    )
    stated = f"The fraction of attributable risk (FAR) is {far} ({span(lower, upper)})"
    if headline["far"] < 0:
        return f"{stated}; below zero it cannot be read as a share."
    return f"{stated}: the share of the warmer world's risk that the cooler world lacks."


def _tiles(findings: Findings, world: str) -> list[Tile]:
    """What the answer would be, were one doubt settled."""

    def tile(label: str, ratios: pd.Series) -> Tile:
        estimate, lower, upper = map(ratio, ratios)
        return Tile(label, estimate, span(lower, upper))

    tiles, headline = [], findings.headline.loc[world]
    if list(headline[SAMPLING]) != list(headline[RATIO]):
        tiles.append(tile("Sampling error alone", headline[SAMPLING]))
    central = where(scenario_headlines(findings), world=world, warming="central")
    for _, row in central[central["scenario"] != world].iterrows():
        tiles.append(tile(HUMIDITY[row["humidity"]], row[RATIO]))
    are_used = findings.surroundings.are_used
    other_way = where(findings.answer.both_ways, world=world, surrounding_days=not are_used)
    for _, row in other_way.iterrows():
        tiles.append(tile(f"{'Without' if are_used else 'With'} surrounding days", row[RATIO]))
    return tiles


def _the(findings: Findings, world: str) -> str:
    title = world_titles(findings)[world].removesuffix(" world")
    return f"the {title}" if title.startswith("world ") else f"the {title} world"


def held_fixed(findings: Findings) -> dict[tuple[str, ...], list[str]]:
    """The titles of the worlds that leave each set of predictors as observed."""
    titles, worlds = world_titles(findings), dict[tuple[str, ...], list[str]]()
    for world in findings.settings.study.worlds:
        worlds.setdefault(tuple(findings.held_fixed(world)), []).append(titles[world])
    return worlds
