"""`data/ledger.jsonl`: an append-only record of every run, which outlives MLflow's.

Each line holds the hash of the line before it, so an edit or a removal in the middle shows. Half a
line, as a full disk leaves it, is no link of that chain and says nothing.
"""

import hashlib
import json
from collections.abc import Container
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from butfor.answers.table import Headlines
from butfor.errors import writing
from butfor.record.content import Sketch, are_alike
from butfor.report.provenance import hash_of

FORMAT = 2
PATH = "data/ledger.jsonl"
MOST_LISTED = 100  # hashes, in an MLflow tag of 8,000 characters
START = hashlib.sha256().hexdigest()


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
    parts: list[str] = field(default_factory=list)
    """The runs whose tables were found to be some of this one's rows and columns."""
    inputs: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    variant: str = ""
    cited: dict[str, Any] = field(default_factory=dict)
    """What its report cites that cannot be worked out again: versions, commits and command."""
    mlflow_run: str | None = None
    trained: bool = False
    headline: Headlines = field(default_factory=dict)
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
        mine, theirs = (
            {*e.tables, *e.tables.values(), e.data_hash, e.run, *e.parts} - {""}
            for e in (self, other)
        )
        return bool(mine & theirs) or are_alike(self.content, other.content)


class _Line(NamedTuple):
    text: bytes
    facts: dict[str, Any]
    """None of them, if it is torn."""
    digest: str


class Ledger:
    def __init__(self, root: Path, *, is_extract: bool = False) -> None:
        """A bundle holds an extract, in which the lines on other tables are withheld."""
        self.path, self._is_extract = root / PATH, is_extract

    def enter(self, entry: Entry, **more: Any) -> None:
        needed = ("kind", "tables")
        self.append(**{k: v for k, v in asdict(entry).items() if v or k in needed} | more)

    def append(self, run: str, **facts: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path.with_name(".ledger.lock"))
        with writing(self.path), lock, self.path.open("a+b") as file:
            file.seek(0)
            text = file.read()
            earlier = map(self._line, reversed(text.splitlines()))
            line = {"format": FORMAT, "run": run, "time": now(), **facts}
            line["previous"] = next((each.digest for each in earlier if each.facts), START)
            start = b"\n" if text and not text.endswith(b"\n") else b""
            file.write(start + json.dumps(line).encode() + b"\n")

    def entries(self, reporting: str | None = None) -> list[Entry]:
        """As they stand, or as they stood when the run `reporting` made its report."""
        runs: dict[str, dict[str, Any]] = {}
        for _, line, _ in self._lines(reporting):
            if {"run", "time"} <= line.keys():
                earlier = runs.get(line["run"], {})
                runs[line["run"]] = earlier | line | {"time": earlier.get("time", line["time"])}
        return [_entry(facts) for facts in runs.values() if {"study", "tables"} <= set(facts)]

    def runs(self, reporting: str | None = None) -> set[str]:
        """The ids of all, be their lines withheld or not."""
        return {line.facts["run"] for line in self._lines(reporting) if "run" in line.facts}

    def withheld_lines(self) -> int:
        return sum("withheld" in line.facts for line in self._lines())

    def broken_lines(self, reporting: str | None = None) -> list[int]:
        """The numbers of the lines that do not follow from the line before."""
        broken, before = [], {START}
        for number, (_, facts, digest) in enumerate(self._lines(reporting), start=1):
            if facts and facts["previous"] not in before:
                broken.append(number)
            before = {digest} if facts else {digest, *before}  # 0.2.0 went on from a torn line
        return broken

    def extract(self, runs: Container[str]) -> bytes:
        """Other runs' lines are left as their hashes, so that the chain can still be checked."""
        lines = []
        for text, facts, digest in self._lines():
            stub = {"withheld": digest} | {k: facts[k] for k in ("run", "previous") if k in facts}
            lines.append(text if facts.get("run") in runs else json.dumps(stub).encode())
        return b"".join(line + b"\n" for line in lines)

    def _lines(self, reporting: str | None = None) -> list[_Line]:
        lines = []
        for text in self.path.read_bytes().splitlines() if self.path.exists() else []:
            lines.append(line := self._line(text))
            if reporting and line.facts.get("run") == reporting and line.facts.get("reporting"):
                break
        return lines

    def _line(self, text: bytes) -> _Line:
        try:
            facts = dict(json.loads(text))
        except (ValueError, TypeError):
            facts = {}
        digest = (self._is_extract and facts.get("withheld")) or hashlib.sha256(text).hexdigest()
        return _Line(text, facts if facts.get("previous") else {}, digest)


def _entry(facts: dict[str, Any]) -> Entry:
    """The chain forbids rewriting a line, so those of format 1 are completed as they are read."""
    if "kind" not in facts:
        stages = facts.get("pipelines") or [""]
        fitted = facts.get("status") == "finished" and {"train", "forecast", "heatwave"} & {*stages}
        kind = {"forecast": "forecast", "heatwave": "precursors"}.get(stages[0], "impacts")
        facts = facts | {"kind": kind, "trained": bool(fitted)}
    return Entry(**{each.name: facts[each.name] for each in fields(Entry) if each.name in facts})


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
