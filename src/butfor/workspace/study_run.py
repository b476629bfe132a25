"""One study in one workspace, with the settings of one run."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from butfor.graph.kind import Kind
from butfor.nested import flatten
from butfor.report.provenance import hash_of
from butfor.study.run import MACHINE, RunSettings
from butfor.workspace import DEFAULT_STUDY


@dataclass(frozen=True)
class StudyRun:
    root: Path
    name: str
    kind: Kind
    """What `kedro run` runs without `--pipeline`."""
    settings: RunSettings
    written: Mapping[str, Any]
    """The study file as it is."""
    overrides: Mapping[str, Any]

    @property
    def folder(self) -> Path:
        return self.root / "data" / self.name

    @property
    def study_hash(self) -> str:
        return hash_of(self.settings.stored()["study"])

    @property
    def passed(self) -> dict[str, Any]:
        """The `--params` that can change a number."""
        return {key: value for key, value in self.overrides.items() if key not in MACHINE}

    def command(self, stages: Iterable[str], nodes: Iterable[str] = ()) -> str:
        words, chosen = ["kedro", "run"], list(stages)
        if self.name != DEFAULT_STUDY:
            words += ["--env", self.name]
        if chosen != list(self.kind.pipelines):
            words += ["--pipelines" if len(chosen) > 1 else "--pipeline", ",".join(chosen)]
        if only := ",".join(nodes):
            words += ["--nodes", only]
        given = [f"{k}={_typed(v)}" for k, v in flatten(self.passed).items()]
        return shlex.join([*words, "--params", ",".join(given)] if given else words)


def _typed(value: Any) -> str:
    """As YAML, which is how `--params` is read, and without the commas at which it is split."""
    style = '"' if "," in yaml.safe_dump(value) else None
    text = yaml.safe_dump(value, default_style=style, allow_unicode=True, width=2**31)
    return text.removesuffix("...\n").strip().replace(",", r"\x2C")
