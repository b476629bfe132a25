"""A table of events in its study's own words, or in plain ones where the study gives none."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from butfor.report.numbers import count
from butfor.study.events import Study
from butfor.study.worlds import BaseWorld

MOST_REASONS = 3


def plural(noun: str) -> str:
    """Fires, anomalies, days of a fire. A word in another script stays as it is."""
    head, *rest = re.split(r"(?= (?:of|in|at|on|with|per) )", noun, maxsplit=1)
    endings = {"(?<=[^aeiou])y$": "ies", "(?<=[sxz])$|(?<=[cs]h)$": "es", "(?<=[A-Za-z])$": "s"}
    for ending, new in endings.items():
        if re.search(ending, head):
            return "".join([re.sub(ending, new, head), *rest])
    return noun


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(items: Iterable[str], most: int = 12) -> str:
    """A, b and c."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def degrees(units: str) -> str:
    return re.sub("deg(?=[CF])", "°", units)


def emitters_named(world: BaseWorld) -> str:
    """What its title says that it is without, or else its CO2."""
    assert world.emitter
    named = re.search(r"(?i)\bwithout (.+)", f"{world.title}\n{world.emitter.usual_title}")
    return named[1] if named else world.emitter.usual_title


@dataclass(frozen=True)
class Words:
    study: Study

    @property
    def row(self) -> str:
        return self.study.row or "row"

    @property
    def rows(self) -> str:
        return plural(self.row)

    @property
    def are_fires(self) -> bool:
        """Whether the study says that each row is a fire, or a part of one."""
        return self.study.hazard == "wildfire" and self.row.casefold().endswith("fire")

    @property
    def event(self) -> str:
        """Such as: a large fire; the area burned."""
        if outcome := self.study.outcome:
            return outcome.label or f"the total of {self.events}"
        assert self.study.event
        return self.study.event.label or "an event"

    @property
    def events(self) -> str:
        """What the study counts."""
        if outcome := self.study.outcome:
            return outcome.units or self.name(outcome.column)
        noun = re.fullmatch(r"(?:[Aa]n?|[Tt]he) (.+)", self.event)
        return plural(noun[1]) if noun else f"cases of {self.event}"

    @property
    def defined(self) -> str:
        """Such as: a large fire (final size above 200 hectares)."""
        event = self.study.event
        if not event or (event.label and not event.bounds and not event.equals):
            return self.event
        test = str(event.model_copy(update={"column": self.name(event.column)}))
        units = f" {degrees(event.units)}" if event.units and event.bounds else ""
        return f"{self.event} ({test}{units})"

    def name(self, column: str) -> str:
        """Of a column, or of a predictor such as `vpd (next 3 days)`."""
        stem, bracket, rest = column.partition(" (")
        labels = self.study.labels
        return labels.get(column) or labels.get(stem, stem) + bracket + rest

    def reason(self, reason: str) -> str:
        """Why rows were left out."""
        return f"no {self.name(reason[3:])}" if reason.startswith("no ") else reason

    def account(self, cases: pd.DataFrame, left_out: pd.DataFrame) -> str:
        """The rows that were used, and those that were not."""
        years = " to ".join(map(str, sorted({cases["year"].min(), cases["year"].max()})))
        used = (
            f"The answer rests on {len(cases):,} {self.rows} from {years}, which hold "
            f"{count(cases['event'].sum())} {self.events}."
        )
        if left_out.empty:
            return f"{used} None of the table's {self.rows} was left out."
        largest = left_out.sort_values("rows", ascending=False, kind="stable")
        reasons = [
            f"{each.rows:,} {re.sub('^no ', 'with no ', self.reason(each.reason))}"
            for each in largest[:MOST_REASONS].itertuples()
        ]
        if others := largest["rows"][MOST_REASONS:].sum():
            reasons.append(f"{others:,} for other reasons")
        return (
            f"{used} Left out were another {left_out['rows'].sum():,}, which hold "
            f"{count(left_out['events'].sum())} {self.events}: {joined(reasons)}."
        )
