"""The question and its answer, in words that need no statistics."""

import math
from dataclasses import dataclass

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.index import WHOLE_YEAR
from butfor.report.numbers import UNDEFINED, level, number, span
from butfor.study.fire_weather import FIRE_INDICES
from butfor.tables.units import Unit

# The variable, and what it is when it is higher and when it is lower.
WORDS = {
    "heat": ("temperature", "hotter", "cooler"),
    "cold": ("temperature", "warmer", "colder"),
    "precipitation": ("precipitation", "wetter", "drier"),
    "drought": ("drought index", "higher", "lower"),
    "fire_weather": ("fire weather index", "higher", "lower"),
}
BASES = {
    "weighted": "It combines observations with climate models, which have errors of their own.",
    "models": "It rests on climate models alone, since nothing observes the future.",
    "observations": "It rests on observations alone: no model confirms that warming is the cause.",
}
RATIO = "How likely in the warmer world, against the cooler"
SPACE = "\N{NO-BREAK SPACE}"


def figures(value: float, digits: int = 2) -> str:
    """That many significant digits, but never fewer than the whole number has."""
    if not math.isfinite(value) or value == 0:
        return number(value, ".0f")
    if not 1e-5 <= abs(value) < 1e7:
        return number(value, ".1e")
    return number(value, f",.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f")


def percentage(share: float) -> str:
    return f"{figures(100 * share)}%"


def rarity(period: Interval) -> str:
    if not math.isfinite(period.estimate):
        return "beyond the fitted range"
    if math.isinf(period.upper):
        return f"1 in {figures(period.estimate)} years ({figures(period.lower)} or more)"
    return f"1 in {figures(period.estimate)} years ({limits(period)})"


def limits(interval: Interval, digits: int = 2) -> str:
    return span(figures(interval.lower, digits), figures(interval.upper, digits))


def with_limits(interval: Interval) -> str:
    """For a table's cell. All three get the decimals that the largest needs."""
    if math.isnan(interval.estimate):
        return UNDEFINED
    estimate, lower, upper = (number(value, _spec(interval)) for value in interval)
    return f"{estimate}\n{span(lower, upper)}"


def _spec(interval: Interval, digits: int = 3) -> str:
    largest = max((abs(value) for value in interval if math.isfinite(value)), default=1) or 1
    return f",.{min(15, max(0, digits - 1 - math.floor(math.log10(largest))))}f"


@dataclass(frozen=True)
class Words:
    findings: ExtremesFindings

    @property
    def units(self) -> str:
        study = self.findings.study
        is_total = study.index.days > 1 or study.index.take == "sum"
        return "mm a day" if study.is_rate and not is_total else study.units.replace("degC", "°C")

    @property
    def change_units(self) -> str:
        return "%" if self.findings.study.link == "scale" else self.units

    @property
    def answer_units(self) -> str:
        return "days a year" if self.findings.study.counts_days else self.change_units

    def amount(self, value: float, given: float | None = None) -> str:
        """With the user's own units too, where they gave the number in others."""
        text = f"{figures(value, 3)}{SPACE}{self.units}".strip()
        own = str(self.findings.study.variable.units).replace("deg", "°")
        return (
            text
            if given is None or math.isclose(given, value)
            else f"{given:g}{SPACE}{own} ({text})"
        )

    @property
    def index(self) -> str:
        """Such as: highest 3-day mean temperature of June to August."""
        study = self.findings.study
        index, variable = study.index, study.variable.label or WORDS[study.hazard][0]
        if study.fire_weather and not study.variable.label:
            variable = FIRE_INDICES[study.variable.column]
        season = "" if index.months == WHOLE_YEAR else f" in {index.season_name}"
        if study.counts_days:
            side = "at least" if study.sign > 0 else "at most"
            threshold = self.amount(study.threshold, study.event.threshold)
            return f"days{season} with a {variable} of {side} {threshold}"
        is_yearly = self.findings.series["date"].isna().all() and index.is_extreme
        if is_yearly and study.variable.label:
            return variable
        run = f"{index.days}-day {'' if study.hazard == 'precipitation' else 'mean '}" * (
            index.days > 1
        )
        if index.days == 1 and (self.findings.series["date"].dt.day > 1).any():
            run = "daily "
        take = {"max": "highest", "min": "lowest", "mean": "mean", "sum": "total"}[index.take]
        return f"{take} {run}{variable}{season}"

    @property
    def event(self) -> str:
        study, main = self.findings.study, self.findings.main
        given, unit = study.event.value, study.reading.unit if study.reading else Unit()
        if given is None and unit.size != 1 and not study.is_rate:  # inches or °F, but not kelvin
            given = float(f"{main['event'] / unit.size + unit.zero:.4g}")
        amount = self.amount(main["event"], given)
        if study.event.value is not None or not main["has_event"]:
            return f"a year whose {self.index} reaches {amount}"
        return f"the {self.index} of {self.season}, {amount}"

    @property
    def season(self) -> str:
        year, months = self.findings.climate.year, self.findings.study.index.months
        return f"{year - 1}/{year % 100:02}" if months[0] > months[-1] else str(year)

    @property
    def event_date(self) -> str:
        """When the event's run of days ended, so that a reader sees that it is the right one."""
        years, year = self.findings.years, self.findings.climate.year
        dates = years.loc[
            (years["dataset"] == self.findings.main["dataset"]) & (years["year"] == year), "date"
        ]
        event = self.findings.study.event
        is_shown = event.year and event.value is None and dates.notna().any()
        return f"{pd.Timestamp(dates.iloc[0]):%Y-%m-%d}" if is_shown else ""

    def world(self, name: str) -> str:
        world, change = self.findings.study.worlds[name], self.findings.climate.changes[name]
        degrees = figures(abs(change)) if abs(change) < 0.1 else f"{abs(round(change, 2)):g}"
        size = f"{degrees}{SPACE}°C {'warmer' if change > 0 else 'cooler'}"
        if world.emitter:
            return f"a world {world.emitter.usual_title} ({size})"
        if world.warming is not None:
            return f"a local climate {size}"
        if world.global_change is None and not world.global_warming:
            return f"a world without human-induced warming ({size})"
        return f"a world {size}"

    def title(self, name: str) -> str:
        described = self.world(name)
        return self.findings.study.worlds[name].title or described[0].upper() + described[1:]

    def question(self, name: str) -> str:
        verb = "would more warming" if self.findings.climate.changes[name] > 0 else "did warming"
        verb = "did these emissions" if name in self.findings.study.emitters else verb
        subject = f"the number of {self.index}" if self.findings.study.counts_days else self.event
        return f"How much {verb} change {subject}?"

    def answer(self, name: str) -> str:
        """One sentence with one interval, or none if the verdict withholds it."""
        if self.findings.verdict(name) == "unsupported":
            return "This study cannot say. Its checks do not support an answer."
        return " ".join(self.sentences(name))

    def here(self, name: str) -> str:
        is_local = self.findings.study.worlds[name].warming is not None
        return "in the record" if is_local else f"in the climate of {self.findings.climate.year}"

    def sentences(self, name: str) -> tuple[str, str]:
        """The answer, and its interval."""
        found, confidence = self.findings.answer(name), level(self.findings.settings.confidence)
        estimate, lower, upper = (self._size(value, found) for value in found)
        sides = [self.here(name), f"in {self.world(name)}"]
        is_future = self.findings.climate.changes[name] > 0
        subject = f"An event this rare {'would be' if is_future else 'is'}"
        if self.findings.study.counts_days:
            subject, estimate = (
                f"There {'would be' if is_future else 'are'}",
                f"{estimate} such days a year",
            )
        warmer, cooler = sides[::-1] if is_future else sides
        doubt = ", so there may be no change at all" * (found.lower <= 0 <= found.upper)
        return (
            f"{subject} {estimate} {warmer} than {cooler}.",
            f"The {confidence} interval runs from {lower} to {upper}{doubt}.",
        )

    def _size(self, value: float, among: Interval) -> str:
        study, size = self.findings.study, number(abs(value), _spec(among, 2))
        if study.counts_days:
            return f"{size} {'fewer' if value < 0 else 'more'}"
        units = "%" if self.change_units == "%" else f"{SPACE}{self.units}".rstrip()
        return f"{size}{units} {WORDS[study.hazard][1 + (value < 0)]}"

    def basis(self, name: str) -> str:
        if self.findings.study.worlds[name].warming is not None:
            if self.findings.study.fire_weather:
                return (
                    "It computes the index again under a local warming that the study assumes, "
                    "with the same rain and wind. The interval spans every response of the air's "
                    "moisture, from none to a fixed relative humidity."
                )
            return (
                "It moves the record by a local warming that the study assumes, and does not test."
            )
        return BASES[self.findings.basis(name)]

    def brief(self, name: str) -> str:
        found = self.findings.answer(name)
        estimate, lower, upper = (self._size(value, found) for value in found)
        unit = " days a year" * self.findings.study.counts_days
        where = "there" if self.findings.climate.changes[name] > 0 else "than there"
        return f"{estimate}{unit} {where} ({span(lower, upper)})"
