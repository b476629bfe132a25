"""report.html: one file, with its figures inside."""

import math

from butfor.answers.interval import Interval
from butfor.climate.builtin import HUMAN_CITATION
from butfor.climate.emissions import RESPONSE_CITATION
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report import exhibits
from butfor.kinds.extremes.report.wording import Words
from butfor.messages import listed
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import counted, times
from butfor.report.opening import FIRE_CITATION, Finding, Opening
from butfor.report.pages import Pages, render
from butfor.report.provenance import Provenance

PLAIN_REASONS = {
    "length": "The record is short for a rare event or a trend.",
    "crossings": "The threshold is reached in few years.",
    "fit": "The record does not follow the curve that was fitted to it.",
    "break": "The record has a step, as a moved station can cause, that may pass for warming or "
    "hide it.",
    "persistence": "The years run in spells, so the interval is too narrow.",
    "spread": "Rare events seem to change by another amount than ordinary years.",
    "failures": "Many of the refits behind the interval gave no answer.",
    "coverage": "In tests on records like this one, the interval proved too narrow.",
    "choices": "The answer depends on how the event was defined or fitted.",
    "reach": "That world lies far outside the range of warming in the record.",
    "agreement": "Observations and climate models disagree.",
}
PROTOCOL = (
    "World Weather Attribution's protocol (Philip et al. 2020), and its way to combine "
    "observations and climate models (Otto et al. 2024)."
)


def render_page(findings: ExtremesFindings, provenance: Provenance, **figures: bytes) -> Pages:
    return render(
        __package__,
        opening_of(findings),
        findings,
        provenance,
        figures,
        words=Words(findings),
        exhibits=exhibits,
    )


def opening_of(findings: ExtremesFindings) -> Opening:
    study, words = findings.study, Words(findings)
    warming = [HUMAN_CITATION, *[RESPONSE_CITATION] * bool(study.emitters)]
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
        data=_data(findings),
        limits=[
            "It is about weather of this kind and rarity. It does not show that this very event "
            "would not have happened without warming.",
            "It is about the weather alone, and says nothing of the harm that it did.",
            words.basis(next(iter(study.worlds))),
            "It does not allow for a place or season that was chosen because the event fell there.",
        ],
        citations={
            "Warming": warming,
            "Methods": [PROTOCOL, *[FIRE_CITATION] * bool(study.fire_weather)],
        },
    )


def _finding(findings: ExtremesFindings, world: str) -> Finding:
    words = Words(findings)
    answer, interval = words.sentences(world)
    return Finding(
        subject=words.title(world),
        question=words.question(world),
        verdict=findings.verdict(world),
        checks=findings.checks_of(world),
        plain=PLAIN_REASONS,
        answer=answer,
        interval=interval,
        brief=words.brief(world),
        picture=(_days if findings.study.counts_days else _years)(findings, world),
    )


def _years(findings: ExtremesFindings, world: str) -> Picture | None:
    """The other world's count follows from the event's rarity and the ratio, so the three agree."""
    words, ratio = Words(findings), findings.ratio(world)
    chance, is_warmer = (
        1 / findings.seen("return_period").estimate,
        findings.climate.changes[world] > 0,
    )
    if not (counts := Frequencies.by_ratio(chance, ratio, is_warmer=is_warmer, is_share=True)):
        return None
    title = f"Years at least as extreme, among every {counts.per:,}"
    said = f"The warmer world makes it {times(ratio, limits=False)} as likely. "
    note = said if counts.differ else ""
    return Picture(
        counts,
        title,
        words.here(world),
        f"in {words.world(world)}",
        f"{note}Chances are less certain than the answer above.",
    )


def _days(findings: ExtremesFindings, world: str) -> Picture | None:
    """The two counts differ by the answer."""
    words, is_local = Words(findings), findings.study.worlds[world].warming is not None
    known = findings.seen("days_observed" if is_local else "days_today").estimate
    sign = math.copysign(1, findings.climate.changes[world])
    estimate, *limits = (known + sign * extra for extra in findings.answer(world))
    if not (counts := Frequencies.of(known, Interval(estimate, *sorted(limits)), is_share=False)):
        return None
    title = f"Such days in {counted(counts.per, 'year')}"
    return Picture(counts, title, words.here(world), f"in {words.world(world)}")


def _data(findings: ExtremesFindings) -> str:
    study, main, words = findings.study, findings.main, Words(findings)
    years = findings.years[findings.years["dataset"] == main["dataset"]]
    places, others = findings.places["place"].nunique(), len(findings.observed.fits) - 1
    gaps, models = years.loc[~years["complete"], "year"], findings.ensemble.models
    said = [
        f"The answer rests on {counted(main['years'], 'year')} of {main['dataset']}, from "
        f"{years['year'].min()} to {years['year'].max()}",
        f", averaged over {counted(places, 'cell' if study.is_grid else 'station')}" * bool(places),
        f", and on {counted(others, 'other data set')}" * bool(others),
        f". Left out for gaps: {listed(gaps, most=8)}."
        if len(gaps)
        else ". No year was left out for gaps.",
    ]
    if study.where:
        said.append(f" Only rows with {' and '.join(map(str, study.where))} count.")
    if len(models):
        said.append(
            f" Of {counted(len(models), 'climate model')}, {models['included'].sum()} were used."
        )
    if not study.counts_days and words.event_date:
        said.append(
            f" The event {'ended' if study.index.days > 1 else 'fell'} on {words.event_date}."
        )
    return "".join(said)
