"""Where a result came from."""

import hashlib
import json
import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import lightgbm
import pandas as pd
import xgboost

LIBRARIES = ["butfor", "glum", "numpy", "optuna", "pandas", "pymoo", "scikit-learn", "scipy"]


@dataclass(frozen=True)
class History:
    """What the ledger holds on the same table, under any study name, this run included."""

    runs: int
    variants: int
    """Distinct combinations of inputs, study, learners, sizes and seed."""
    ranges: pd.DataFrame
    """By `world`: how many `variants` gave it a headline, and their `smallest` and `largest`."""
    is_intact: bool
    """False if an entry was changed or removed."""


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


def versions() -> dict[str, str]:
    """Of all the software that can change a number."""
    found = {name: version(name) for name in LIBRARIES}
    trees = {"lightgbm": lightgbm.__version__, "xgboost": xgboost.__version__}
    return found | trees | {"python": platform.python_version()}


def hash_of(values: Any) -> str:
    """The SHA-256 of plain values as JSON. The order of keys counts, as that of worlds does."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
