"""The study's `outcome`: how much happened in each row, in place of whether an event did."""

from typing import Literal

from butfor.schema import Number, Schema, Text

MOST_LAGS = 60


class Outcome(Schema):
    column: Text
    """How much happened in each row; never negative."""
    kind: Literal["count", "amount"]
    """Whole numbers such as deaths, or others such as hectares."""
    exposure: Text | None = None
    """A column that it is proportional to, such as a population. Blanks and zeros are left out."""
    units: Text | None = None
    """Such as `hectares`, if not the column's name."""
    label: Text | None = None
    """Its total's name, such as `the area burned`."""
    heat_above: Number | None = None
    """For deaths, the temperature of minimum mortality, in the table's units; by default the
    curve's."""

    @property
    def noun(self) -> str:
        return self.units or self.column

    def __str__(self) -> str:
        per = f", in proportion to {self.exposure}" if self.exposure else ""
        return f"the {self.kind} in {self.column}{per}"
