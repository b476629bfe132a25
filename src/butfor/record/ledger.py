"""`data/ledger.jsonl`: an append-only record of every run, which outlives MLflow's.

Each line holds the hash of the line before it, so an edit or a removal in the middle shows.
"""

import hashlib
import json
from collections.abc import Container
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from butfor.record.content import Sketch, are_alike
from butfor.report.provenance import hash_of

FORMAT = 2
PATH = "data/ledger.jsonl"
MOST_LISTED = 100  # hashes, in an MLflow tag of 8,000 characters


@dataclass
class Entry:
    """One run, gathered from its lines."""

    run: str
    study: str
    kind: str
    tables: dict[str, str]
    time: str = ""
    pipelines: list[str] = field(default_factory=list)
    content: Sketch = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    variant: str = ""
    cited: dict[str, Any] = field(default_factory=dict)
    """What its report cites that cannot be worked out again: versions, commits and command."""
    mlflow_run: str | None = None
    trained: bool = False
    headline: dict[str, dict[str, float]] = field(default_factory=dict)
    status: str = "unfinished"
    reason: str = ""
    gap: str = ""
    """For an entry that stands for a run which the ledger had lost, where that was found."""
    alone: bool = False
    """It ran outside any workspace, so nothing is known of what else was tried."""

    @property
    def data_hash(self) -> str:
        hashes = list(self.tables.values())
        return ",".join(hashes) if len(hashes) <= MOST_LISTED else hash_of(hashes)

    def shares_table(self, other: "Entry") -> bool:
        """The same file under any name, the same name with any content, or like content."""
        marks = [
            {*each.tables, *each.tables.values(), each.data_hash} - {""} for each in (self, other)
        ]
        return bool(marks[0] & marks[1]) or are_alike(self.content, other.content)


class Ledger:
    def __init__(self, root: Path, *, is_extract: bool = False) -> None:
        """A bundle holds an extract, in which the lines on other tables are withheld."""
        self.path, self._is_extract = root / PATH, is_extract

    def append(self, run: str, **facts: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(".ledger.lock")), self.path.open("a+b") as file:
            file.seek(0)
            text = file.read()
            line = {"format": FORMAT, "run": run, "time": _now(), **facts}
            line["previous"] = _digest((text.splitlines() or [b""])[-1])
            # A power cut may have torn the last line. It stays, and this one starts afresh.
            start = b"\n" if text and not text.endswith(b"\n") else b""
            file.write(start + json.dumps(line).encode() + b"\n")

    def entries(self, reporting: str | None = None) -> list[Entry]:
        """As they stand, or as they stood when the run `reporting` made its report."""
        runs: dict[str, dict[str, Any]] = {}
        for line in filter(_is_of_a_run, map(_parse, self._lines(reporting))):
            earlier = runs.get(line["run"], {})
            runs[line["run"]] = earlier | line | {"time": earlier.get("time", line["time"])}
        return [_entry(facts) for facts in runs.values() if {"study", "tables"} <= set(facts)]

    def broken_lines(self, reporting: str | None = None) -> list[int]:
        """The numbers of the lines that do not follow from the line before."""
        broken, before = [], _digest(b"")
        for number, line in enumerate(self._lines(reporting), start=1):
            facts = _parse(line)
            withheld = facts.get("withheld") if self._is_extract else None
            if facts.get("previous") != before:
                broken.append(number)
            before = withheld or _digest(line)
        return broken

    def extract(self, runs: Container[str]) -> bytes:
        """Other runs' lines are left as their hashes, so that the chain can still be checked."""
        lines = []
        for line in self._lines():
            facts = _parse(line)
            stub = {"withheld": _digest(line), "previous": facts.get("previous")}
            lines.append(line if facts.get("run") in runs else json.dumps(stub).encode())
        return b"".join(line + b"\n" for line in lines)

    def _lines(self, reporting: str | None = None) -> list[bytes]:
        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        for number, facts in enumerate(map(_parse, lines), start=1):
            if reporting and facts.get("run") == reporting and facts.get("reporting"):
                return lines[:number]
        return lines


def _entry(facts: dict[str, Any]) -> Entry:
    """The chain forbids rewriting a line, so those of format 1 are completed as they are read."""
    if "kind" not in facts:
        stages = facts.get("pipelines") or [""]
        fitted = facts.get("status") == "finished" and {"train", "forecast", "heatwave"} & {*stages}
        kind = {"forecast": "forecast", "heatwave": "precursors"}.get(stages[0], "impacts")
        facts = facts | {"kind": kind, "trained": bool(fitted)}
    return Entry(**{each.name: facts[each.name] for each in fields(Entry) if each.name in facts})


def _parse(line: bytes) -> dict[str, Any]:
    try:
        facts = json.loads(line)
    except ValueError:
        return {}
    return facts if isinstance(facts, dict) else {}


def _is_of_a_run(facts: dict[str, Any]) -> bool:
    return {"run", "time"} <= set(facts)


def _digest(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
