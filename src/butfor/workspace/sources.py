"""The files that a study names, as read-only datasets."""

import pkgutil
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError
from kedro_datasets._typing import TablePreview

from butfor.workspace.datasets import Metadata, preview_table
from butfor.workspace.study_run import StudyRun


class Source(AbstractDataset[None, Any]):
    """What the function `reader` returns for the study and the workspace's folder."""

    def __init__(self, *, study: StudyRun, reader: str, metadata: Metadata = None) -> None:
        self._run, self._reader, self.metadata = study, reader, metadata

    def load(self) -> Any:
        return pkgutil.resolve_name(self._reader)(self._run.settings.study, self._run.root)

    def save(self, data: None) -> None:
        raise DatasetError("A study's own files are never written to.")

    def _describe(self) -> dict[str, Any]:
        return {"reader": self._reader}


class SettingsSource(Source):
    """As `Source`, for a reader that needs all the settings and not just the study."""

    def load(self) -> Any:
        return pkgutil.resolve_name(self._reader)(self._run.settings, self._run.root)


class SourceTable(Source):
    def preview(self) -> TablePreview:
        table: pd.DataFrame = self.load()
        return preview_table(table)
