"""The `panel` section of a heat-wave study: where its daily values come from."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from butfor.arrays import Flags, Floats, Integers
from butfor.errors import ButforError
from butfor.schema import Number, Schema, Text, Texts, as_list
from butfor.tables.reading import ReadOptions
from butfor.tables.times import DateOrder, Time
from butfor.tables.values import Code

FORMATS = ("table", "per_place", "netcdf", "airs", "synthetic")


class Box(Schema):
    """In degrees north and east. It runs eastward from `west`, so it can span 180 degrees."""

    south: Number = Field(ge=-90, le=90)
    """The southern edge, in degrees north."""
    north: Number = Field(ge=-90, le=90)
    """The northern edge, in degrees north."""
    west: Number = Field(ge=-180, le=360)
    """The western edge, in degrees east."""
    east: Number = Field(ge=-180, le=360)
    """The eastern edge, in degrees east."""

    @property
    def width(self) -> float:
        return self.east - self.west + (0 if self.east >= self.west else 360)

    def holds(self, latitudes: Floats, longitudes: Floats) -> tuple[Flags, Flags]:
        """A centre on the edge is inside, in whichever precision the file stores it."""
        north, east = latitudes.astype(float).round(4), longitudes.astype(float).round(4)
        eastward = (east - self.west).round(4) % 360
        return (north >= self.south) & (north <= self.north), eastward <= round(self.width, 4)

    def cut(self, north: Floats, east: Floats) -> tuple[Integers, Integers]:
        """The positions of the grid's rows and columns whose centres lie inside."""
        rows, columns = map(np.flatnonzero, self.holds(north, east))
        if not len(rows) or not len(columns):
            raise ButforError(
                f"No cell's centre lies in `box`. The grid spans {north.min():g} to "
                f"{north.max():g} north and {east.min():g} to {east.max():g} east."
            )
        return rows, columns


class PanelSource(Schema):
    """One of the formats, or none where the table is handed over in Python."""

    table: Texts = []
    """Paths or globs of long tables, with a row for each place and day."""
    per_place: Texts = []
    """The same, of one table for each place, which takes the file's name."""
    netcdf: Texts = []
    """The same, of daily latitude-longitude grids. A level is named like `z_500`."""
    airs: Text | None = None
    """A folder of AIRS granules. A level in hPa is named like `Temperature_A_300`."""
    synthetic: Literal["planted", "noise"] | None = None
    """A generated panel, with two `planted` precursors or with only `noise`."""
    box: Box | None = None
    """The part of a grid to use, by the centres of its cells."""
    place: Annotated[Texts, Field(min_length=1)] = ["place"]
    """The columns of a long table that name the place."""
    date: Time = "date"
    """The column of dates, or the columns of a date in parts."""
    dates: DateOrder | None = None
    """How to read a date such as 03/04/2020. `excel` is for a spreadsheet's day numbers."""
    read: ReadOptions = ReadOptions()
    """The sheet, encoding and decimal mark, for a file that cannot tell them itself."""
    missing: Annotated[list[Code], BeforeValidator(as_list)] = []
    """The codes that stand for a gap."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = [name for name in FORMATS if getattr(self, name)]
        if len(given) > 1:
            raise ValueError(f"give one of {', '.join(FORMATS)}, not {' and '.join(given)}.")
        if self.airs and not self.box:
            raise ValueError("AIRS granules cover the globe. Cut them to a `box`.")
        if self.box and not (self.airs or self.netcdf):
            raise ValueError("`box` applies only to `netcdf` and `airs`.")
        if given and not self.table and self.place != ["place"]:
            raise ValueError("`place` applies only to `table`.")
        if given and not (self.table or self.per_place) and self.date != "date":
            raise ValueError("`date` applies only to `table` and `per_place`.")
        return self
