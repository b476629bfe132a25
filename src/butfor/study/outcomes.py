"""The study's `outcome`: how much happened in each row, in place of whether an event did."""

from typing import Literal

from butfor.schema import Number, Schema, Text

MOST_LAGS = 60


class Outcome(Schema):
    column: Text
    """The column that says how much happened in each row. It cannot be negative."""
    kind: Literal["count", "amount"]
    """`count` for whole numbers such as deaths, or `amount` for others such as hectares."""
    exposure: Text | None = None
    """A column that the outcome is proportional to, such as a population. A row where it is blank
    or zero is left out."""
    units: Text | None = None
    """What the outcome is counted in, such as `deaths` or `hectares`, if not the column's name."""
    label: Text | None = None
    """What its total is called, such as `the area burned`."""
    heat_above: Number | None = None
    """In a study of deaths, the temperature of minimum mortality, in the table's units. By default
    it is found from the curve."""

    @property
    def noun(self) -> str:
        return self.units or self.column

    def __str__(self) -> str:
        per = f", in proportion to {self.exposure}" if self.exposure else ""
        return f"the {self.kind} in {self.column}{per}"
