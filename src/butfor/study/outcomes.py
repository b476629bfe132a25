"""The study's `outcome`: how much happened in each row, in place of whether an event did."""

from typing import Literal

from butfor.schema import Number, Schema, Text

# Cold kills over about three weeks (Gasparrini et al. 2015), and heat within days.
USUAL_LAGS, MOST_LAGS = 21, 60


class Outcome(Schema):
    column: Text
    kind: Literal["count", "amount"]
    exposure: Text | None = None
    """What the outcome is proportional to, such as a population."""
    units: Text | None = None
    """The report's word for it."""
    heat_above: Number | None = None
    """The temperature that parts heat from cold, in the units of the table's own."""

    @property
    def noun(self) -> str:
        return self.units or self.column

    def __str__(self) -> str:
        per = f", in proportion to {self.exposure}" if self.exposure else ""
        return f"the {self.kind} in {self.column}{per}"
