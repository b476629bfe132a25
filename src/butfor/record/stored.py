"""A finished attribution, opened with the settings that made it. It needs no MLflow store."""

from dataclasses import dataclass, fields
from pathlib import Path

from kedro.io import DataCatalog

from butfor.errors import ButforError
from butfor.kinds.impacts.findings import Findings
from butfor.record.manifest import Manifest, read_manifest, stage_of
from butfor.schema import parse
from butfor.study.settings import Settings
from butfor.workspace.config import StudyConfigLoader, study_file
from butfor.workspace.datasets import Stored
from butfor.workspace.files import sha256
from butfor.workspace.study_run import ATTRIBUTION, StudyRun, differences


@dataclass(frozen=True)
class StoredReport:
    run: StudyRun
    """The study file as it is now, with the `--params` that the report was made with."""
    manifest: Manifest
    catalog: DataCatalog

    @classmethod
    def open(cls, root: Path, name: str) -> "StoredReport":
        study_file(root, name)
        manifest = read_manifest(root / "data" / name / "report")
        if manifest is None or "report.html" not in manifest.files:
            raise ButforError(
                f"This command reads an attribution, and '{name}' has no finished one.\n"
                f"Run: kedro run --env {name}"
            )
        loader = StudyConfigLoader(str(root / "conf"), name, manifest.overrides)
        return cls(loader.run, manifest, DataCatalog.from_config(loader["catalog"]))

    @property
    def settings(self) -> Settings:
        return parse(Settings, self.manifest.settings)

    def findings(self) -> Findings:
        parts = [field.name for field in fields(Findings) if field.name != "settings"]
        return Findings(self.settings, **{part: self.catalog.load(part) for part in parts})

    def checked_findings(self) -> Findings:
        if faults := self.output_faults():
            raise ButforError(f"{faults[0]}\nRun: {self.run.command()}")
        return self.findings()

    def output_faults(self) -> list[str]:
        """Outputs that are missing, edited, or left by a run with other settings."""
        datasets = [self.catalog.get(name) for name in self.catalog.keys()]  # noqa: SIM118
        expected = {path for each in datasets if isinstance(each, Stored) for path in each.files()}
        return [
            fault
            for stage in ATTRIBUTION
            for fault in self._faults_in(
                stage, {p for p in expected if stage_of(self.run, p) == stage}
            )
        ]

    def _faults_in(self, stage: str, expected: set[Path]) -> list[str]:
        folder = self.run.folder / stage
        manifest = read_manifest(folder)
        if manifest is None:
            return [f"{self._shown(folder)}/manifest.json is missing."]
        reported = {key: self.manifest.made_from.get(key) for key in manifest.made_from}
        if changed := differences(manifest.made_from, reported):
            return [f"{self._shown(folder)} and the report differ in {', '.join(changed)}."]
        hashes = {folder / name: digest for name, digest in manifest.files.items()}
        return [
            f"{self._shown(path)} {'was changed or added' if path.exists() else 'is missing'}."
            for path in sorted(expected | set(hashes))
            if not path.exists() or hashes.get(path) != sha256(path)
        ]

    def _shown(self, path: Path) -> str:
        return path.relative_to(self.run.root).as_posix()
