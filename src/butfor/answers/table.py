"""The table of answers. The page, the figures, results.json, MLflow and the ledger read it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.arrays import Floats

RATIO = "times"  # the units of any ratio
NAMES = ["quantity", "world", "part", "basis"]
COLUMNS = [*NAMES, *Interval._fields, "units", "outcome", "verdict", "withheld", "is_headline"]

Headlines = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Answer:
    quantity: str
    """Such as `risk_ratio`, `attributable` or `intensity_change`."""
    interval: Interval
    units: str
    """As the report prints them: `RATIO`, `°F`, `%`, `deaths`; or none."""
    outcome: str
    """In words, what it is a quantity of. It tells hectares from large fires."""
    verdict: str
    """Empty in a table that is stored before the checks are made."""
    world: str = ""
    """Or whatever else tells a study's questions apart, such as a forecast's design."""
    part: str = ""
    """A group, an episode or an emitter, such as `by.season.Jun-Aug`. Empty for the whole."""
    basis: str = ""
    """What it rests on, such as `models`. Of rows that differ only here, the first is in force."""
    is_headline: bool = False
    """The number that the first page gives for its world."""
    draws: Floats = field(default_factory=lambda: np.empty(0), repr=False, compare=False)
    """Those behind its limits, in its units. Within a world, they are paired across rows."""

    @property
    def withheld(self) -> bool:
        """The first page gives no number for it, and every other outlet says so."""
        return self.verdict == "unsupported"

    def row(self) -> dict[str, Any]:
        values = vars(self) | self.interval._asdict() | {"withheld": self.withheld}
        return {name: values[name] for name in COLUMNS}


class Answers:
    def __init__(self, answers: Iterable[Answer]) -> None:
        """The first headline is the study's own answer."""
        self._answers = tuple(answers)
        self._by_name: dict[tuple[str | None, ...], Answer] = {}
        for each in self._answers:
            name = each.quantity, each.world, each.part
            if self._by_name.setdefault((*name, each.basis), each) is not each:
                raise ValueError(f"There are two answers for {name}.")
            self._by_name.setdefault((*name, None), each)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self._answers)

    def __repr__(self) -> str:
        return f"<{len(self._answers):,} answers>"

    def get(
        self, quantity: str, world: str = "", part: str = "", basis: str | None = None
    ) -> Answer | None:
        """Without a `basis`, the one in force."""
        return self._by_name.get((quantity, world, part, basis))

    def interval(
        self, quantity: str, world: str = "", part: str = "", basis: str | None = None
    ) -> Interval:
        """Undefined where there is no such answer."""
        found = self.get(quantity, world, part, basis)
        return found.interval if found else Interval()

    @property
    def headlines(self) -> dict[str, Answer]:
        """By world."""
        return {each.world: each for each in self if each.is_headline}

    def for_ledger(self) -> Headlines:
        told = [*Interval._fields, "quantity", "units", "outcome", "verdict", "withheld"]
        rows = {world: each.row() for world, each in self.headlines.items()}
        return {world: {name: row[name] for name in told} for world, row in rows.items()}

    def frame(self) -> pd.DataFrame:
        """Without the draws."""
        return pd.DataFrame([each.row() for each in self], columns=COLUMNS)

    def with_draws(self) -> pd.DataFrame:
        return self.frame().assign(draws=[np.asarray(each.draws, float) for each in self])

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        """The reverse of `with_draws`."""
        rows = frame.drop(columns="withheld").to_dict("records")
        return cls(Answer(interval=Interval(*map(r.pop, Interval._fields)), **r) for r in rows)
