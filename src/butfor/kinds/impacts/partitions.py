"""The sets of rows that get an answer of their own: levels, and severe weather.

A row belongs by what was observed, and belongs in every world alike.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from butfor.arrays import Flags
from butfor.climate.twins import Twins
from butfor.errors import ButforError
from butfor.kinds.impacts.checks import CHECKS, effective_events
from butfor.messages import about, shown
from butfor.study.events import Study
from butfor.study.groups import SEASONS, level_column, rows_named
from butfor.study.hazards import COLD

# The most extreme event has no peers, so its class is never smaller than this share of the rows.
SMALLEST_CLASS = 0.05

Question = Literal["by", "focus"]


class UnknownSeverityError(ButforError):
    """A row has no class, though it may still have a range."""


@dataclass(frozen=True)
class Partition:
    question: Question
    name: str
    """The `by` column, or the id of the event in focus."""
    levels: pd.DataFrame
    """By level: its `definition`, `rows`, `events`, `effective_events` and `is_answered`."""
    members: Flags
    """For each level that has enough events to be answered, whether each row belongs."""

    @classmethod
    def of(
        cls,
        question: Question,
        name: str,
        cases: pd.DataFrame,
        levels: dict[str, tuple[str, pd.Series]],
    ) -> "Partition":
        """From each level's definition and members."""
        table = pd.DataFrame(
            {
                "level": level,
                "definition": definition,
                "rows": int(rows.sum()),
                "events": float(cases.loc[rows, "event"].sum()),
                "effective_events": effective_events(cases[rows]),
            }
            for level, (definition, rows) in levels.items()
        )
        enough = table["effective_events"] >= CHECKS["events"].unsupported
        members = np.array([rows for _, rows in levels.values()], dtype=bool)
        return cls(question, name, table.assign(is_answered=enough), members[enough])

    @property
    def answered(self) -> list[str]:
        return list(self.levels.loc[self.levels["is_answered"], "level"])

    def joint(self, confidence: float) -> float:
        """The level at which each interval must hold for all to hold at once (Sidak 1967)."""
        return float(confidence ** (1 / len(self.members)))


def partitions_of(cases: pd.DataFrame, twins: Twins, study: Study) -> list[Partition]:
    found = [_by(name, cases) for name in study.by]
    if study.focus:
        with about("`focus`"):
            found.append(as_severe_as(study.focus, cases, twins, study))
    return found


def _by(name: str, cases: pd.DataFrame) -> Partition:
    labels = cases[level_column(name)]
    levels = sorted(labels.unique(), key=_natural_order)
    return Partition.of("by", name, cases, {each: (each, labels == each) for each in levels})


def _natural_order(level: str) -> tuple[int, str]:
    return SEASONS.index(level) if level in SEASONS else len(SEASONS), (
        level.zfill(20) if level.isdigit() else level
    )


def as_severe_as(identifier: str, cases: pd.DataFrame, twins: Twins, study: Study) -> Partition:
    """The rows whose weather was at least as severe as one row's. Outcomes have no say in it."""
    row = rows_named(cases, identifier).iloc[0]
    name, observed = study.severity, twins.observed
    if not name or pd.isna(observed.loc[row.name, name]):
        raise UnknownSeverityError(
            f"Nothing says how severe the weather of {shown(row['id'])} was. That takes a value "
            "of `vpd`, the temperature or a fire-weather index among the `predictors`."
        )
    sign = -1 if study.hazard == COLD else 1
    severity = sign * observed[name]
    own = severity[row.name]
    least = min(own, severity.quantile(1 - SMALLEST_CLASS, interpolation="lower"))
    units = " kPa" if name == "vpd" else " °C" if name in _temperatures(study) else ""
    definition = f"{name} at {'least' if sign > 0 else 'most'} {sign * least:.3g}{units}"
    if least < own:
        definition += (
            f", the severest {SMALLEST_CLASS:.0%} of rows; too few reach its own "
            f"{sign * own:.3g}{units}"
        )
    return Partition.of("focus", row["id"], cases, {"class": (definition, severity >= least)})


def _temperatures(study: Study) -> list[str]:
    return [each.column for each in study.weather.temperatures] if study.weather else []
