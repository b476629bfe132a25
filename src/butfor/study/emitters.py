"""A world's `emitter`: a total of carbon dioxide, or a table of it by emitter and year."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from butfor.schema import Number, Schema, Text, Texts
from butfor.tables.units import CarbonDioxide

# Headers that give their own unit, and so need no `emissions` key.
USUAL_COLUMNS = {"gt_co2": "GtCO2", "mt_co2": "MtCO2"}
_OF_A_TABLE = ("by", "year", "emissions", "only", "add_over")


class Emitter(Schema):
    gt_co2: Annotated[Number, Field(gt=0, le=CarbonDioxide.bounds[1])] | None = None
    """A total, in place of a `table`."""
    until: int | None = Field(default=None, ge=1900, le=2034)
    """When that was reached, if not 2024."""

    table: Text | None = None
    """A row for each emitter and year, with that year's amount alone."""
    by: Text | None = None
    """The column of names, if not `emitter`."""
    year: Text | None = None
    """The column of years, if not `year`."""
    emissions: CarbonDioxide | None = None
    """If not `gt_co2` or `mt_co2`. Listed columns are added; CO₂ equivalents are refused."""
    only: Texts = []
    """The emitters to take, if not all."""
    add_over: Texts = []
    """Columns, such as the fuel, that part an emitter's year."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.gt_co2 is None) == (self.table is None):
            raise ValueError("takes either `gt_co2` or a `table` of emissions by year.")
        if self.table and self.until:
            raise ValueError("`until` goes with `gt_co2`. A table has its own years.")
        for key in _OF_A_TABLE:
            if getattr(self, key) and not self.table:
                raise ValueError(f"`{key}` goes with a `table`.")
        return self

    @property
    def columns(self) -> list[str]:
        """What the table's header may hold."""
        amounts = self.emissions.columns if self.emissions else list(USUAL_COLUMNS)
        return [self.by or "emitter", self.year or "year", *amounts, *self.add_over]

    @property
    def usual_title(self) -> str:
        if self.gt_co2:
            return f"without {self.gt_co2:,g} Gt of CO₂"
        whose = self.only[0] if len(self.only) == 1 else "the listed emitters"
        return f"without the CO₂ of {whose}"
