"""One `kedro run` in MLflow: a parent run and its children. Nothing here waits for MLflow."""

import math
import re
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.nested import flatten
from butfor.tracking.clerk import ask
from butfor.tracking.outbox import Outbox
from butfor.tracking.reading import Tracked

PARENT = "mlflow.parentRunId"

Loggers = Mapping[str, Callable[["Runs", Any], None]]


@dataclass(eq=False)
class Run:
    id: str = ""
    """Empty until MLflow has heard of the run."""
    unsent: list[tuple[list[Any], dict[str, str], dict[str, str]]] = field(default_factory=list)
    """Metrics, parameters and tags."""


class Runs:
    def __init__(
        self,
        root: Path,
        study: str,
        settings: Any,
        name: str,
        tags: Mapping[str, str],
        code: Mapping[str, Path],
    ) -> None:
        """`code` holds the user's modules, which each model takes with it."""
        self.settings, self._tags, self._code = settings, tags, code
        self._learners: dict[str, Run] = {}
        self._candidates: list[tuple[Run, Mapping[str, Any], int]] = []
        self._earlier: list[Tracked] = []
        self.outbox, self.parent = Outbox(), Run()
        self.outbox.send(lambda: self._connect(root, study))
        self.outbox.send(lambda: self._create(self.parent, name, {"kind": "run"}))
        self.log(self.parent, params=flatten(settings.stored()))

    def earlier(self) -> list[Tracked]:
        """The runs that the store held when this one began."""
        self.outbox.wait(until=lambda: self.parent.id)
        return self._earlier

    def child(self, name: str, *, kind: str, parent: Run | None = None) -> Run:
        """A run that stays open until this `kedro run` ends."""
        run, above = Run(), parent or self.parent
        self.outbox.send(lambda: self._create(run, name, {"kind": kind, PARENT: above.id}))
        return run

    def record(self, name: str, *, kind: str, parent: Run | None = None, **logged: Any) -> Run:
        """A finished run, with whatever `log` takes."""
        run = self.child(name, kind=kind, parent=parent)
        self.log(run, **logged)
        self._call("set_terminated", run)
        return run

    def learner(self, name: str) -> Run:
        if name not in self._learners:
            self._learners[name] = self.child(name, kind="learner")
            self.log(self._learners[name], params={"learner": name})
        return self._learners[name]

    def candidate(
        self,
        parent: Run,
        learner: str,
        number: int,
        shape: Mapping[str, Any],
        metrics: Mapping[str, float],
    ) -> Run:
        self._candidates.append((parent, shape, number))
        name, params = f"{learner} {number}", {"learner": learner, "candidate": number, **shape}
        return self.record(name, kind="candidate", parent=parent, params=params, metrics=metrics)

    def log(
        self,
        run: Run,
        *,
        params: Mapping[str, Any] = {},
        metrics: Mapping[str, Any] = {},
        steps: Iterable[tuple[str, int, float]] = (),
        tags: Mapping[str, object] = {},
    ) -> None:
        """Nested `metrics` go by dotted names, and only the finite numbers among them.

        MLflow would store infinity as 1.8e308.
        """
        now, numbers = int(time.time() * 1000), flatten(metrics).items()
        values = [*((k, 0, v) for k, v in numbers if isinstance(v, Real)), *steps]
        measured = [(_safe(k), float(v), now, int(n)) for k, n, v in values if math.isfinite(v)]
        run.unsent.append((measured, _as_text(params), _as_text(tags)))
        self.outbox.send(lambda: self._catch_up(run))

    def tag(self, run: Run, key: str, value: object) -> None:
        self.log(run, tags={key: value})

    def text(self, run: Run, text: str, file: str) -> None:
        self._call("log_text", run, text, file)

    def table(self, run: Run, table: pd.DataFrame, file: str) -> None:
        self._call("log_table", run, table, file)

    def model(self, run: Run, model: Any, shape: Mapping[str, Any], *, tag: str = "") -> None:
        """Named for the candidate that has its `shape`. The parent's `tag` gets its address."""
        from butfor.tracking.model import packed  # it loads the learners' libraries

        numbers = [n for parent, tried, n in self._candidates if parent is run and tried == shape]
        named = {"learner": model.learner} | ({"candidate": numbers[0]} if numbers else {})
        name = re.sub(r"[^\w -]", "_", " candidate ".join(map(str, named.values())))
        parts = name, _as_text({**named, **shape}), packed(model, self._code)
        self.outbox.send(lambda: ask("log_model", self._uri, run.id, *parts))
        if tag:
            self.outbox.send(
                lambda: ask(
                    "log", self._uri, self.parent.id, [], {}, {tag: f"runs:/{run.id}/model"}
                )
            )

    def end(self, ledger_id: str, status: str) -> None:
        """Close whatever a `kedro run` left open, this one or an earlier one."""
        self.outbox.send(lambda: ask("end", self._uri, self._experiment, ledger_id, status))

    def _call(self, method: str, run: Run, *arguments: Any) -> None:
        self.outbox.send(lambda: ask("call", self._uri, method, run.id, *arguments))

    def _connect(self, root: Path, study: str) -> None:
        self._uri, self._experiment, self._earlier = ask("connect", root, study)

    def _create(self, run: Run, name: str, tags: Mapping[str, str]) -> None:
        own = [each[2] for each in run.unsent[:]]  # which saves a transaction
        every = dict(ChainMap(*reversed(own), dict(tags), dict(self._tags)))
        run.id = ask("create", self._uri, self._experiment, name, every)
        for each in own:
            each.clear()

    def _catch_up(self, run: Run) -> None:
        """All that is waiting goes in one batch, since each costs MLflow a transaction."""
        if batches := run.unsent[:]:
            metrics, params, tags = zip(*batches, strict=True)
            merged = (dict(ChainMap(*reversed(part))) for part in (params, tags))
            ask("log", self._uri, run.id, [m for each in metrics for m in each], *merged)
            del run.unsent[: len(batches)]


def _as_text(values: Mapping[str, Any]) -> dict[str, str]:
    return {_safe(key): str(value) for key, value in values.items() if value is not None}


def _safe(name: str) -> str:
    """Names hold users' columns and labels. Characters that MLflow refuses go by their code."""
    return re.sub(r"[^\w.\- ]", lambda found: f"_{ord(found[0]):x}_", name)[:250]
