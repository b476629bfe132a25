"""Where a result came from."""

import hashlib
import json
import platform
from dataclasses import dataclass, field
from importlib.metadata import distributions, version
from itertools import chain
from typing import Any

from butfor import __version__
from butfor.answers.table import RATIO
from butfor.report.numbers import counted, ratio, readable

LIBRARIES = ["glum", "numpy", "optuna", "pandas", "pymoo", "scikit-learn", "scipy"]


@dataclass(frozen=True)
class Range:
    """The headlines that variants gave to one question."""

    world: str
    quantity: str
    outcome: str
    units: str
    variants: int
    withheld: int
    """How many of those variants' reports gave no number, as their checks did not support one."""
    smallest: float
    largest: float

    def __str__(self) -> str:
        ends = [in_units(each, self.units) for each in (self.smallest, self.largest)]
        of = ", ".join(filter(None, [self.world, self.outcome, self.quantity.replace("_", " ")]))
        withheld = f", {self.withheld} of them withheld as unsupported" if self.withheld else ""
        span = " ".join(filter(None, [" to ".join(dict.fromkeys(ends)), self.units]))
        return f"{of}: {span}, in {counted(self.variants, 'variant')}{withheld}"


def in_units(value: float, units: str) -> str:
    return ratio(value) if units == RATIO else readable(value, 2 if abs(value) < 10 else 1)


@dataclass(frozen=True)
class History:
    """What the ledger holds on the same table, under any study name, this run included."""

    runs: int
    variants: int
    """Distinct combinations of inputs, study, learners, sizes, seed and code that were fitted."""
    ranges: list[Range]
    """One for each question that they answered. This run's come first."""
    gaps: tuple[str, ...] = ()
    """Each sign that the ledger is incomplete or was altered."""
    other_runs: int = 0
    """Those in the workspace on any other table."""
    linked: dict[str, "History"] = field(default_factory=dict)
    """By name, the same for each study whose answer this one takes up."""

    @property
    def is_intact(self) -> bool:
        return not self.gaps


@dataclass(frozen=True)
class Provenance:
    name: str
    inputs: dict[str, str]
    """The SHA-256 of each input, by its path."""
    study_hash: str
    versions: dict[str, str]
    command: str
    """What reproduces the result."""
    history: History | None
    """None outside a workspace, where there is no ledger."""
    code: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of butfor's source, and of each of the user's modules."""
    commits: dict[str, str] = field(default_factory=dict)
    """Of `butfor` and of the `workspace`, where they are in git."""
    catalog: list[str] = field(default_factory=list)
    """The datasets for which the workspace's catalog took the place of butfor's."""
    run: str | None = None
    time: str | None = None


def versions() -> dict[str, str]:
    """Of all the software that can change a number."""
    found = {"butfor": __version__} | {name: version(name) for name in LIBRARIES}
    # Its CPU build goes by another name, and importing it to ask would take a second.
    xgboost = next(chain(distributions(name="xgboost"), distributions(name="xgboost-cpu")))
    trees = {"lightgbm": version("lightgbm"), "xgboost": xgboost.version}
    return found | trees | {"python": platform.python_version()}


def hash_of(values: Any) -> str:
    """The SHA-256 of plain values as JSON. The order of keys counts, as that of worlds does."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
