"""The study's `worlds` section: the built-in warming, one's own, or one's own rows."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pandas.api.types import is_list_like
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from butfor.schema import Name, Number, Schema, Text, Texts
from butfor.study.emitters import Emitter

MAX_WARMING = 50.0  # K
LAST_HISTORICAL_YEAR = 2014  # in CMIP6
# How far vapour pressure follows saturation: not at all, or so that relative humidity is fixed.
HUMIDITY_SHARES = {"vapour": 0.0, "vapor": 0.0, "relative": 1.0}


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
    """With a column `warming`, and optionally `model`."""
    by: Texts = ["month"]
    """`month`, `year`, or columns of both tables."""
    units: Literal["K", "degC", "degF"] = "K"
    """Of `warming`, a difference."""


class AtlasWarming(Schema):
    """`period` minus `baseline`, from a folder of the IPCC Atlas's regional CMIP6 series."""

    atlas: Text
    """A folder of the IPCC Atlas's monthly CMIP6 land temperatures by region."""
    region: Text
    """The region's acronym, such as `WNA`."""
    baseline: Years
    """Your table's first and last year."""
    period: Years
    """The world's first and last year."""
    scenario: Text | None = None
    """For the period after 2014, such as `ssp585`."""
    baseline_scenario: Text = "ssp245"
    """For the baseline after 2014."""

    @model_validator(mode="after")
    def _future_has_scenario(self) -> Self:
        if self.period[1] > LAST_HISTORICAL_YEAR and not self.scenario:
            raise ValueError(f"the period runs past {LAST_HISTORICAL_YEAR}: name its `scenario`.")
        return self


class StudyWarming(Schema):
    study: Name
    """A study of extremes in this workspace. What it found for each degree of global warming takes
    the place of the built-in pattern, with its doubt and its verdict."""


def _form(value: object) -> str:
    if isinstance(value, AtlasWarming) or (isinstance(value, Mapping) and "atlas" in value):
        return "[atlas]"
    if isinstance(value, StudyWarming) or (isinstance(value, Mapping) and "study" in value):
        return "[study]"
    if isinstance(value, WarmingTable | Mapping):
        return "[table]"
    return "[monthly]" if is_list_like(value) else "[uniform]"


Warming = Annotated[
    Annotated[Kelvin, Tag("[uniform]")]
    | Annotated[list[Kelvin], AfterValidator(_twelve), Tag("[monthly]")]
    | Annotated[WarmingTable, Tag("[table]")]
    | Annotated[AtlasWarming, Tag("[atlas]")]
    | Annotated[StudyWarming, Tag("[study]")],
    Discriminator(_form),
]


def _share(value: object) -> object:
    if isinstance(value, str) and value not in HUMIDITY_SHARES:
        raise ValueError("is `vapour`, `relative`, or a share from 0 (vapour) to 1 (relative).")
    return HUMIDITY_SHARES[value] if isinstance(value, str) else value


Humidity = Annotated[Number, Field(ge=0, le=1), BeforeValidator(_share)]


class BaseWorld(Schema):
    """What a counterfactual world has in every kind of study."""

    title: Text | None = None
    """The world's name in the report."""
    emitter: Emitter | None = None
    """The CO₂ that this world lacks."""

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, given: Any) -> Any:
        """YAML reads a name with nothing after it as null."""
        return {} if given is None else given


class World(BaseWorld):
    """One counterfactual world. A study gives an untitled world its name as `title`."""

    warming: Warming | None = None
    """Your own change of temperature where the rows are, in K: one number, twelve from January to
    December, a table, the IPCC Atlas or another study. It is negative for a cooler world."""
    global_warming: Annotated[Number, Field(ge=0, le=6)] | None = None
    """In K above 1850-1900. A world with no key is pre-industrial."""
    humidity: Humidity | None = None
    """`vapour` or `relative` for what stays fixed, or a share between. By default the interval
    covers all."""
    source: Text | None = None
    """Where your own warming comes from."""
    range: tuple[Number, Number] | None = None
    """Its 5th and 95th percentile as multiples, such as `[0.6, 1.5]`."""
    table: Text | None = None
    """The world's own rows, such as a physical model's, in place of a warming."""
    direction: Literal["warmer", "cooler"] | None = Field(default=None, alias="is")
    """Which side those rows are on."""
    same_units: Texts = []
    """Their columns whose large change is no mistake of units."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        others = (
            None if self.link else self.warming,
            self.global_warming,
            self.table,
            self.direction,
        )
        if self.emitter and any(each is not None for each in others):
            raise ValueError("takes `emitter` in place of a warming or a table of rows.")
        if self.global_warming is not None and (self.warming is not None or self.table):
            raise ValueError("takes `global_warming` in place of `warming` or `table`.")
        if self.humidity is not None and self.is_supplied:
            raise ValueError("`humidity` goes with a warming. A supplied world brings its own.")
        if self.warming is not None and self.table:
            raise ValueError("takes either `warming` or `table`, not both.")
        if self.is_supplied and not self.direction:
            raise ValueError("needs `warming`, or `table` with `is: warmer` or `is: cooler`.")
        if self.link and (self.range or self.direction):
            raise ValueError("takes no `range` or `is`, since the other study gives both.")
        if self.range and self.is_supplied:
            raise ValueError("`range` scales a `warming`, which a supplied world lacks.")
        if self.range and not 0 <= self.range[0] <= 1 <= self.range[1] <= 5:
            raise ValueError("`range` is two multiples of the warming around 1, like [0.6, 1.5].")
        return self

    @property
    def link(self) -> str | None:
        """The study that gives its local warming."""
        return self.warming.study if isinstance(self.warming, StudyWarming) else None

    @property
    def is_supplied(self) -> bool:
        has_warming = self.warming is not None or self.global_warming is not None
        return not has_warming and bool(self.table or self.direction)

    @property
    def is_built_in(self) -> bool:
        return self.warming is None and not self.is_supplied

    @property
    def is_preindustrial(self) -> bool:
        return bool(self.is_built_in or self.link) and not (self.emitter or self.global_warming)

    @property
    def usual_title(self) -> str | None:
        if self.emitter:
            return f"world {self.emitter.usual_title}"
        if not (self.is_built_in or self.link):
            return None
        level = self.global_warming
        return f"{level:g} °C of global warming" if level else "pre-industrial (1850-1900)"

    @property
    def keys(self) -> list[str]:
        """What a row's warming depends on: `month`, `year`, or columns of the table."""
        if self.is_built_in or self.link:
            return ["year", "month"]
        if isinstance(self.warming, WarmingTable):
            return self.warming.by
        return ["month"] if isinstance(self.warming, list | AtlasWarming) else []
