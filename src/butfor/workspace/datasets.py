"""What the pipelines store. Every file is written whole, and every dataset can list its files."""

import base64
import json
import pickle
import pkgutil
from abc import abstractmethod
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
from kedro.io import AbstractDataset
from kedro_datasets._typing import ImagePreview, JSONPreview, TablePreview
from kedro_datasets.pandas import ParquetDataset

from butfor.workspace.files import replacing, write_whole
from butfor.workspace.study_run import StudyRun

Metadata = dict[str, Any] | None


class Stored(AbstractDataset[Any, Any]):
    """Files in one stage's folder, for which that stage's manifest vouches."""

    def __init__(self, *, filepath: str, metadata: Metadata = None) -> None:
        self.path, self.metadata = Path(filepath), metadata

    def files(self) -> list[Path]:
        return [self.path]

    @abstractmethod
    def load(self) -> Any: ...

    def _exists(self) -> bool:
        return all(path.exists() for path in self.files())

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.path.as_posix()}


class Table(Stored):
    def load(self) -> pd.DataFrame:
        return read_table(self.path)

    def save(self, data: pd.DataFrame) -> None:
        write_table(self.path, data)

    def preview(self) -> TablePreview:
        return preview_table(self.load())


class _Dataclass(Stored):
    def __init__(self, *, filepath: str, holds: str, metadata: Metadata = None) -> None:
        super().__init__(filepath=filepath, metadata=metadata)
        self._import_path = holds

    @property
    def _holds(self) -> Any:
        return pkgutil.resolve_name(self._import_path)


class Tables(_Dataclass):
    """A dataclass of tables, as one Parquet file per field in the folder `filepath`."""

    def files(self) -> list[Path]:
        return [self.path / f"{field.name}.parquet" for field in fields(self._holds)]

    def load(self) -> Any:
        return self._holds(*map(read_table, self.files()))

    def save(self, data: Any) -> None:
        for path in self.files():
            write_table(path, getattr(data, path.stem))

    def preview(self) -> TablePreview:
        return preview_table(read_table(self.files()[0]))


class Models(_Dataclass):
    """A list of dataclasses, pickled as plain dictionaries so that it names no class of ours."""

    def load(self) -> list[Any]:
        return [self._holds(**parts) for parts in pickle.loads(self.path.read_bytes())]

    def save(self, data: list[Any]) -> None:
        write_whole(self.path, pickle.dumps([vars(model) for model in data]))


class Text(Stored):
    def load(self) -> str:
        return self.path.read_text(encoding="utf-8")

    def save(self, data: str) -> None:
        write_whole(self.path, data.encode())


class Json(Stored):
    def load(self) -> Any:
        return json.loads(self.path.read_bytes())

    def save(self, data: Any) -> None:
        write_whole(self.path, json.dumps(data, indent=2, allow_nan=False).encode())

    def preview(self) -> JSONPreview:
        return JSONPreview(self.path.read_text(encoding="utf-8"))


class Image(Stored):
    def load(self) -> bytes:
        return self.path.read_bytes()

    def save(self, data: bytes) -> None:
        write_whole(self.path, data)

    def preview(self) -> ImagePreview:
        return ImagePreview(base64.b64encode(self.load()).decode())


class CsvFolder(Stored):
    """CSV texts by name. Saving removes the tables of an earlier run, so the two never mix."""

    def files(self) -> list[Path]:
        return sorted(self.path.glob("*.csv"))

    def load(self) -> dict[str, str]:
        return {path.stem: path.read_text(encoding="utf-8") for path in self.files()}

    def save(self, data: dict[str, str]) -> None:
        for path in self.files():
            path.unlink()
        for name, text in data.items():
            write_whole(self.path / f"{name}.csv", text.encode())

    def _exists(self) -> bool:
        return bool(self.files())


class Replicates(AbstractDataset[Any, Any]):
    """One file per finished replicate, in a folder named for everything that it follows from.

    Loading gives a loader by name, as Kedro's partitioned datasets do; saving adds to the folder.
    """

    def __init__(self, *, study: StudyRun, metadata: Metadata = None) -> None:
        self._run, self.metadata = study, metadata
        self._parent = study.folder / "simulate" / "replicates"

    def load(self) -> dict[str, Any]:
        paths = (self._parent / self._run.replicate_key).glob("*.parquet")
        return {path.stem: ParquetDataset(filepath=str(path)).load for path in paths}

    def save(self, data: dict[str, pd.DataFrame]) -> None:
        for name, records in data.items():
            write_table(self._parent / self._run.replicate_key / f"{name}.parquet", records)

    def _exists(self) -> bool:
        return False  # more may always be wanted

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._parent.as_posix()}


def read_table(path: Path) -> pd.DataFrame:
    table = ParquetDataset(filepath=str(path)).load()
    pyarrow.default_memory_pool().release_unused()  # it would keep its buffers, some 100 MB
    return table


def write_table(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as partial:
        ParquetDataset(filepath=str(partial)).save(table)


def preview_table(table: pd.DataFrame) -> TablePreview:
    """As text, since kedro-viz sends strict JSON, which has no NaN or infinity."""
    head = table.head(20).reset_index(drop=table.index.names == [None])
    shown = head.map(lambda value: f"{value:.4g}" if isinstance(value, float) else str(value))
    return TablePreview(shown.to_dict(orient="split"))
