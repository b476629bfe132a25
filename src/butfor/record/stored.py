"""A finished run, opened with the settings that made it. It needs no catalog and no MLflow."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from butfor import __version__
from butfor.errors import ButforError
from butfor.graph.kind import Kind
from butfor.graph.stores import Stored
from butfor.kinds import every_kind, kind_named
from butfor.nested import differences
from butfor.record.code import allow_code, code_hashes
from butfor.record.lineage import Lineage
from butfor.record.manifest import Making, Manifest
from butfor.schema import parse
from butfor.workspace.config import load_study
from butfor.workspace.study_run import StudyRun


class StoredRun:
    def __init__(
        self, root: Path, study: str, kind: Kind, dataset: str, given: Mapping[str, Any] = {}
    ) -> None:
        """As the run that made `dataset` had it: the study file, with that run's `--params`."""
        run = load_study(root, study, {})
        if not (making := _making(run, kind, dataset)):
            raise ButforError(
                f"'{study}' has no finished run of the kind `{kind.name}`.\n"
                f"Run: {run.command(kind.stages)}"
            )
        self.making, self.settings = making, parse(kind.settings, making.settings)
        self.lineage = Lineage(
            load_study(root, study, making.overrides), kind, given, trusted=False
        )
        self.lineage.run_id, self.lineage.software = making.run, making.software

    def allow_code(self, *, trusted: bool) -> None:
        paths = [*self.settings.own_code, *self.lineage.run.settings.own_code]
        allow_code(paths, self.lineage.run.root, trusted=trusted)
        self.lineage.trusted = trusted

    def require(self, faults: list[str]) -> None:
        if faults:
            command = self.lineage.run.command(self.lineage.kind.stages)
            raise ButforError(f"{faults[0]}\nRun: {command}")

    def input_faults(self) -> list[str]:
        run, kind = self.lineage.run, self.lineage.kind
        if self.making.catalog:
            names = ", ".join(self.making.catalog)
            return [f"The run did not use butfor's own catalog: the workspace replaced {names}."]
        changed = differences(self.settings.stored(), run.settings.stored())
        # Another release filled in the sizes with its own defaults.
        used = kind.keys if self.making.software.get("butfor") == __version__ else {"study"}
        if keys := [key for key in changed if key.split(".")[0] in used]:
            return [f"conf/{run.name}/parameters.yml was changed: {', '.join(keys)}."]
        files = differences(self.making.inputs, self.lineage.inputs)
        return [f"{path} was changed." for path in files] + self.code_faults()

    def code_faults(self) -> list[str]:
        now = code_hashes(self.settings.own_code, self.lineage.run.root)
        return [
            f"{path} was changed."
            for path, then in self.making.code.items()
            if now.get(path) != then
        ]

    def output_faults(self, datasets: list[str]) -> list[str]:
        """Those that are missing, edited, or made from others than are stored now."""
        lineage, faults = self.lineage, []
        for name in [each for each in datasets if isinstance(lineage.stores[each], Stored)]:
            faults += [
                f"{self.shown(path)} {'was changed or added' if path.exists() else 'is missing'}."
                for path in lineage.spoilt(name)
            ]
            vouched = lineage.vouched(name)
            for key, digest in vouched.made_from.items() if vouched else []:
                source = key.removeprefix("results.")
                if source in datasets and lineage.digest(source) != digest:
                    here, there = (self.shown(lineage.home(each)) for each in (name, source))
                    faults.append(f"{here} was not made from the `{source}` that {there} holds.")
        return list(dict.fromkeys(faults))

    def shown(self, path: Path) -> str:
        return os.path.relpath(path, self.lineage.run.root)


def finished_runs(root: Path, study: str, only: str | None) -> list[StoredRun]:
    """One for each kind that has a report, or `only` for that kind."""
    run = load_study(root, study, {})
    kinds = [kind for kind in every_kind() if _making(run, kind, kind.named("report"))]
    kinds = [kind_named(only)] if only else kinds or [run.kind]
    return [StoredRun(root, study, kind, kind.named("report")) for kind in kinds]


def _making(run: StudyRun, kind: Kind, dataset: str) -> Making | None:
    manifest = Manifest.read(Lineage(run, kind).home(dataset))
    vouched = manifest.datasets.get(dataset)
    return manifest.makings[vouched.by] if vouched else None
