"""The first page, in plain words that fit any hazard and any ratio."""

import math
from functools import partial

from butfor.answers.interval import Interval
from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import world_titles
from butfor.kinds.impacts.report.selections import RATIO, warming_source, where
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import level, ratio, readable, span, times
from butfor.report.opening import FIRE_CITATION, Finding, Opening
from butfor.report.words import Words, capital, joined

PLAIN_REASONS = {
    "events": "There are few separate events to learn from.",
    "skill": "The models are barely better than guessing, or no better.",
    "calibration": "The models misjudge how much happened even in the observed world.",
    "left_out": "Much of the table was left out for its gaps.",
    "years_left_out": "Some years were mostly left out for their gaps.",
    "confounding": "Something that the table does not record may account for the whole effect.",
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
METHODS = [
    "The design follows, and “the paper” means, Chou, Zeger and Huynh (2025), Validity in "
    "machine learning for extreme event attribution, arXiv:2511.19039.",
    "The bound on unrecorded causes: Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, Long "
    "story short. Prediction-powered inference: Angelopoulos et al. (2023).",
]


def opening_of(findings: Findings) -> Opening:
    study, found = findings.settings.study, findings.observations
    words, titles, lead = Words(study), world_titles(findings), next(iter(study.worlds))
    warming = [
        f"{capital(titles[name])}: {source.rstrip('.')}."
        for name in study.worlds
        for source in [warming_source(findings, name) or "No source is given"]
    ]
    sampled = (
        " The table over-samples events, so risks are rescaled to the share that the study states."
    )
    return Opening(
        kind="Attribution report",
        findings=[_finding(findings, world) for world in study.worlds],
        data=words.account(found.cases, found.left_out) + sampled * bool(study.population_rate),
        limits=_limits(findings, lead),
        citations={"Warming": warming, "Methods": METHODS + [FIRE_CITATION] * bool(study.indices)},
    )


def _finding(findings: Findings, world: str) -> Finding:
    words, headline = Words(findings.settings.study), findings.headline.loc[world]
    found, is_warmer = Interval(*headline[RATIO]), headline["warmer"] == world
    measure = "as large" if words.study.outcome else "as likely"
    other = _described(findings, world)
    warmer, cooler = (other, "the observed world")[:: 1 if is_warmer else -1]
    answer = f"{times(found, limits=False)} {measure} in {warmer} as in {cooler}"
    is_told = times(found) != "not determined"
    cause = "these emissions" if words.study.worlds[world].emitter else "warming"
    asked = f"{'would more' if is_warmer else 'did'} {cause} change"
    subject = words.event if words.study.outcome else f"the chance of {words.defined}"
    size, bracket, limits = times(found).partition(" (")
    sides = "there as in the observed world" if is_warmer else "in the observed world as there"
    checks = where(findings.verdicts.checks, subject=HEADLINE, world=world)
    return Finding(
        subject=f"{capital(world_titles(findings)[world])}, {_change(findings, world)}",
        question=f"How much {asked} {subject}?",
        verdict=headline["verdict"],
        checks=checks,
        plain=PLAIN_REASONS,
        answer=f"{capital(words.event)} {'would be' if is_warmer else 'is'} {answer}."
        if is_told
        else "The data do not show whether the two worlds differ.",
        interval=_interval(findings, world, found) if is_told else "",
        brief=f"{size} {measure} {sides}{bracket}{limits}" if is_told else "Not determined",
        picture=_picture(findings, world, found),
    )


def _interval(findings: Findings, world: str, found: Interval) -> str:
    """What it says of the direction rests on the limits, never on the estimate alone."""
    _, lower, upper = found
    interval = f"{level(findings.settings.confidence)} interval"
    said = f"The {interval} runs from {span(ratio(lower), ratio(upper))}"
    if math.isinf(upper):
        said = f"That is the lower end of the {interval}, which has no upper one"
    if lower == upper == 1:
        return "The models find no difference between the two worlds."
    if lower <= 1 <= upper:
        return f"{said}. It includes 1, so the data do not show that the two worlds differ."
    physical = where(findings.claims.physical_range, world=world).iloc[0]
    if physical["lower"] <= 1 <= physical["upper"]:
        return f"{said}. Under some physical assumptions, not even the direction is established."
    return (
        f"{said}. All of it is {'above' if lower > 1 else 'below'} the 1 that would mean no change."
    )


def _change(findings: Findings, world: str) -> str:
    change = findings.worlds.scenarios.loc[world]
    side, size = "warmer" if change["is_warmer"] else "cooler", abs(change["mean_warming"])
    return side if math.isnan(size) else f"{readable(size, 1)}\N{NO-BREAK SPACE}°C {side}"


def _described(findings: Findings, world: str) -> str:
    """Such as: a world without human-induced warming (1.5 °C cooler)."""
    given, title = findings.settings.study.worlds[world], world_titles(findings)[world]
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
    words, headline = Words(findings.settings.study), findings.headline.loc[world]
    counts_of = partial(Frequencies.by_ratio, ratio=found, is_warmer=headline["warmer"] == world)
    if not words.study.outcome:
        counts = counts_of(headline["observed_risk"], is_share=True)
        title = counts and f"among every {counts.per:,} {words.rows}"
    else:
        counts = counts_of(findings.observations.cases["event"].sum(), is_share=False)
        title = f"in all the table's {words.rows}"
        if counts and counts.per > 1:  # a multiple of the total would pass for the total
            counts = counts_of(100, is_share=False)
            title = counts and f"for every {counts.known:,} that were observed"
    if not counts:
        return None
    sides = "in the observed world", f"in {_described(findings, world)}"
    return Picture(counts, f"{capital(words.events)} {title}", *sides)


def _limits(findings: Findings, world: str) -> list[str]:
    words = Words(findings.settings.study)
    fires = (
        "is conditional on a fire having started. It does not show whether warming changes how "
        "many fires start."
    )
    rows = (
        f"It takes the table's {words.rows} as given, and does not show whether warming changes "
        "how many of them there would be."
    )
    if words.study.hazard == "wildfire" and not words.study.row:
        rows = f"It takes the table's rows as given. If each is a fire, it {fires}"
    elif words.are_fires:
        rows = f"It {fires}"
    if words.study.splits_heat_from_cold:
        rows = (
            "It is a net figure, in which less harm from cold offsets more from heat. The evidence "
            "gives each apart."
        )
    around = (
        f"It counts the weather of the days around each {words.row} too, and the evidence gives "
        "the answer without them."
    )
    fixed = joined(map(words.name, findings.held_fixed(world)), most=8)
    held = f"{fixed}, which stay as observed, or to " * bool(fixed)
    return [
        rows,
        f"It is about all these {words.rows} together. It is not the chance that warming caused "
        "any one event, nor a share of that event's damage.",
        f"It does not count what warming does to {held}anything that the table does not record.",
        " ".join(
            [
                "It assumes that the same weather carries the same risk in both worlds. The size "
                "of the warming is an input, which this report does not test.",
                *[around] * findings.surroundings.are_used,
                *notes(findings, world),
            ]
        ),
    ]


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
