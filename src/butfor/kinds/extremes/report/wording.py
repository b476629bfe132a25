"""The question and its answer, in words that need no statistics."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from butfor.answers.interval import Interval
from butfor.kinds.extremes.estimates import MODELS, OBSERVATIONS, WEIGHTED, units_of
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.inputs import DERIVED
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.report.numbers import (
    in_cell,
    level,
    number,
    readable,
    readable_percent,
    roughly,
    span,
    times,
)
from butfor.report.words import capital, degrees
from butfor.tables.units import Precipitation

# The variable, and what it is when it is higher and when it is lower.
WORDS = {
    "heat": ("temperature", "hotter", "cooler"),
    "cold": ("temperature", "warmer", "colder"),
    "precipitation": ("precipitation", "wetter", "drier"),
    "drought": ("drought index", "higher", "lower"),
    "fire_weather": ("fire weather index", "higher", "lower"),
}
LIMITS = {
    WEIGHTED: "It leans on climate models, which have errors of their own.",
    MODELS: "It rests on climate models alone, since nothing observes the future.",
    OBSERVATIONS: "It rests on observations alone: no model confirms that warming is the cause.",
}
MOVED = "It moves the record by a local warming that the study assumes, and does not test."
RECOMPUTED = (
    "It computes the index again under a local warming that the study assumes, with the same rain "
    "and wind. The interval spans every response of the air's moisture, from none to a fixed "
    "relative humidity."
)
SPACE = "\N{NO-BREAK SPACE}"


def words_of(study: ExtremesStudy) -> tuple[str, str, str]:
    is_rain = study.hazard == "drought" and study.variable.units in Precipitation.known_units
    return WORDS["precipitation" if is_rain else study.hazard]


def rarity(period: Interval) -> str:
    if not math.isfinite(period.estimate):
        return "beyond the fitted range"
    estimate, lower, upper = map(roughly, period)
    limits = f"{lower} or more" if math.isinf(period.upper) else span(lower, upper)
    return f"1 in {estimate} years ({limits})"


def likelier(ratio: Interval) -> str:
    """Near 1, a ratio's digits say less than a percentage."""
    if ratio.is_bounded and ratio.lower > 0 and 0.5 < ratio.estimate < 1.5:
        side = "more" if ratio.estimate > 1 else "less"
        return f"{readable_percent(abs(ratio.estimate - 1))} {side} likely"
    return f"{times(ratio, limits=False)} as likely"


def with_limits(interval: Interval) -> str:
    """For a table's cell. All three get the decimals that the largest needs."""
    return in_cell(interval, partial(number, spec=_spec(interval, 2)))


def _spec(interval: Interval, digits: int = 3) -> str:
    largest = max((abs(value) for value in interval if math.isfinite(value)), default=1) or 1
    return f",.{min(15, max(0, digits - 1 - math.floor(math.log10(largest))))}f"


class Words:
    def __init__(self, findings: ExtremesFindings) -> None:
        self.findings, self.study = findings, findings.study
        self.climate, self.answers = findings.climate, findings.answers
        self.units, self.unit = self.study.shown

    def label(self, title: str, quantity: str) -> str:
        """Of a column or an axis."""
        return f"{title}, {units_of(quantity, self.study)[0]}".rstrip(", ")

    def shown(self, values: Any) -> Any:
        """Readings in the report's units."""
        return values / self.unit.size + self.unit.zero

    def amount(self, value: float) -> str:
        """With the standard units too, where the question is in others."""
        study = self.study
        own, standard = (number(x, _spec(Interval(x))) for x in (self.shown(value), value))
        if any(given and math.isclose(given, self.shown(value)) for _, given in study.event):
            own = number(self.shown(value), "g")  # as the study has it
        text = f"{own}{SPACE}{self.units}".strip()
        if self.unit.size == 1:
            return text
        return f"{text} ({standard}{SPACE}{degrees(study.units)})"

    @cached_property
    def index(self) -> str:
        """Such as: highest 3-day mean temperature of June to August."""
        study = self.study
        index, variable = study.index, study.variable.label or words_of(study)[0]
        if study.weather and not study.variable.label:
            variable = DERIVED[study.variable.column][1]
        season = "" if index.season_name == "the whole year" else f" in {index.season_name}"
        if study.counts_days:
            side = "at least" if study.sign > 0 else "at most"
            return f"days{season} with a {variable} of {side} {self.amount(study.threshold)}"
        is_yearly = self.findings.series["date"].isna().all() and index.is_extreme
        run = "daily " if (self.findings.series["date"].dt.day > 1).any() else ""
        if index.days > 1:
            run = f"{index.days}-day {'' if study.hazard == 'precipitation' else 'mean '}"
        take = {"max": "highest", "min": "lowest", "mean": "mean", "sum": "total"}[index.take]
        name = variable if is_yearly and study.variable.label else f"{take} {run}{variable}{season}"
        if not (places := self.findings.places["place"].nunique()):
            return name
        area = "area" if study.is_grid else f"{places:,}-station"
        return f"{area} mean of the {name}" if is_yearly else f"{area} mean's {name}"

    @property
    def event(self) -> str:
        amount = self.amount(self.findings.main["event"])
        if self.study.event.value is not None or not self.findings.main["has_event"]:
            return f"a year whose {self.index} reaches {amount}"
        return f"the {self.index} of {self.season}, {amount}"

    @property
    def season(self) -> str:
        year, months = self.climate.year, self.study.index.months
        return f"{year - 1}/{year % 100:02}" if months[0] > months[-1] else str(year)

    @property
    def event_date(self) -> str:
        """When the event's run of days ended, so that a reader sees that it is the right one."""
        years = self.findings.years_of(self.findings.main["dataset"]).dropna(subset="date")
        dates = years.loc[years["year"] == self.climate.year, "date"]
        return f"{dates.iloc[0]:%Y-%m-%d}" if self.study.event.is_its_years and len(dates) else ""

    def world(self, name: str) -> str:
        world, change = self.study.worlds[name], self.climate.changes[name]
        scale, units = (1.8, "°F") if self.units == "°F" else (1, "°C")
        side = "warmer" if change > 0 else "cooler"
        size = f"{readable(abs(change) * scale)}{SPACE}{units} {side}"
        held = " and ".join(f"{key} at {value:g}" for key, value in world.covariates.items())
        if held:
            return f"a world {size} with {held}" if change else f"the same climate with {held}"
        if world.emitter:
            return f"a world {world.emitter.usual_title} ({size} globally)"
        if world.warming is not None:
            return f"a local climate {size}"
        if world.global_change is None and not world.global_warming:
            return f"a world without human-induced warming ({size} globally)"
        return f"a world {size}"

    def title(self, name: str) -> str:
        return self.study.worlds[name].title or capital(self.world(name))

    def question(self, name: str) -> str:
        verb = "would more warming" if self.climate.changes[name] > 0 else "did warming"
        verb = "did these emissions" if name in self.study.emitters else verb
        if causes := list(self.study.worlds[name].covariates):
            causes += ["warming"] if self.climate.changes[name] else []
            verb = f"did {' and '.join(causes)}"
        subject = f"the number of {self.index}" if self.study.counts_days else self.event
        return f"How much {verb} change {subject}?"

    def answer(self, name: str) -> str:
        """One sentence with one interval, or none if the verdict withholds it."""
        if self.findings.verdict(name) == "unsupported":
            return "This study cannot say. Its checks do not support an answer."
        return " ".join(self.sentences(name))

    def here(self, name: str) -> str:
        is_local = self.study.worlds[name].warming is not None
        return "in the record" if is_local else f"in the climate of {self.climate.year}"

    def sentences(self, name: str) -> tuple[str, str]:
        """The finding, which follows the interval; and what must be read with it."""
        found = self.answers.headlines[name].interval
        estimate, lower, upper = self._sizes(found)
        is_future = self.climate.changes[name] > 0
        warmer, cooler = [self.here(name), f"in {self.world(name)}"][:: -1 if is_future else 1]
        subject = f"an event this rare {'would be' if is_future else 'is'} {estimate}"
        if self.study.counts_days:
            subject = f"there {'would be' if is_future else 'are'} {estimate} such days a year"
        best = f"{subject} {warmer} than {cooler}"
        confidence = level(self.findings.settings.confidence)
        interval = f"{confidence} interval runs from {lower} to {upper}"
        rest = "".join(f" {each}" for each in (*self._each_alone(name), *self._both(name)))
        if found.excludes(0):
            return f"{capital(best)}.", f"The {interval}.{rest}"
        hedged = f"At the best estimate, {best}, but the {interval}.{rest}"
        return "The evidence does not show a change.", hedged

    def _each_alone(self, name: str) -> Iterator[str]:
        """So that nobody takes the models' answer for the record's."""
        lead = self.answers.headlines[name]
        record = self.answers.interval(lead.quantity, name, "", OBSERVATIONS)
        models = self.answers.interval(lead.quantity, name, "", MODELS)
        if lead.basis == WEIGHTED:
            yield f"This weighs the record, which alone gives {self._told(record)},"
            yield f"with climate models, which alone give {self._told(models)}."
            if lead.interval.excludes(0) and not record.excludes(0):
                yield "The record alone does not show a change."
        elif lead.basis == MODELS:
            yield "This is the answer of climate models alone."

    def _both(self, name: str) -> Iterator[str]:
        if together := self.study.together:
            period = self.answers.interval("joint_return_period", name)
            ratio = self.answers.interval("joint_risk_ratio", name)
            second = together.variable.label or words_of(self.study.second())[0]
            yield f"A year that also matches its {second} is {rarity(period)}."
            if ratio.excludes(1):
                yield f"The warmer world makes that {times(ratio)} as likely."
            else:
                yield "The evidence does not show that this has changed."

    def _told(self, found: Interval, between: str = "") -> str:
        estimate, lower, upper = self._sizes(found)
        return f"{estimate}{between} ({span(lower, upper)})"

    def _sizes(self, found: Interval) -> tuple[str, str, str]:
        """Limits on one side of zero name that side once."""
        estimate, lower, upper = (self._size(value, found) for value in found)
        return estimate, lower.rpartition(" ")[0] if found.excludes(0) else lower, upper

    def _size(self, value: float, among: Interval) -> str:
        study, size = self.study, number(abs(value), _spec(among, 2))
        if value and not size.strip("0."):  # "0.0 cooler" would hide which side of zero it is
            size = number(abs(value), _spec(Interval(value), 1))
        if study.counts_days:
            return f"{size} {'fewer' if value < 0 else 'more'}"
        units = "%" if study.is_relative else f"{SPACE}{self.units}".rstrip()
        return f"{size}{units} {words_of(study)[1 + (value < 0)]}"

    def basis(self, name: str) -> str:
        if self.study.worlds[name].warming is None:
            return LIMITS[self.findings.basis(name)]
        return RECOMPUTED if self.study.fire_weather else MOVED

    def brief(self, name: str) -> str:
        found = self.answers.headlines[name].interval
        where = " there" if self.climate.changes[name] > 0 else " than there"
        told = self._told(found, f" days a year{where}" if self.study.counts_days else where)
        return told if found.excludes(0) else f"No change is shown: {told}"
