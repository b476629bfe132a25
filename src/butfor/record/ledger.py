"""`data/ledger.jsonl`: an append-only record of every run, which outlives MLflow's.

Each line holds the hash of the line before it, so an edit or a removal in the middle shows.
"""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

FORMAT = 2


@dataclass
class Entry:
    """One run, gathered from its lines."""

    run: str
    time: str
    study: str
    kind: str
    pipelines: list[str]
    tables: dict[str, str]
    inputs: dict[str, str]
    settings: dict[str, Any]
    variant: str
    mlflow_run: str | None = None
    trained: bool = False
    status: str = "unfinished"
    reason: str = ""
    headline: dict[str, dict[str, float]] = field(default_factory=dict)

    def is_on(self, tables: dict[str, str]) -> bool:
        """The same content under any name, or the same name with any content."""
        return bool({*self.tables, *self.tables.values()} & {*tables, *tables.values()})


class Ledger:
    def __init__(self, root: Path) -> None:
        self.path = root / "data" / "ledger.jsonl"

    def append(self, run: str, **facts: Any) -> None:
        self.path.parent.mkdir(exist_ok=True)
        with FileLock(self.path.with_name(".ledger.lock")), self.path.open("a+b") as file:
            file.seek(0)
            text = file.read()
            line = {"format": FORMAT, "run": run, "time": _now(), **facts}
            line["previous"] = _digest((text.splitlines() or [b""])[-1])
            # A power cut may have torn the last line. It stays, and this one starts afresh.
            start = b"\n" if text and not text.endswith(b"\n") else b""
            file.write(start + json.dumps(line).encode() + b"\n")

    def entries(self) -> list[Entry]:
        runs: dict[str, dict[str, Any]] = {}
        for line in filter(None, map(_parse, self._lines())):
            facts = {key: value for key, value in line.items() if key not in ("format", "previous")}
            earlier = runs.get(line["run"], {})
            runs[line["run"]] = earlier | facts | {"time": earlier.get("time", line["time"])}
        return [Entry(**_from_format_1(facts)) for facts in runs.values() if "study" in facts]

    def broken_lines(self) -> list[int]:
        """The numbers of the lines that do not follow from the line before."""
        lines = self._lines()
        pairs = enumerate(zip([b"", *lines], lines, strict=False), start=1)
        return [n for n, (before, line) in pairs if _parse(line).get("previous") != _digest(before)]

    def _lines(self) -> list[bytes]:
        return self.path.read_bytes().splitlines() if self.path.exists() else []


def _from_format_1(facts: dict[str, Any]) -> dict[str, Any]:
    """The chain of hashes forbids rewriting a line, so old ones are completed as they are read."""
    if "kind" in facts:
        return facts
    stages = facts["pipelines"]
    kind = {"forecast": "forecast", "heatwave": "precursors"}.get(stages[0], "impacts")
    fitted = facts.get("status") == "finished" and {"train", "forecast", "heatwave"} & set(stages)
    return facts | {"kind": kind, "trained": bool(fitted or facts.get("headline"))}


def _parse(line: bytes) -> dict[str, Any]:
    try:
        facts = json.loads(line)
    except ValueError:
        return {}
    return facts if isinstance(facts, dict) and {"run", "time"} <= set(facts) else {}


def _digest(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
