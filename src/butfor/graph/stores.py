"""Where a dataset comes from, or how it is kept. Every file is written whole."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, get_args

import pandas as pd
import pyarrow

from butfor.answers.table import COLUMNS, Answers
from butfor.climate.twins import Twins
from butfor.errors import ButforError
from butfor.graph.brief import briefly
from butfor.graph.files import replacing, write_whole
from butfor.report.spreadsheets import csv_text

Reader = Callable[[Any, Path], Any]


@dataclass(frozen=True)
class Source:
    """Files that a study names. Both functions take the settings and the workspace's folder."""

    read: Reader
    files: Callable[[Any, Path], dict[str, Path]]
    """By their paths as written."""
    reads: str = "study"
    """The settings that it follows from. A dotted one is part of the study."""

    @classmethod
    def of_study(cls, read: Reader, files: Reader, reads: str = "study") -> "Source":
        """From functions that take the study alone."""
        return cls(lambda s, root: read(s.study, root), lambda s, root: files(s.study, root), reads)


@dataclass(frozen=True)
class Linked:
    """The `Answers` of other studies in the workspace, by their names, with their draws."""

    kind: str
    """Which they must be of. No chain of kinds may lead back to its start."""
    studies: Callable[[Any], list[str]]
    """From the settings."""


@dataclass(frozen=True)
class Memory:
    """Passed from node to node, and not kept."""


@dataclass(frozen=True)
class Finished:
    """The names that the `Parts` dataset `of` holds, for the node that adds to it."""

    of: str


@dataclass(frozen=True)
class Origin:
    """The run's `Provenance`."""


class Stored(ABC):
    """`path` lies in the study's folder. Methods get it in full, as `at`."""

    def __init__(self, path: str) -> None:
        self.path = path

    def files(self, at: Path) -> list[Path]:
        return [at]

    @abstractmethod
    def load(self, at: Path) -> Any: ...

    @abstractmethod
    def save(self, at: Path, data: Any) -> None: ...


Store = Source | Linked | Memory | Finished | Origin | Stored


class Table(Stored):
    """`columns` names those that it has in every study, index included."""

    _reading: ClassVar[dict[str, bool]] = {}

    def __init__(self, path: str, columns: str) -> None:
        self.path, self.columns = path, columns.split()

    def load(self, at: Path) -> pd.DataFrame:
        # Reading ahead would hold the whole file beside the table.
        table = pd.read_parquet(at, to_pandas_kwargs=self._reading, pre_buffer=False)
        pyarrow.default_memory_pool().release_unused()  # it would keep its buffers, some 100 MB
        absent = [name for name in self.columns if name not in [*table, *table.index.names]]
        if absent and len(table):
            raise ButforError(
                f"{at} is stale: it has no column '{absent[0]}'. Run the study again."
            )
        return table

    def save(self, at: Path, data: pd.DataFrame) -> None:
        with replacing(at) as partial:
            data.to_parquet(partial)


class TwinsTable(Table):
    """`Twins`, with their columns side by side."""

    # Column by column, so that it is never held twice, and a scenario can be let go alone.
    _reading: ClassVar[dict[str, bool]] = {"split_blocks": True, "self_destruct": True}

    def load(self, at: Path) -> Twins:
        return Twins.of_table(super().load(at))

    def save(self, at: Path, data: Twins) -> None:
        super().save(at, data.side_by_side())


class AnswerTable(Table):
    """`Answers`, with their draws. MLflow and the ledger get them as they are saved."""

    def __init__(self, path: str) -> None:
        super().__init__(path, " ".join(COLUMNS))

    def load(self, at: Path) -> Answers:
        return Answers.of_frame(super().load(at))

    def save(self, at: Path, data: Answers) -> None:
        super().save(at, data.with_draws())


class Tables(Stored):
    """A dataclass of tables, as one Parquet file per field. A field declares its columns."""

    def __init__(self, path: str, holds: type, /, **own: Table) -> None:
        self.path, self.holds = path, briefly(holds)
        self.tables = {
            each.name: Table(f"{each.name}.parquet", " ".join(get_args(each.type)[1:]))
            for each in fields(holds)
        } | own

    def files(self, at: Path) -> list[Path]:
        return [at / table.path for table in self.tables.values()]

    def load(self, at: Path) -> Any:
        return self.holds(**{name: t.load(at / t.path) for name, t in self.tables.items()})

    def save(self, at: Path, data: Any) -> None:
        for name, table in self.tables.items():
            table.save(at / table.path, getattr(data, name))


class Parts(Table):
    """Tables by name, each saved as its node yields it, so that an interrupted run loses none.

    The setting `count` changes only how many are `wanted`. Loading gives a loader by name.
    """

    def __init__(
        self, path: str, columns: str, *, count: str, wanted: Callable[[Any], list[str]]
    ) -> None:
        super().__init__(path, columns)
        self.count, self.wanted = count, wanted


class Models(Stored):
    """A list of dataclasses, as data. Loading them runs no code that is not `trusted`."""

    def __init__(self, path: str, holds: type) -> None:
        self.path, self.holds = path, briefly(holds)

    def load(self, at: Path, *, trusted: bool = False) -> list[Any]:
        from butfor.learning import storing  # with Optuna, which most kinds do without

        return [self.holds(**parts) for parts in storing.loads(at.read_bytes(), trusted=trusted)]

    def save(self, at: Path, data: list[Any]) -> None:
        from butfor.learning import storing

        write_whole(at, storing.dumps([vars(model) for model in data]))


class Image(Stored):
    def load(self, at: Path) -> bytes:
        return at.read_bytes()

    def save(self, at: Path, data: bytes) -> None:
        write_whole(at, data)


class Text(Stored):
    def load(self, at: Path) -> str:
        return at.read_bytes().decode()

    def save(self, at: Path, data: str) -> None:
        write_whole(at, data.encode())


class Json(Stored):
    def load(self, at: Path) -> Any:
        return json.loads(at.read_bytes())

    def save(self, at: Path, data: Any) -> None:
        write_whole(at, json.dumps(data, indent=2, allow_nan=False).encode())


class CsvFolder(Stored):
    """Tables by name, which load as their texts."""

    def files(self, at: Path) -> list[Path]:
        return sorted(at.glob("*.csv"))

    def load(self, at: Path) -> dict[str, str]:
        return {path.stem: path.read_bytes().decode() for path in self.files(at)}

    def save(self, at: Path, data: dict[str, pd.DataFrame]) -> None:
        for name, table in data.items():
            write_whole(at / f"{name}.csv", csv_text(table).encode())
