"""A run on data frames: in memory, and in the record of the workspace around it, if any."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import pandas as pd

from butfor.graph.files import write_whole
from butfor.graph.running import InMemory
from butfor.record.bundle import files_of, write_bundle
from butfor.record.code import code_files
from butfor.record.history import entry_for, provenance_of
from butfor.record.ledger import PATH, Ledger
from butfor.record.lineage import Lineage
from butfor.record.recorder import Recorder
from butfor.record.stored import StoredRun
from butfor.workspace.asking import check_answerable, parse_settings
from butfor.workspace.config import study_file, study_text, workspace_around
from butfor.workspace.study_run import StudyRun

NAME = "study"


class PythonRun(InMemory):
    """Finished, up to its results."""

    def __init__(
        self, kind: str, table: pd.DataFrame, written: dict[str, Any], sources: Mapping[str, Any]
    ) -> None:
        declared, settings = parse_settings(written, kind)
        check_answerable([declared], settings, written=written)
        given = {declared.table: table, **sources}
        for name, source in declared.sources.items():
            if name not in given or isinstance(given[name], dict):
                read = source.read(settings, Path.cwd())
                given[name] = read | given[name] if name in given else read
        super().__init__(declared, settings, given)
        root = workspace_around(Path.cwd())
        study = StudyRun(root or Path.cwd(), NAME, declared, settings, written, {})
        self._lineage = Lineage(study, declared, given)
        self.values |= {name: self._lineage.load(name) for name in declared.links}
        self._ledger = Ledger(root) if root else None
        self._recorder = Recorder(self._lineage, list(declared.stages), None) if root else None
        self._find()

    def load(self, name: str) -> Any:
        if self._recorder:
            self._recorder.loading(name)
        if name == self.kind.named("provenance") and name not in self.values:
            self.values[name] = provenance_of(self._lineage, self._ledger)
        data = super().load(name)
        if self._recorder:
            self._recorder.loaded(name, data)
        return data

    def save(self, name: str, data: Any) -> None:
        if self._recorder:
            self._recorder.saving(name, data)
        super().save(name, data)

    def bundle(self, path: Path) -> str:
        """Through a workspace of its own, whose ledger holds this run."""
        run, kind, given = self._lineage.run, self.kind, self._lineage.given
        with TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            write_whole(study_file(root, NAME), study_text(run, is_file=False).encode())
            for name, file in code_files(run.settings.own_code, run.root).items():
                if name.endswith(".py"):
                    write_whole(root / name, file.read_bytes())
            linked = self._lineage.linked_runs().values()
            for file in (f for each in linked for stored in each.chain() for f in files_of(stored)):
                write_whole(root / file.relative_to(run.root), file.read_bytes())
            lineage, ledger = Lineage(replace(run, root=root), kind, given), Ledger(root)
            lineage.run_id = self._lineage.run_id or uuid4().hex
            if self._ledger:
                write_whole(root / PATH, self._ledger.path.read_bytes())
            else:
                ledger.enter(entry_for(lineage, []), alone=True, status="finished", reporting=True)
            for name, data in self.report(provenance_of(lineage, ledger)).items():
                lineage.save(name, data)
            return write_bundle([StoredRun(root, NAME, kind, kind.named("report"), given)], path)

    def _find(self) -> None:
        kind, status, reason = self.kind, "finished", ""
        try:
            reported = kind.report.layers()["report"].keys() - {kind.named("results")}
            self.make(*(kind.producers.keys() - reported))
        except BaseException as error:
            status, reason = "failed" if isinstance(error, Exception) else "killed", str(error)
            raise
        finally:
            recorder, self._recorder = self._recorder, None
            if recorder:
                recorder.end(status, reason)
