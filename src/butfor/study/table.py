"""The keys that say how to read a study's table, whatever is then asked of it."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from butfor.schema import Schema, Text, Texts, as_list
from butfor.study.conditions import Condition
from butfor.tables.reading import ReadOptions
from butfor.tables.times import DateOrder
from butfor.tables.values import Code

EVERY_OTHER = "*"


def _by_column(codes: object) -> object:
    return codes if isinstance(codes, Mapping) else {EVERY_OTHER: codes}


Codes = Annotated[list[Code], BeforeValidator(as_list)]


class Coordinates(Schema):
    latitude: Text
    longitude: Text


class TableStudy(Schema):
    title: Text = "Untitled study"
    table: Texts = []
    source: Text | None = None
    read: ReadOptions = ReadOptions()
    dates: DateOrder | None = None
    missing: Annotated[dict[Text, Codes], BeforeValidator(_by_column)] = {}
    where: Annotated[list[Condition], BeforeValidator(as_list)] = []
    id: Texts = []
    time: Text
    year: Text | None = None
    month: Text | None = None
    coordinates: Coordinates | None = None

    @property
    def placing_columns(self) -> list[str]:
        """Those that identify a row, and give its time."""
        return list(filter(None, (*self.id, self.time, self.year, self.month)))

    @property
    def position_columns(self) -> list[str]:
        return [self.coordinates.latitude, self.coordinates.longitude] if self.coordinates else []

    def missing_codes(self, column: str) -> list[Code]:
        return [*self.missing.get(EVERY_OTHER, []), *self.missing.get(column, [])]
