"""report.html: one file, with its figures inside."""

from collections.abc import Iterator
from typing import Any

from butfor.answers.interval import Interval
from butfor.climate.builtin import HUMAN_CITATION, PATTERN_CITATION, SCALING_CITATION
from butfor.climate.emissions import RESPONSE_CITATION
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.physics import SEASONAL
from butfor.kinds.extremes.report import exhibits
from butfor.kinds.extremes.report.wording import Words, likelier
from butfor.messages import listed
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import counted
from butfor.report.opening import FIRE_CITATION, Finding, Opening

PLAIN_REASONS = {
    "length": "The record is short for a rare event or a trend.",
    "crossings": "The threshold is reached in few years.",
    "fit": "The record does not follow the curve that was fitted to it.",
    "break": "The record has a step, as a moved station can cause, that may pass for warming or "
    "hide it.",
    "persistence": "Each year resembles the last, so the interval is too narrow.",
    "spread": "Rare events seem to change by another amount than ordinary years.",
    "failures": "Many of the trials behind the interval gave no answer.",
    "coverage": "In tests on records like this one, the interval proved too narrow.",
    "choices": "The answer depends on how the event was defined or fitted.",
    "reach": "A climate that is compared lies far outside the range that the evidence covers.",
    "agreement": "The record and the climate models disagree.",
    "neighbours": "Stations that are out of step with their neighbours move the answer.",
}
PROTOCOL = (
    "World Weather Attribution's protocol (Philip et al. 2020, doi:10.5194/ascmo-6-177-2020), and "
    "its way to combine observations and models (Otto et al. 2024, doi:10.5194/ascmo-10-159-2024)."
)


def context_of(findings: ExtremesFindings) -> dict[str, Any]:
    return {"words": Words(findings), "exhibits": exhibits}


def opening_of(findings: ExtremesFindings) -> Opening:
    study, words = findings.study, Words(findings)
    warming = [HUMAN_CITATION, RESPONSE_CITATION] if study.emitters else [HUMAN_CITATION]
    if source := findings.source:
        warming.append(PATTERN_CITATION if SEASONAL in source else SCALING_CITATION)
    if own := study.covariate:
        warming.append(f"The trend follows the column {own.column} of {own.table or 'the table'}.")
    if any(world.warming is not None for world in study.worlds.values()):
        warming.append("A local warming is the study's own assumption, and has no source.")
    if study.models:
        files = ", ".join([*study.models.table, *study.models.results])
        warming.append(f"The climate models are those of {files}.")
    return Opening(
        kind="Attribution of extreme weather",
        findings=[_finding(findings, world) for world in study.worlds],
        data=" ".join(_data(findings)),
        limits=[
            "It is about weather of this kind and rarity. It shows neither that this very event "
            "needed warming, nor what harm it did.",
            words.basis(next(iter(study.worlds))),
            "It does not allow for a place or season that was chosen because the event fell there.",
        ],
        citations={
            "Warming": warming,
            "Methods": [PROTOCOL, FIRE_CITATION] if study.fire_weather else [PROTOCOL],
        },
    )


def _finding(findings: ExtremesFindings, world: str) -> Finding:
    words = Words(findings)
    answer, interval = words.sentences(world)
    is_shown = findings.answers.headlines[world].interval.excludes(0)
    return Finding(
        subject=words.title(world),
        question=words.question(world),
        verdict=findings.verdict(world),
        checks=findings.checks_of(world),
        plain=PLAIN_REASONS,
        answer=answer,
        interval=interval,
        brief=words.brief(world),
        claim="The answer" if is_shown else "The interval, not any change, is supported. It",
        picture=(_days if findings.study.counts_days else _years)(findings, world),
    )


def _years(findings: ExtremesFindings, world: str) -> Picture | None:
    """The other world's count follows from the event's rarity and the ratio, so the three agree."""
    words, ratio = Words(findings), findings.answers.interval("risk_ratio", world)
    chance = 1 / findings.answers.interval("return_period").estimate
    is_warmer = findings.climate.changes[world] > 0
    if not (counts := Frequencies.by_ratio(chance, ratio, is_warmer=is_warmer, is_share=True)):
        return None
    title = f"Years at least as extreme, among every {counts.per:,}"
    note = f"The warmer world makes it {likelier(ratio)}. " if counts.differ else ""
    note += "Chances are less certain than the answer above."
    return Picture(counts, title, words.here(world), f"in {words.world(world)}", note)


def _days(findings: ExtremesFindings, world: str) -> Picture | None:
    """The two counts differ by the answer."""
    words, known = Words(findings), findings.answers.interval("days_compared", world).estimate
    sign = 1 if findings.climate.changes[world] > 0 else -1
    extra = findings.answers.interval("extra_days", world)
    estimate, *limits = (known + sign * each for each in extra)
    if not (counts := Frequencies.of(known, Interval(estimate, *sorted(limits)), is_share=False)):
        return None
    title = f"Such days in {counted(counts.per, 'year')}"
    return Picture(counts, title, words.here(world), f"in {words.world(world)}")


def _data(findings: ExtremesFindings) -> Iterator[str]:
    study, main, models = findings.study, findings.main, findings.ensemble.models
    years, gaps = findings.years_of(main["dataset"])["year"], findings.gaps_of(main["dataset"])
    yield f"The record is {counted(main['years'], 'year')} of {main['dataset']},"
    yield f"from {years.min()} to {years.max()}."
    if others := len(findings.observed.fits) - 1:
        yield f"It is pooled with {counted(others, 'other data set')}."
    if places := findings.places["place"].nunique():
        yield f"It is a mean over {counted(places, 'grid cell' if study.is_grid else 'station')}."
    if len(gaps):
        yield f"Left out for gaps: {listed(gaps, most=8)}."
    else:
        yield "No year was left out for gaps."
    if study.where:
        yield "The study chose a part of its table, as the section on the record says."
    if len(models):
        yield f"Of {counted(len(models), 'climate model')}, {models['included'].sum()} were used."
    if source := findings.source:
        yield f"The built-in climate models are for {source}."
    if date := Words(findings).event_date:
        yield f"The event {'ended' if study.index.days > 1 else 'fell'} on {date}."
