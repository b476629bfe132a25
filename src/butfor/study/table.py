"""The keys that say how to read a study's table, whatever is then asked of it."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationInfo, field_validator

from butfor.schema import Schema, Text, Texts, as_list
from butfor.study.conditions import Filter
from butfor.study.run import Cited
from butfor.study.zones import TimeZone
from butfor.tables.reading import ReadOptions
from butfor.tables.times import DateOrder, DateParts, Time, time_columns
from butfor.tables.units import Measurement
from butfor.tables.values import Code

EVERY_OTHER = "*"


def _by_column(codes: object) -> object:
    return codes if isinstance(codes, Mapping) else {EVERY_OTHER: codes}


Codes = Annotated[list[Code], BeforeValidator(as_list)]


class Coordinates(Schema):
    latitude: Text
    """The column of latitudes."""
    longitude: Text
    """The column of longitudes."""


class TableStudy(Cited):
    table: Texts = []
    """A path, several, or a glob; none when Python passes the rows."""
    read: ReadOptions = ReadOptions()
    """What a file cannot tell itself."""
    dates: DateOrder | None = None
    """How to read 03/04/2020. `excel` is for a spreadsheet's day numbers."""
    missing: Annotated[dict[Text, Codes], BeforeValidator(_by_column)] = {}
    """Codes for a gap: one list, or one for each column, where `"*"` is any."""
    where: Annotated[list[Filter], BeforeValidator(as_list)] = []
    """What a row must meet to be used."""
    id: Texts = []
    """The columns that identify a row (for extremes, a station). Row order then has no effect."""
    time: Time
    """The column of dates, years, months or seasons, or the columns of a date in parts."""
    time_zone: TimeZone | None = None
    """The zone to move UTC times to, such as `America/Edmonton`."""
    year: Text | None = None
    """A column that overrides the year of `time`."""
    month: Text | None = None
    """A column that overrides the month of `time`."""
    coordinates: Coordinates | None = None
    """Each row's place, in decimal degrees or as `8°30'15"W`."""

    @field_validator("cluster", mode="before", check_fields=False)
    @classmethod
    def _parts_by_their_day(cls, cluster: Any, info: ValidationInfo) -> Any:
        """A date in parts clusters by day, whether `cluster` repeats them or names the last."""
        if isinstance(cluster, dict | list) and DateParts.model_validate(cluster) == info.data.get(
            "time"
        ):
            return time_columns(info.data["time"])[-1]
        return cluster

    @property
    def time_columns(self) -> list[str]:
        """The one column of `time`, or its parts from the year down."""
        return time_columns(self.time)

    @property
    def other_files(self) -> ReadOptions:
        """`sheet` is a sheet of the study's own table."""
        return self.read.model_copy(update={"sheet": None})

    @property
    def placing_columns(self) -> list[str]:
        """Those that identify a row, and give its time."""
        return list(filter(None, (*self.id, *self.time_columns, self.year, self.month)))

    @property
    def position_columns(self) -> list[str]:
        return [self.coordinates.latitude, self.coordinates.longitude] if self.coordinates else []

    def missing_codes(self, column: str) -> list[Code]:
        return [*self.missing.get(EVERY_OTHER, []), *self.missing.get(column, [])]

    def fallbacks(self, column: str) -> list[str]:
        """The columns that fill its gaps, where it is the first of a reading's several."""
        return next((each.otherwise for each in _readings(self) if each.column == column), [])


def _readings(setting: object) -> Iterator[Measurement]:
    if isinstance(setting, Measurement):
        yield setting
    elif isinstance(setting, BaseModel | list):
        for each in setting if isinstance(setting, list) else vars(setting).values():
            yield from _readings(each)
