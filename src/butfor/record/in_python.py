"""A run on data frames: in memory, and in the ledger of the workspace around it, if any."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import yaml

from butfor.graph.files import write_whole
from butfor.graph.running import InMemory
from butfor.graph.stores import Parts, Stored
from butfor.record.bundle import write_bundle
from butfor.record.code import code_files
from butfor.record.history import provenance_of
from butfor.record.ledger import PATH, Ledger
from butfor.record.lineage import Lineage
from butfor.record.recorder import Recorder
from butfor.record.stored import StoredRun
from butfor.workspace.asking import check_answerable, parse_settings
from butfor.workspace.config import study_file, workspace_around
from butfor.workspace.study_run import StudyRun

NAME, IN_LEDGER = "study", "(from Python)"


class PythonRun(InMemory):
    def __init__(self, lineage: Lineage, ledger: Ledger | None) -> None:
        super().__init__(lineage.kind, lineage.run.settings, lineage.given)
        self._lineage, self._ledger = lineage, ledger
        self._recorder = ledger and Recorder(
            lineage, list(self.kind.stages), ledger, study=IN_LEDGER
        )

    @classmethod
    def of(
        cls, kind: str, table: pd.DataFrame, written: dict[str, Any], sources: Mapping[str, Any]
    ) -> "PythonRun":
        """Finished, up to its findings."""
        declared, settings = parse_settings(written, kind)
        check_answerable([declared], settings, written=written)
        given = {declared.table: table, **sources}
        for name, source in declared.sources.items():
            if name not in given or isinstance(given[name], dict):
                read = source.read(settings, Path.cwd())
                given[name] = read | given[name] if name in given else read
        root = workspace_around(Path.cwd())
        study = StudyRun(root or Path.cwd(), NAME, declared, settings, written, {})
        run = cls(Lineage(study, declared, given), Ledger(root) if root else None)
        run._find()
        return run

    def save(self, name: str, data: Any) -> None:
        if self._recorder:
            self._recorder.saving(name, data)
        super().save(name, data)

    def bundle(self, path: Path) -> str:
        """Through a workspace of its own, in which the report is made again."""
        run, kind = self._lineage.run, self.kind
        with TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            self._furnish(root)
            lineage, ledger = (
                Lineage(replace(run, root=root), kind, self._lineage.given),
                Ledger(root),
            )
            recorder = Recorder(lineage, [], ledger, study=IN_LEDGER, alone=not self._ledger)
            recorder.loaded(kind.table, self.values[kind.table])
            recorder.note(trained=True, reporting=True)
            reported = kind.report.layers()["report"]
            kept = {name: data for name, data in self.values.items() if name not in reported}
            again = InMemory(
                kind,
                run.settings,
                kept | {kind.named("provenance"): provenance_of(lineage, ledger)},
            )
            again.make(*reported)
            for name in kind.producers:
                data = again.values[name]
                if isinstance(kind.stores[name], Parts):
                    data = {part: load() for part, load in data.items()}
                if isinstance(kind.stores[name], Stored):
                    lineage.save(name, data)
            recorder.end("finished")
            return write_bundle(
                [StoredRun(root, NAME, kind, kind.named("report"), lineage.given)], path
            )

    def _find(self) -> None:
        kind, recorder = self.kind, self._recorder
        reported, provenance = kind.report.layers()["report"], kind.named("provenance")
        if recorder:
            recorder.loaded(kind.table, self.values[kind.table])
        try:
            self.make(*(name for name in kind.producers if name not in reported))
        except BaseException as error:
            if recorder:
                recorder.end("failed" if isinstance(error, Exception) else "killed", str(error))
            raise
        if recorder:
            recorder.loading(provenance)
            recorder.end("finished")
        self.values[provenance] = provenance_of(self._lineage, self._ledger)

    def _furnish(self, root: Path) -> None:
        run = self._lineage.run
        written = run.settings.stored()
        written["study"]["kind"] = self.kind.name
        write_whole(study_file(root, NAME), yaml.safe_dump(written, sort_keys=False).encode())
        for name, path in code_files(run.settings.own_code, run.root).items():
            if name.endswith(".py"):
                write_whole(root / name, path.read_bytes())
        if self._ledger:
            write_whole(root / PATH, self._ledger.path.read_bytes())
