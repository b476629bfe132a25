"""The study's `worlds` section: a warming in one of four forms, or the user's own rows."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pandas.api.types import is_list_like
from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from butfor.schema import Number, Schema, Text, Texts

MAX_WARMING = 50.0  # K
LAST_HISTORICAL_YEAR = 2014  # in CMIP6


def _twelve(values: list[float]) -> list[float]:
    if len(values) != 12:
        raise ValueError(f"needs one number, or twelve (January to December), not {len(values)}.")
    return values


def _forwards(years: tuple[int, int]) -> tuple[int, int]:
    if years[0] > years[1]:
        raise ValueError("must be [first year, last year].")
    return years


Kelvin = Annotated[Number, Field(ge=-MAX_WARMING, le=MAX_WARMING)]
Years = Annotated[tuple[int, int], AfterValidator(_forwards)]


class WarmingTable(Schema):
    """A table with a `warming` for each value of the `by` columns, and optionally each `model`."""

    table: Text
    by: Texts = ["month"]
    units: Literal["K", "degC", "degF"] = "K"


class AtlasWarming(Schema):
    """`period` minus `baseline`, from a folder of the IPCC Atlas's regional CMIP6 series."""

    atlas: Text
    region: Text
    baseline: Years
    period: Years
    scenario: Text | None = None
    baseline_scenario: Text = "ssp245"

    @model_validator(mode="after")
    def _future_has_scenario(self) -> Self:
        if self.period[1] > LAST_HISTORICAL_YEAR and not self.scenario:
            raise ValueError(f"the period runs past {LAST_HISTORICAL_YEAR}: name its `scenario`.")
        return self


def _form(value: object) -> str:
    if isinstance(value, AtlasWarming) or (isinstance(value, Mapping) and "atlas" in value):
        return "[atlas]"
    if isinstance(value, WarmingTable | Mapping):
        return "[table]"
    return "[monthly]" if is_list_like(value) else "[uniform]"


Warming = Annotated[
    Annotated[Kelvin, Tag("[uniform]")]
    | Annotated[list[Kelvin], AfterValidator(_twelve), Tag("[monthly]")]
    | Annotated[WarmingTable, Tag("[table]")]
    | Annotated[AtlasWarming, Tag("[atlas]")],
    Discriminator(_form),
]


class World(Schema):
    """One counterfactual world. A study gives an untitled world its name as `title`."""

    title: Text | None = None
    warming: Warming | None = None
    range: tuple[Number, Number] | None = None
    table: Text | None = None
    direction: Literal["warmer", "cooler"] | None = Field(default=None, alias="is")
    same_units: Texts = []

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.warming is not None and self.table:
            raise ValueError("takes either `warming` or `table`, not both.")
        if self.is_supplied and not self.direction:
            raise ValueError("needs `warming`, or `table` with `is: warmer` or `is: cooler`.")
        if self.range and self.is_supplied:
            raise ValueError("`range` scales a `warming`, which a supplied world lacks.")
        if self.range and not 0 <= self.range[0] <= 1 <= self.range[1] <= 5:
            raise ValueError("`range` is two multiples of the warming around 1, like [0.6, 1.5].")
        return self

    @property
    def is_supplied(self) -> bool:
        return self.warming is None

    @property
    def keys(self) -> list[str]:
        """What a row's warming depends on: `month`, `year`, or columns of the table."""
        if isinstance(self.warming, WarmingTable):
            return self.warming.by
        return ["month"] if isinstance(self.warming, list | AtlasWarming) else []
