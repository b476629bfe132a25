"""The first page: of so many heat deaths, so many were due to warming and so many to an emitter."""

from datetime import date, timedelta

import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import Answer
from butfor.climate.linked import Link
from butfor.kinds.deaths.attribution import lead_part
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.parts import Part
from butfor.kinds.deaths.verdict import checks_for
from butfor.report.chain import chain_of, chained_world, notes_on
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import bracketed, level, readable, roughly
from butfor.report.opening import Finding, Opening, Step
from butfor.report.words import Words, capital, degrees, emitters_named, joined

METHODS = (
    "The distributed-lag model of Gasparrini et al. (2015), doi:10.1016/S0140-6736(14)62114-0, "
    "and Vicedo-Cabrera et al. (2021), doi:10.1038/s41558-021-01058-x."
)
PLAIN_REASONS = {
    "own_records": "The effect of temperature was not learnt from these people's own records.",
    "coverage": "Tried on made-up records, the method's interval missed the truth too often.",
    "extrapolation": "These temperatures lie beyond any that the model was learnt from.",
    "complete": "Some of these days are missing from the table, and are not counted.",
    "adaptation": "People's response has changed over the years, and may have changed since.",
}


def told(answer: Answer | None, sign: int = 1) -> str:
    """A number with its interval, or why there is none."""
    if not answer or answer.withheld:
        return "withheld" if answer else "undefined"
    estimate, *limits = (sign * each + 0.0 for each in answer.interval)
    if not (estimate or any(limits)):
        return "0"
    return bracketed(
        Interval(estimate, *sorted(limits)), roughly, "%" if answer.units == "%" else ""
    )


def when(findings: DeathsFindings, episode: str) -> str:
    """Such as: in the summer of 2003; from 4 August to 13 August 2003."""
    cases = findings.observations.cases
    if own := findings.settings.study.episodes.get(episode):
        title, first, last = own.title, own.first, own.last
    else:
        title, first, last = None, cases["date"].min(), cases["date"].max()
        if last.year - first.year > 1:
            return f"from {_first_year(cases)} to {last.year}"
    if title or first == last:
        return f"in {title}" if title else f"on {day(first)}"
    start = day(first).removesuffix(f" {last.year}").removesuffix(f" {last:%B}")
    return f"from {start} to {day(last)}"


def _first_year(cases: pd.DataFrame) -> int:
    """Its first week may begin in the last days of the year before."""
    return int(min((cases["date"].min() + timedelta(3)).year, cases["year"].max()))


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def cause(findings: DeathsFindings, name: str) -> str:
    """What a world lacks, or has more of."""
    study = findings.settings.study
    world, own = study.worlds[name], findings.warmings.worlds.loc[name]
    if world.emitter:
        return emitters_named(world)
    if world.is_preindustrial:
        return "human-induced warming"
    if world.global_warming:
        return f"{world.usual_title}" if own["is_warmer"] else f"going beyond {world.usual_title}"
    size = readable(abs(own["mean_warming"]) / study.reading.unit.size, 1)
    further = "a further " if own["is_warmer"] else ""
    return f"{further}{size} {degrees(study.reading.units)} of warming"


def notes(findings: DeathsFindings, name: str) -> list[str]:
    world, own = findings.settings.study.worlds[name], findings.warmings.worlds.loc[name]
    return notes_on(world, has_source=pd.notna(own["source"]), has_range=len(own["sizes"]) > 1)


def opening_of(findings: DeathsFindings) -> Opening:
    study, found = findings.settings.study, findings.observations
    first, lead, noun = next(iter(study.worlds)), lead_part(study).episode, study.noun
    asked = [(world, lead) for world in study.worlds]
    asked += [(first, episode) for episode in [*study.episodes, ""] if episode != lead]
    named = study.model_copy(update={"outcome": study.outcome.model_copy(update={"units": noun})})
    data = Words(named).account(
        found.cases.assign(year=found.cases["year"].clip(_first_year(found.cases))), found.left_out
    )
    ends = {"from": study.fit.first, "until": study.fit.last}
    if study.curves:
        data += " The effect of temperature is taken from published curves."
    elif limits := [f"{word} {end}" for word, end in ends.items() if end]:
        data += f" The effect of temperature was learnt only from those {' '.join(limits)}."
    sources = findings.warmings.worlds["source"].dropna()
    return Opening(
        kind=f"Report on {noun} from heat and cold",
        findings=[_finding(findings, world, episode) for world, episode in asked],
        data=data,
        limits=[
            f"It counts {noun} by how they rise with the temperature, and cannot say whose.",
            "It holds people, their housing and their care as they were. In another climate they "
            "might have adapted.",
            *filter(None, [" ".join(notes(findings, first))]),
        ],
        chain=_chain(findings),
        citations={"Methods": [METHODS]}
        | ({"Curves": [study.curves.source or study.curves.table]} if study.curves else {})
        | ({"Warming": list(sources)} if len(sources) else {}),
    )


def _chain(findings: DeathsFindings) -> list[Step]:
    study, cases = findings.settings.study, findings.observations.cases
    world, part = chained_world(study), lead_part(study)
    link = Link.of(world, study, findings.linked, findings.settings.seed)
    if not link or (due := findings.answers.headlines[world]).withheld:
        return []
    years = f"the records of {_first_year(cases)} to {cases['year'].max()}"
    doubts = findings.accounts.doubts.set_index(["world", "part"])
    harm = Step(
        "The harm",
        f"That comes to {told(due)} {study.side} {study.noun} {when(findings, part.episode)}.",
        "published curves" if study.curves else years,
        1 - doubts.loc[(world, part.name(study.side)), "warming"],
    )
    if episode := study.episodes.get(part.episode):
        cases = cases[cases["date"].dt.date.between(episode.first, episode.last)]
    return chain_of(study, link, cases, findings.world_tables, harm)


def _finding(findings: DeathsFindings, world: str, episode: str) -> Finding:
    study, answers, part = findings.settings.study, findings.answers, Part(episode)
    side, why = study.side, cause(findings, world)
    what = f"{side} {study.noun} {when(findings, episode)}"
    is_warmer = findings.warmings.worlds.loc[world, "is_warmer"]
    total = answers.get(f"{side}_total", "", part.name())
    due = answers.get("attributable", world, part.name(side))
    assert total and due
    is_shown, is_fewer, more = due.interval.excludes(0), due.interval.upper < 0, ""
    if not is_shown:
        verb = "would change" if is_warmer else "changed"
        answer = f"The data do not show that {why} {verb} the {what}."
        more = f"The best estimate is {told(due)} of {told(total)}. "
        if not is_warmer:
            shared = _shared_out(findings, world, due.part)
            more = f"At the best estimate, of {told(total)} {side} {study.noun}, {shared}. "
    elif is_warmer or is_fewer:
        verb = f"{'would have ' if is_warmer else ''}{'prevented' if is_fewer else 'added'}"
        number = told(due, -1 if is_fewer else 1)
        answer = f"There were {told(total)} {what}. {capital(why)} {verb} {number}."
    else:
        answer = f"Of {told(total)} {what}, {_shared_out(findings, world, part.name(side))}."
    question = f"How many {what} were due to {why}?"
    if is_warmer or side == "cold":
        question = f"How much {'would' if is_warmer else 'did'} {why} change the {what}?"
    brackets = f"Brackets hold {level(findings.settings.confidence)} intervals."
    return Finding(
        subject=f"{capital(what)}, due to {why}",
        question=question,
        verdict=due.verdict,
        checks=checks_for(findings.checks, world, episode, side),
        answer=answer,
        interval=f"{more}{_other_side(findings, world, part)} {brackets}",
        brief=f"{told(due)} {'on top of' if is_warmer or is_fewer else 'of'} {told(total)}"
        + ("" if is_shown else ", so perhaps none"),
        picture=_picture(total.interval, due.interval, capital(what), why, is_warmer),
        plain=PLAIN_REASONS | _what_is_missed(findings) | _toll(findings, part),
        claim="The answer" if is_shown else "The finding that no change is shown",
    )


def _shared_out(findings: DeathsFindings, world: str, part: str) -> str:
    """An emitter's part always stands beside that of all human-induced warming."""
    study, names = findings.settings.study, [world]
    emitter = next((name for name in [world, *study.worlds] if study.worlds[name].emitter), None)
    if emitter and world in (emitter, study.preindustrial):
        names = [study.preindustrial, emitter]
    found = (findings.answers.get("attributable", name, part) for name in names)
    first, *others = [each for each in found if each and (each.world == world or not each.withheld)]
    clauses = [f"{told(first)} were due to {cause(findings, first.world)}"]
    return ", and ".join(clauses + [f"{told(a)} to {cause(findings, a.world)}" for a in others])


def _other_side(findings: DeathsFindings, world: str, part: Part) -> str:
    study = findings.settings.study
    side = "cold" if study.side == "heat" else "heat"
    other, net = (findings.answers.get("attributable", world, part.name(s)) for s in (side, ""))
    assert other and net
    if other.withheld or net.withheld:
        return f"The checks support no number for {study.noun} from {side}, nor for the net change."
    if not any(other.interval):
        return f"{capital(side)} played no part."
    change = (
        f"The change in {study.noun} from {side} is {told(other)}, and the net change {told(net)}"
    )
    return change + ("; both call for caution." if other.verdict == "caution" else ".")


def _toll(findings: DeathsFindings, part: Part) -> dict[str, str]:
    excess, study = findings.answers.interval("excess", "", part.name()), findings.settings.study
    side = "more" if excess.estimate > 0 else "fewer"
    return {
        "unexplained": f"Those days and the next had some {roughly(abs(excess.estimate))} {side} "
        f"{study.noun} than usual, far from what the model expects of such weather, so the "
        "estimate may be far off."
    }


def _what_is_missed(findings: DeathsFindings) -> dict[str, str]:
    if (missed := findings.diagnostics.missed).empty:
        return {}
    worst = missed[missed["missed_lower"] >= 0.8 * missed["missed_lower"].max()]
    suspects = joined(map(Words(findings.settings.study).name, worst["suspect"].unique()))
    return {"missed": f"The model misses part of what happens, which has to do with {suspects}."}


def _picture(
    total: Interval, due: Interval, title: str, why: str, is_warmer: bool
) -> Picture | None:
    """From the numbers as the page rounds them, so that a reader can subtract."""
    known, *changes = (round(float(f"{each:.3g}")) for each in (total.estimate, *due))
    estimate, *limits = (max(0, known + (each if is_warmer else -each)) for each in changes)
    if not total.lower > 0 or known == estimate:
        return None
    counts = Frequencies(1, known, Interval(estimate, *sorted(limits)), due.excludes(0))
    return Picture(counts, title, "as it was", f"{'with' if is_warmer else 'without'} {why}")
