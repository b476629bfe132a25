"""A finished run, opened with the settings that made it. It needs no catalog and no MLflow."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from butfor.errors import ButforError
from butfor.graph.files import sha256
from butfor.graph.kind import Kind
from butfor.graph.stores import Stored
from butfor.kinds import every_kind, kind_named
from butfor.nested import differences
from butfor.record.code import allow_code, source_hash
from butfor.record.ledger import PATH, Entry, Ledger
from butfor.record.lineage import Lineage
from butfor.record.manifest import Making, Manifest
from butfor.schema import parse
from butfor.workspace.config import load_study
from butfor.workspace.study_run import StudyRun

REPORTED = re.compile(r"(report|annex)\.html|results\.json|figures/[^/]+\.png|tables/[^/]+\.csv")
CHANGED = "was changed, or its writing was interrupted"


class StoredRun:
    def __init__(
        self,
        root: Path,
        study: str,
        kind: Kind,
        dataset: str,
        given: Mapping[str, Any] = {},
        *,
        is_extract: bool = False,
    ) -> None:
        """As the run that made `dataset` had it: the study file, with that run's `--params`."""
        run = load_study(root, study, {})
        self.root, self.folder = root, run.folder / kind.report.folder
        if not (making := _making(run, kind, dataset)):
            raise ButforError(
                f"'{study}' has no finished run of the kind `{kind.name}`.\n"
                f"Run: {run.command(kind.stages)}"
            )
        self.making, self.is_by_this_source = making, making.software.get("source") == source_hash()
        run = load_study(root, study, making.overrides)
        self.lineage = Lineage(run, kind, given, trusted=False)
        self.lineage.run_id, self.ledger = making.run, Ledger(root, is_extract=is_extract)

    def entry(self) -> Entry | None:
        return next((each for each in self.ledger.entries() if each.run == self.making.run), None)

    def linked(self) -> dict[str, "StoredRun"]:
        """They share this one's ledger, which may be an extract."""
        for each in (runs := self.lineage.linked_runs()).values():
            each.ledger = self.ledger
        return runs

    def chain(self) -> list["StoredRun"]:
        """This run, and then all whose answers it rests on."""
        return [self, *(run for each in self.linked().values() for run in each.chain())]

    def allow_code(self, *, trusted: bool) -> None:
        paths = [path for each in self.chain() for path in each.lineage.run.settings.own_code]
        allow_code(paths, self.root, trusted=trusted)
        self.lineage.trusted = trusted

    def require(self, faults: list[str]) -> None:
        if faults:
            command = self.lineage.run.command(self.lineage.kind.stages)
            raise ButforError(f"{faults[0]}\nRun: {command}")

    def report_files(self) -> dict[str, Path]:
        """Those that were made with the page, whichever release made them."""
        manifest, ours = Manifest.read(self.folder), self.making.model_dump(exclude={"run"})
        return {
            name: self.folder / name
            for each in manifest.datasets.values()
            if manifest.makings[each.by].model_dump(exclude={"run"}) == ours
            for name in each.files
            if REPORTED.fullmatch(name)
        }

    def study_faults(self) -> list[str]:
        run, then = self.lineage.run, self.making.settings
        with suppress(ButforError):  # fills in the defaults of keys that are newer than the run
            then = parse(type(run.settings), then).stored()
        # Another release filled in the sizes with its own defaults.
        used = self.lineage.kind.keys if self.is_by_this_source else {"study"}
        keys = [k for k in differences(then, run.settings.stored()) if k.split(".")[0] in used]
        return [f"conf/{run.name}/parameters.yml was changed: {', '.join(keys)}."] if keys else []

    def input_faults(self) -> list[str]:
        if self.making.catalog:
            names = ", ".join(self.making.catalog)
            return [f"The run did not use butfor's own catalog: the workspace replaced {names}."]
        changed = list(differences(self.making.inputs, self.lineage.inputs))
        if not self.is_by_this_source:  # it may come with other tables of its own
            changed = [n for n in changed if (self.root / n).exists() or n in self.lineage.given]
        return [f"{name} was changed." for name in changed] + self.code_faults()

    def code_faults(self) -> list[str]:
        """Of the workspace's modules. An installed one is a library like any other."""
        paths = {self.root / n: h for n, h in self.making.code.items() if n.endswith(".py")}
        changed = [path for path in paths if not path.is_file() or sha256(path) != paths[path]]
        return [f"{self.shown(path)} was changed." for path in changed]

    def report_faults(self) -> list[str]:
        """Is the report as its run left it, and of the study as it stands?"""
        return self.study_faults() or self.input_faults() or self.file_faults(self.folder)

    def file_faults(self, folder: Path) -> list[str]:
        """By its manifest alone, so for any release. Only a report's files must still be there."""
        datasets, needed = Manifest.read(folder).datasets.values(), self.report_files().values()
        hashes = {(folder / name, digest) for e in datasets for name, digest in e.files.items()}
        return [
            f"{self.shown(path)} {CHANGED if path.is_file() else 'is missing'}."
            for path in sorted(dict(hashes))
            if ((path, sha256(path)) not in hashes if path.is_file() else path in needed)
        ]

    def output_faults(self, datasets: list[str]) -> list[str]:
        """Those that are missing, edited, or made from others than are stored now."""
        lineage, faults = self.lineage, []
        for name in [each for each in datasets if isinstance(lineage.stores[each], Stored)]:
            faults += [
                f"{self.shown(path)} {CHANGED if path.exists() else 'is missing'}."
                for path in lineage.spoilt(name)
            ]
            vouched = lineage.vouched(name)
            for key, digest in vouched.made_from.items() if vouched else []:
                source = key.removeprefix("results.")
                if source in datasets and lineage.digest(source) != digest:
                    here, there = (self.shown(lineage.home(each)) for each in (name, source))
                    faults.append(f"{here} was not made from the `{source}` that {there} holds.")
        return list(dict.fromkeys(faults))

    def ledger_faults(self) -> list[str]:
        """A break that the report has disclosed is no fault of the report's."""
        making, ledger, own = self.making, self.ledger, self.entry()
        if not making.run:
            return ["butfor 0.1.0 kept no record to verify them by, so run the study again."]
        if broken := sorted(set(ledger.broken_lines()) - set(ledger.broken_lines(making.run))):
            return [f"{PATH} was altered at or just before line {broken[0]}."]
        if not own or (own.settings, own.inputs) != (making.settings, making.inputs | making.code):
            return [f"{PATH} lacks the run that made {self.shown(self.folder)}."]
        return []

    def shown(self, path: Path) -> str:
        return os.path.relpath(path, self.root)


def finished_runs(root: Path, study: str, only: str | None, **of: Any) -> list[StoredRun]:
    """One for each of the study's reports, or `only` for that kind's.

    A report goes by its folder, since another release may have had the study under another kind.
    """
    run = load_study(root, study, {})
    own, folders = run.kind, {path.parent.name for path in run.folder.glob("*/results.json")}
    if only:
        kinds = [kind_named(only)]
    else:  # other kinds are slow to load
        possible = [own] if folders <= {own.report.folder} else every_kind(own)
        kinds = [kind for kind in possible if _making(run, kind, kind.named("report"))] or [own]
    by_folder = {kind.report.folder: kind for kind in kinds}
    chosen = [own if folder == own.report.folder else kind for folder, kind in by_folder.items()]
    return [StoredRun(root, study, kind, kind.named("report"), **of) for kind in chosen]


def _making(run: StudyRun, kind: Kind, dataset: str) -> Making | None:
    manifest, file = Manifest.read(run.folder / kind.report.folder), kind.stores[dataset]
    assert isinstance(file, Stored)
    vouched = manifest.datasets.get(dataset) or next(
        (each for each in manifest.datasets.values() if Path(file.path).name in each.files), None
    )
    return (
        manifest.makings[vouched.by]
        if vouched and isinstance(run.settings, kind.settings)
        else None
    )
