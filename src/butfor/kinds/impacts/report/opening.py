"""The first page, in plain words that fit any hazard and any ratio."""

import math
from functools import partial

from butfor.answers.interval import Interval
from butfor.climate.linked import Link
from butfor.frames import where
from butfor.kinds.impacts.answers import WITHOUT
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.surroundings import CALENDAR, is_spanned
from butfor.report.chain import chain_of, chained_world, notes_on
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import count, level, ratio, readable, readable_percent, span, times
from butfor.report.opening import FIRE_CITATION, Finding, Opening, Step
from butfor.report.words import capital, joined

PLAIN_REASONS = {
    "events": "There are few separate events to learn from.",
    "skill": "The models are barely better than guessing, or no better.",
    "calibration": "The models misjudge how much happened even in the observed world.",
    "left_out": "Much of the table was left out for its gaps.",
    "years_left_out": "Some years were mostly left out for their gaps.",
    "confounding": "Something that the table does not record may move the answer far.",
    "shift": "That world's weather is unlike the weather that the models learnt from.",
    "range": "Too much of that world's weather was seldom or never observed.",
    "temperature_calibration": "The models misjudge the temperatures that matter here.",
    "simulated_error": "In tests on this table, the method missed answers that were known.",
    "simulated_coverage": "In tests on this table, the interval proved too narrow.",
    "tested": "The run did not test its method enough on cases whose answer is known.",
    "learners": "Only one kind of model was tried.",
    "dependence": "Nothing shows which rows share their circumstances.",
    "world_differs": "That world changes nothing that the models use.",
}
NO_CHANGE = "The data do not show that the two worlds differ."
ASSUMED = (
    "It assumes the size of the warming, and that like weather carries like risk in both worlds."
)
METHODS = [
    "The design follows, and “the paper” means, Chou, Zeger and Huynh (2025), Validity in "
    "machine learning for extreme event attribution, arXiv:2511.19039.",
    "The bound on unrecorded causes: Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, Long "
    "story short, arXiv:2112.13398. Prediction-powered inference: Angelopoulos et al. (2023), "
    "arXiv:2301.09633.",
]


def opening_of(findings: Findings) -> Opening:
    study, found = findings.study, findings.observations
    words, titles, lead = findings.words, findings.titles, next(iter(study.worlds))
    warming = [
        f"{capital(titles[name])}: {source.rstrip('.')}."
        for name in study.worlds
        for source in [findings.source_of(name) or "No source is given"]
    ]
    data = [words.account(found.cases, found.left_out), _largest_left_out(findings)]
    if study.population_rate:
        data.append("The table over-samples events, so risks are rescaled to the stated share.")
    return Opening(
        kind="Attribution report",
        findings=[_finding(findings, world) for world in study.worlds],
        data=" ".join(filter(None, data)),
        limits=_limits(findings, lead),
        chain=_chain(findings),
        citations={
            "Warming": warming,
            "Methods": [*METHODS, FIRE_CITATION] if study.fire_weather else METHODS,
        },
    )


def _chain(findings: Findings) -> list[Step]:
    study, cases = findings.study, findings.observations.cases
    world = chained_world(study)
    link = Link.of(world, study, findings.linked, findings.settings.seed)
    if not link or findings.answers.headlines[world].withheld:
        return []
    harm = Step(
        "The harm",
        f"{capital(_finding(findings, world).brief)}.",
        f"the records of {cases['year'].min()} to {cases['year'].max()}",
        1 - findings.headline.loc[world, "warming_share"],
    )
    return chain_of(study, link, cases, findings.world_tables, harm)


def _largest_left_out(findings: Findings) -> str:
    study = findings.study
    units = (study.outcome or study.event or study.condition).model_dump().get("units") or ""
    named = [
        f"{each.id} ({f'{count(each.size)} {units}'.strip()}, the {_ordinal(each.rank)}largest)"
        for each in findings.largest_left_out.itertuples()
    ]
    return f"The largest left out: {joined(named)}." if named else ""


def _ordinal(rank: float) -> str:
    """Nothing for the first; then `2nd `, `3rd `, `112th `."""
    endings = {} if rank % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
    return f"{count(rank)}{endings.get(int(rank % 10), 'th')} " if rank > 1 else ""


def _finding(findings: Findings, world: str) -> Finding:
    words, lead = findings.words, findings.answers.headlines[world]
    found, is_warmer = lead.interval, findings.worlds.scenarios.loc[world, "is_warmer"]
    warmer, cooler = (_described(findings, world), "the observed world")[:: 1 if is_warmer else -1]
    size, than, limits = _size(found, is_amount=bool(words.study.outcome))
    verb = "would be" if is_warmer else "is"
    answer = f"{words.event} {verb} {size} in {warmer} {than} in {cooler}."
    interval = _interval(findings, world, limits)
    sides = ["there", "in the observed world"][:: 1 if is_warmer else -1]
    brief = f"{size} {f' {than} '.join(sides)}" + (f" ({limits})" if found.is_bounded else "")
    if times(found) == "not determined":
        answer, interval, brief = NO_CHANGE, "", "Not determined"
    elif not found.excludes(1):
        answer, interval = NO_CHANGE, f"The best estimate is that {answer} {interval}"
        brief = f"No change is shown: {brief}"
    cause = "these emissions" if words.study.worlds[world].emitter else "warming"
    subject = words.event if words.study.outcome else f"the chance of {words.defined}"
    return Finding(
        subject=f"{capital(findings.titles[world])}, {_change(findings, world)}",
        question=f"How much {'would more' if is_warmer else 'did'} {cause} change {subject}?",
        verdict=lead.verdict,
        checks=findings.verdicts.checks_of(world),
        plain=PLAIN_REASONS | {"surrounding_days": _rain(findings, world)},
        answer=capital(answer),
        interval=interval,
        brief=brief,
        picture=_picture(findings, world, found),
        claim="The answer" if found.excludes(1) else "The interval, which shows no change,",
    )


def _size(found: Interval, *, is_amount: bool) -> tuple[str, str, str]:
    """Such as `1.37 times as likely`, `as` and its limits. A small change is a percentage."""
    if not (found.is_bounded and 0 < max(abs(each - 1) for each in found) < 0.05):
        size = f"{times(found, limits=False)} as {'large' if is_amount else 'likely'}"
        return size, "as", span(*map(ratio, found[1:]))
    less, more = ("smaller", "larger") if is_amount else ("less likely", "more likely")
    size, *limits = (f"{readable_percent(abs(r - 1))} {more if r >= 1 else less}" for r in found)
    return size, "than", span(*limits)


def _interval(findings: Findings, world: str, limits: str) -> str:
    """What it says of the direction rests on the limits, never on the estimate alone."""
    _, lower, upper = findings.answers.headlines[world].interval
    interval = f"{level(findings.settings.confidence)} interval"
    said = f"The {interval} runs from {limits}"
    if math.isinf(upper):
        said = f"That is the lower end of the {interval}, which has no upper one"
    if lower == upper == 1:
        return "The models find no difference between the two worlds."
    if lower <= 1 <= upper:
        return f"{said}, which includes no change."
    physical = where(findings.claims.physical_range, world=world).iloc[0]
    if physical["lower"] <= 1 <= physical["upper"]:
        doubt = "With the least favourable warming and humidity, not even the direction is sure."
        return f"{said}. {doubt}"
    return f"{said}, so all of it is {'an increase' if lower > 1 else 'a decrease'}."


def _rain(findings: Findings, world: str) -> str:
    """What the surrounding days leave open, and what would settle it."""
    study, row = findings.study, findings.words.row
    if not is_spanned(findings.surrounding_days):
        said = f"The days around each {row} do not count, so the effect is likely understated"
        return f"{said}; daily weather would let them." if study.surrounding_days else f"{said}."
    without = findings.answers.interval("risk_ratio", world, basis=WITHOUT).estimate
    return (
        f"Dry days around a {row} may owe more to a lack of rain than to warming, and without them "
        f"the ratio is {ratio(without)}; the interval spans both, and a table of daily rain would "
        "settle it."
    )


def _change(findings: Findings, world: str) -> str:
    change = findings.worlds.scenarios.loc[world]
    side, size = "warmer" if change["is_warmer"] else "cooler", abs(change["mean_warming"])
    return side if math.isnan(size) else f"{readable(size, 1)}\N{NO-BREAK SPACE}°C {side}"


def _described(findings: Findings, world: str) -> str:
    """Such as: a world without human-induced warming (1.5 °C cooler)."""
    given, title = findings.study.worlds[world], findings.titles[world]
    if title != given.usual_title:
        name = f"the world “{title}”"
    elif given.emitter:
        name = f"a {title}"
    else:
        name = (
            f"a world with {title}"
            if given.global_warming
            else "a world without human-induced warming"
        )
    return f"{name} ({_change(findings, world)})"


def _picture(findings: Findings, world: str, found: Interval) -> Picture | None:
    """The other world's amount follows from the observed one and the ratio, so the three agree."""
    words, headline = findings.words, findings.headline.loc[world]
    counts_of = partial(Frequencies.by_ratio, ratio=found, is_warmer=headline["warmer"] == world)
    if not words.study.outcome:
        counts = counts_of(headline["observed_risk"], is_share=True)
        title = counts and f"among every {counts.per:,} {words.rows}"
    else:
        counts = counts_of(findings.observations.cases["event"].sum(), is_share=False)
        title = f"in all the table's {words.rows}"
        # A multiple of the total would pass for the total, and a long number for a precise one.
        if counts and (counts.per > 1 or counts.known > 10_000):
            counts = counts_of(100, is_share=False)
            title = counts and f"for every {counts.known:,} that were observed"
    if not counts:
        return None
    sides = "in the observed world", f"in {_described(findings, world)}"
    return Picture(counts, f"{capital(words.events)} {title}", *sides)


def _limits(findings: Findings, world: str) -> list[str]:
    words, around = findings.words, findings.surrounding_days
    study, given = words.study, f"It takes the {words.rows} as given"
    if study.hazard == "wildfire" and (words.are_fires or not study.row):
        given = "It takes each fire's start as given"
    unsaid = [*CALENDAR, "month", *study.position_columns, *study.places]
    stems = (name.partition(" (")[0] for name in findings.held_fixed(world) if name not in unsaid)
    fixed = joined([*map(words.name, dict.fromkeys(stems)), "anything unrecorded"], most=7)
    passed = where(findings.verdicts.checks_of(world), check="surrounding_days", status="supported")
    rain = [_rain(findings, world)] if is_spanned(around) and len(passed) else []
    return [
        f"It is about all these {words.rows} together, and is not the chance that warming caused "
        f"any one event. {given}, and does not show whether warming changes how many there are.",
        " ".join([f"It holds {fixed} as they were, whatever warming does to them.", *rain]),
        " ".join([ASSUMED, *notes(findings, world)]),
    ]


def notes(findings: Findings, name: str) -> list[str]:
    """With what the study settles by decree."""
    world, scenarios = findings.study.worlds[name], findings.worlds.scenarios
    has_range = where(scenarios, world=name)["warming"].nunique() > 1
    said = notes_on(world, has_source=bool(findings.source_of(name)), has_range=has_range)
    if not (findings.study.surrounding_days or world.is_supplied):
        said.append("The study switches off the weather of the surrounding days.")
    if scenarios.loc[name, "humidity"] not in ("central", "none", "supplied"):
        said.append("The study pins the humidity assumption, so the interval takes it as certain.")
    return said
