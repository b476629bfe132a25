"""The one dataset type that a workspace's catalog names."""

import base64
import copy
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError, MemoryDataset
from kedro_datasets._typing import ImagePreview, JSONPreview, TablePreview

from butfor.errors import ButforError
from butfor.graph.steps import PARAMS
from butfor.graph.stores import Image, Json, Memory, Origin, Source, Stored, Table, Tables
from butfor.record.history import provenance_of
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage, Lineages

_FRAME = 457 / 300  # the width of a preview in kedro-viz, over its height


class StudyDataset(AbstractDataset[Any, Any]):
    """The dataset that a kind declares under `name`. `filepath` keeps a stored one elsewhere."""

    def __new__(cls, *, name: str, study: Lineages, **_: Any) -> "StudyDataset":
        """kedro-viz tells the type of a preview from the class."""
        lineage = study.holding(name)
        if not (lineage and _can_serve(lineage)):
            return super().__new__(cls)
        if name == lineage.kind.table:
            return super().__new__(_TableDataset)
        return super().__new__(_PREVIEWED.get(type(lineage.stores[name]), cls))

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
        if self._name.startswith(PARAMS):  # another kind's, which only kedro-viz asks for
            return None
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
        """Paths within the workspace, since a built site of kedro-viz may be published."""
        if not self._found or not _can_serve(self._found):
            return {}
        run, paths = self._found.run, []
        if isinstance(self._store, Stored):
            paths = [(run.folder.relative_to(run.root) / self._store.path).as_posix()]
        elif isinstance(self._store, Source):
            with suppress(ButforError):  # loading says which file is missing
                paths = list(self._found.input_files(self._name))
        others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
        return {"filepath": paths[0] + others} if paths else {}

    def _previewed(self) -> Any:
        """Its data, or else a sentence on why there are none."""
        if isinstance(self._store, Stored) and not self._exists():
            kind, run = self._lineage.kind, self._lineage.run
            return f"Not made yet. Run: {run.command(kind.stages)}"
        try:
            return self._lineage.load(self._name)
        except ButforError as error:
            return str(error)


def _can_serve(lineage: Lineage) -> bool:
    """kedro-viz asks for every kind's datasets, whatever the study."""
    return isinstance(lineage.run.settings, lineage.kind.settings)


class _TableDataset(StudyDataset):
    def preview(self) -> TablePreview:
        """As text, since kedro-viz sends strict JSON, which has no NaN or infinity."""
        table = self._previewed()
        if isinstance(table, str):
            table = pd.DataFrame({"No preview": [table]})
        head = (table if isinstance(table, pd.DataFrame) else next(iter(vars(table).values())))[:20]
        head = head.reset_index(drop=head.index.names == [None])
        shown = head.map(lambda value: f"{value:.4g}" if isinstance(value, float) else str(value))
        return TablePreview(shown.to_dict(orient="split"))


class _ImageDataset(StudyDataset):
    def preview(self) -> ImagePreview:
        """Padded to the shape of kedro-viz's frame, which would stretch or crop any other."""
        import PIL.Image
        import PIL.ImageOps

        if isinstance(png := self._previewed(), str):
            return ImagePreview("")
        figure, padded = PIL.Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
        width = max(figure.width, round(figure.height * _FRAME))
        size = width, round(width / _FRAME)
        PIL.ImageOps.pad(figure, size, color="white").save(padded, "png")
        return ImagePreview(base64.b64encode(padded.getvalue()).decode())


class _JsonDataset(StudyDataset):
    def preview(self) -> JSONPreview:
        data = self._previewed()
        return JSONPreview(json.dumps({"No preview": data} if isinstance(data, str) else data))


_PREVIEWED: dict[type, type[StudyDataset]] = {
    Table: _TableDataset,
    Tables: _TableDataset,
    Image: _ImageDataset,
    Json: _JsonDataset,
}
