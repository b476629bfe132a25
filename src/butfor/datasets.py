"""The one dataset type that a workspace's catalog names."""

import base64
import copy
import json
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError, MemoryDataset
from kedro_datasets._typing import ImagePreview, JSONPreview, TablePreview

from butfor.graph.stores import Image, Json, Memory, Origin, Stored, Table, Tables
from butfor.record.history import provenance_of
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage, Lineages


class StudyDataset(AbstractDataset[Any, Any]):
    """The dataset that a kind declares under `name`. `filepath` keeps a stored one elsewhere."""

    def __new__(cls, *, name: str, study: Lineages, **_: Any) -> "StudyDataset":
        """kedro-viz tells the type of a preview from the class."""
        lineage = study.holding(name)
        if lineage and name == lineage.kind.table:
            return super().__new__(_TableDataset)
        return super().__new__(_PREVIEWED.get(type(lineage and lineage.stores[name]), cls))

    def __init__(
        self,
        *,
        name: str,
        study: Lineages,
        filepath: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self._name, self._found = name, study.holding(name)
        study.served.add(name)
        self._memory = MemoryDataset(copy_mode="assign")
        self._store = self._found and self._found.stores[name]
        self._EPHEMERAL = isinstance(self._store, Memory)
        layer = self._found and {"kedro-viz": {"layer": self._found.kind.layer_of(name)}}
        self.metadata = metadata or layer
        if filepath and isinstance(self._store, Stored):
            self._store = self._lineage.stores[name] = copy.copy(self._store)
            self._store.path = filepath

    @property
    def _lineage(self) -> Lineage:
        if not self._found:
            raise DatasetError(f"No kind of study has a dataset '{self._name}'.")
        return self._found

    def load(self) -> Any:
        if isinstance(self._store, Origin):
            return provenance_of(self._lineage, Ledger(self._lineage.run.root))
        return self._memory.load() if self._EPHEMERAL else self._lineage.load(self._name)

    def save(self, data: Any) -> None:
        if self._EPHEMERAL:
            self._memory.save(data)
        elif isinstance(self._store, Stored):
            self._lineage.save(self._name, data)
        else:
            raise DatasetError(f"'{self._name}' is never written to.")

    def _exists(self) -> bool:
        files = self._lineage.files(self._name) if isinstance(self._store, Stored) else None
        return (
            not self._EPHEMERAL if files is None else bool(files) and all(map(Path.exists, files))
        )

    def _release(self) -> None:
        self._memory.release()

    def _describe(self) -> dict[str, Any]:
        if isinstance(self._store, Stored):
            return {"filepath": (self._lineage.run.folder / self._store.path).as_posix()}
        return {}


class _TableDataset(StudyDataset):
    def preview(self) -> TablePreview:
        """As text, since kedro-viz sends strict JSON, which has no NaN or infinity."""
        table = self.load()
        head = (table if isinstance(table, pd.DataFrame) else next(iter(vars(table).values())))[:20]
        head = head.reset_index(drop=head.index.names == [None])
        shown = head.map(lambda value: f"{value:.4g}" if isinstance(value, float) else str(value))
        return TablePreview(shown.to_dict(orient="split"))


class _ImageDataset(StudyDataset):
    def preview(self) -> ImagePreview:
        return ImagePreview(base64.b64encode(self.load()).decode())


class _JsonDataset(StudyDataset):
    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load()))


_PREVIEWED: dict[type, type[StudyDataset]] = {
    Table: _TableDataset,
    Tables: _TableDataset,
    Image: _ImageDataset,
    Json: _JsonDataset,
}
