"""One study in one workspace, and what each of its stages depends on."""

import shlex
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from butfor.report.provenance import hash_of, versions
from butfor.study.run import RunSettings
from butfor.workspace import DEFAULT_STUDY
from butfor.workspace.files import sha256

_DATA = ("inputs", "study", "versions")
_MODELS = (*_DATA, "seed", "learners", "trees", "candidates")
_REPLICATE = (*_MODELS, "confidence", "retune")
_EVERYTHING = ("inputs", "settings", "versions")

# In running order. `workers` and `scheduler` are nowhere, since they change no number.
DEPENDS_ON = {
    "ingest": _DATA,
    "features": _DATA,
    "train": _MODELS,
    "attribute": (*_MODELS, "confidence", "predictions"),
    "simulate": (*_REPLICATE, "replicates"),
    "diagnose": (*_MODELS, "predictions"),
    "report": (*_REPLICATE, "replicates", "predictions", "titles"),
    "forecast": _EVERYTHING,
    "heatwave": _EVERYTHING,
}
ATTRIBUTION = list(DEPENDS_ON)[:7]


class StudyRun:
    def __init__(
        self, root: Path, name: str, settings: RunSettings, overrides: Mapping[str, Any]
    ) -> None:
        self.root, self.name, self.settings, self.overrides = root, name, settings, overrides
        self.folder = root / "data" / name

    @cached_property
    def input_hashes(self) -> dict[str, str]:
        files = self.settings.input_files(self.root) | self.settings.learner_files(self.root)
        return {written: sha256(path) for written, path in files.items()}

    @property
    def table_hashes(self) -> dict[str, str]:
        return {name: self.input_hashes[name] for name in self.settings.table_files(self.root)}

    @property
    def stored_settings(self) -> dict[str, Any]:
        """As plain values, without where they ran."""
        return self.settings.model_dump(mode="json", exclude={"workers", "scheduler"})

    @property
    def study_hash(self) -> str:
        return hash_of(self.stored_settings["study"])

    def made_from(self, stage: str) -> dict[str, Any]:
        """All that a stage's outputs follow from. They are current while this stays the same."""
        return {name: self._dependencies[name] for name in DEPENDS_ON[stage]}

    @property
    def replicate_key(self) -> str:
        """The same for all runs whose replicates are interchangeable, however many they want."""
        return hash_of({name: self._dependencies[name] for name in _REPLICATE})[:16]

    def command(self, stages: Iterable[str] = ()) -> str:
        words = ["kedro", "run"]
        if self.name != DEFAULT_STUDY:
            words += ["--env", self.name]
        if chosen := list(stages):
            words += ["--pipelines" if len(chosen) > 1 else "--pipeline", ",".join(chosen)]
        given = {
            k: v for k, v in flatten(self.overrides).items() if k not in ("workers", "scheduler")
        }
        if given:
            words += ["--params", ",".join(f"{key}={value}" for key, value in given.items())]
        return shlex.join(words)

    @cached_property
    def _dependencies(self) -> dict[str, Any]:
        """Titles and outside predictions stand apart, so that a new one costs no long refit."""
        stored = self.stored_settings
        study = stored["study"]
        titles = [part.pop("title", None) for part in [study, *study.get("worlds", {}).values()]]
        study.pop("source", None)
        outside = study.pop("predictions", {})
        hashes = dict(self.input_hashes)
        theirs = {path: hashes.pop(path) for path in set(outside.values())}
        return stored | {
            "inputs": hashes,
            "study": hash_of(study),
            "titles": titles,
            "predictions": {name: theirs[path] for name, path in outside.items()},
            "settings": hash_of(self.stored_settings),
            "versions": versions(),
        }


def describe_stages(stages: list[str]) -> str:
    return "all pipelines" if stages == ATTRIBUTION else ", ".join(stages)


def flatten(nested: Mapping[str, Any]) -> dict[str, Any]:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        inner = flatten(value) if isinstance(value, Mapping) else None
        flat |= {key: value} if inner is None else {f"{key}.{k}": v for k, v in inner.items()}
    return flat


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Each setting that differs, with its two values."""
    old, new = flatten(before), flatten(after)
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
