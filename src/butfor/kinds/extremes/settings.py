"""The keys of a study of extremes on the event, the fit and the worlds."""

import datetime
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from butfor.errors import refuse_first
from butfor.kinds.extremes.fitted import Method
from butfor.kinds.extremes.index import Index
from butfor.kinds.extremes.inputs import Hazard, Inputs, Readings, Variable, by_column
from butfor.kinds.extremes.model import Distribution, Link, Model
from butfor.kinds.extremes.records import Tail
from butfor.kinds.extremes.sampling import bootstrap, posterior
from butfor.kinds.extremes.synthesis import Scale
from butfor.schema import Name, Number, Schema, Text, as_list
from butfor.study.emitters import Emitter
from butfor.study.run import RunSettings, Sizes
from butfor.study.worlds import BaseWorld
from butfor.tables.units import Precipitation, Temperature, Unit

Year = Annotated[int, Field(ge=1, le=9999)]
GlobalKelvin = Annotated[Number, Field(ge=-10, le=10)]

# What each hazard takes of a season, its tail, and how it follows the warming.
DEFAULTS: dict[str, tuple[str, Tail, Link]] = {
    "heat": ("max", "upper", "shift"),
    "cold": ("min", "lower", "shift"),
    "precipitation": ("max", "upper", "scale"),
    "drought": ("mean", "lower", "shift"),
    "fire_weather": ("max", "upper", "scale"),
}
REPEATED_DRAWS, POSTERIOR_DRAWS = 200, 10_000
# K. A count moves in steps, so a smaller change takes its part of the effect of this one.
LEAST_COUNTED_CHANGE = 0.1
_TIE = 1e-6  # a reading that equals the threshold reaches it, whatever units it went through


class Event(Schema):
    """Values and thresholds are in the variable's units."""

    year: Year | None = None
    """Without a `value`, the event is this year's index."""
    value: Number | None = None
    """The event's level, in the climate of `year` or else of the last complete year."""
    return_period: Number | None = Field(default=None, gt=1, le=1e6)
    """Its rarity in years, in place of its level."""
    at_least: Number | None = None
    """A threshold, to count the days that reach it."""
    at_most: Number | None = None
    """The same for days at or below a threshold."""
    in_fit: bool = True
    """Whether the event's year is fitted."""

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        sizes = [self.value, self.at_least, self.at_most]
        if sum(size is not None for size in sizes) > 1:
            raise ValueError("takes only one of `value`, `at_least` and `at_most`.")
        if self.threshold is not None and (self.return_period or not self.in_fit):
            raise ValueError("counted days have no `return_period` or `in_fit`.")
        if all(size is None for size in [*sizes, self.year, self.return_period]):
            raise ValueError(
                "needs a `year` or a `value`; or `at_least` or `at_most`, to count days."
            )
        return self

    @property
    def threshold(self) -> float | None:
        return self.at_most if self.at_least is None else self.at_least

    @property
    def is_its_years(self) -> bool:
        """Whether the event is the index of its year."""
        return bool(self.year) and self.value is None and self.threshold is None


class World(BaseWorld):
    """With no number, it is the world without human-induced warming."""

    global_change: GlobalKelvin | None = None
    """In K of global warming from the event's year."""
    global_warming: GlobalKelvin | None = None
    """In K above 1850-1900."""
    warming: Annotated[Number, Field(ge=-20, le=20)] | None = None
    """For counted days, a local change in K from the record."""
    covariates: dict[Text, Number] = {}
    """Its further covariates, such as `{nino: 0}`. With no other key, it is as warm as today."""

    @model_validator(mode="after")
    def _one_number(self) -> Self:
        sizes = (self.global_change, self.global_warming, self.warming, self.emitter)
        if sum(size is not None for size in sizes) > 1:
            raise ValueError(
                "takes only one of `global_change`, `global_warming`, `warming` and `emitter`."
            )
        return self


def _with_defaults(given: Any) -> Any:
    """Those of the hazard."""
    if not isinstance(given, Mapping):
        return given
    index, event = (_keys(given.get(name)) for name in ("index", "event"))
    take, tail, link = DEFAULTS.get(str(given.get("hazard")), DEFAULTS["heat"])
    if event.get("at_least") is not None or event.get("at_most") is not None:
        take = "min" if event.get("at_least") is None else "max"
    elif take != "mean" and given.get("tail"):
        take = "min" if given["tail"] == "lower" else "max"
    take = str(index.get("take", take))
    units = str(_keys(given.get("variable")).get("units"))
    is_rain = given.get("hazard") == "precipitation" or units in Precipitation.known_units
    whole = "lognormal" if is_rain and given.get("link") != "shift" else "gaussian"
    distribution = given.get("distribution", "gev" if take in ("max", "min") else whole)
    defaults = {
        "distribution": distribution,
        "tail": {"max": "upper", "min": "lower"}.get(take, tail),
        "link": "scale" if distribution == "lognormal" else link,
    }
    has_keys = isinstance(given.get("index") or {}, Mapping)
    return {**defaults, **given, **({"index": {**index, "take": take}} if has_keys else {})}


class Together(Schema):
    """A second index of the same years and area, such as the season's rain beside its heat."""

    hazard: Hazard
    """Its sort of weather, which sets its defaults."""
    variable: Annotated[Variable, BeforeValidator(by_column)]
    """Its column and units, or the name of an index such as `spei`."""
    weather: Readings | None = None
    """What such an index is computed from."""
    index: Index
    """How each year becomes one number."""
    distribution: Distribution
    """Its distribution."""
    link: Link
    """How it follows the warming."""
    tail: Tail
    """Its extreme side."""

    _defaults = model_validator(mode="before")(_with_defaults)


class ExtremesStudy(Inputs):
    method: Annotated[
        Literal["bayesian", "wwa"], BeforeValidator(lambda m: "bayesian" if m == "profile" else m)
    ] = "bayesian"
    """Models as a prior (formerly `profile`), or World Weather Attribution's (WWA) protocol."""
    region: Text | None = None
    """The IPCC region of the built-in models: by default the coordinates', or else all land."""
    moves: Annotated[list[Year | datetime.date], BeforeValidator(as_list)] = []
    """The dates of the station's changes, or the first years after."""
    together: Together | None = None
    """A second index, for the chance that both are as extreme as in the event's year."""
    event: Event
    """A year, a level, a rarity, or a threshold."""
    distribution: Distribution
    """`gev` for a `max` or `min`, `lognormal` for a season's rain. `gpd` fits daily peaks."""
    link: Link
    """Whether warming adds to the values, multiplies them, or frees their spread too."""
    tail: Tail
    """The extreme side."""
    worlds: dict[Name, World] = Field(default={"preindustrial": World()}, min_length=1)
    """The climates to compare with the event's. `{}` has no human-induced warming."""

    _defaults = model_validator(mode="before")(_with_defaults)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        is_local = any(world.warming is not None for world in self.worlds.values())
        is_temperature = isinstance(self.reading, Temperature)
        can_warm = is_temperature or self.fire_weather
        further = [each.column for each in self.covariates]
        is_gpd = "gpd" in (self.distribution, self.together and self.together.distribution)
        faults = {
            f"`index.take: {self.index.take}` is of the other `tail`.": self.index.is_extreme
            and self.index.sign != self.sign,
            "`distribution: gpd` is for peaks, so `index.take` must be max or min.": (
                self.distribution == "gpd" and not self.index.is_extreme
            ),
            "a temperature cannot scale, since its zero is arbitrary. Set `link: shift`.": (
                is_temperature and self.is_relative
            ),
            "a world's `covariates` must be the study's, and take no local `warming`.": any(
                name not in further or world.warming is not None
                for world in self.worlds.values()
                for name in world.covariates
            ),
            "`together` needs an `event.year` alone, and neither `gpd` nor counted days.": (
                self.together
                and (is_gpd or self.event.return_period or not self.event.is_its_years)
            ),
            "counted days take no `distribution: lognormal`.": self.counts_days
            and self.distribution == "lognormal",
            "a world's local `warming` is for counted days of heat, cold or computed fire "
            "weather. Give `global_change`, in K of global warming.": is_local
            and not (self.counts_days and can_warm),
            "WWA's `results` are not an emitter's. Add the world that they were made for.": (
                self.has_results and len(self.emitters) == len(self.worlds)
            ),
            "two worlds' names differ only in letter case.": len(self.worlds)
            > len({name.casefold() for name in self.worlds}),
            "counted days take no `models`, `results`, `method` or `index.days`.": self.counts_days
            and (self.models or self.results or self.method == "wwa" or self.index.days > 1),
            "`at_least` counts high days and `at_most` low ones. Leave out `index.take`.": (
                self.counts_days
                and self.index.take != ("min" if self.event.at_least is None else "max")
            ),
        }
        refuse_first(faults, ValueError)
        if self.together:
            self.second()
        return self

    def second(self) -> "ExtremesStudy":
        """The study of the index under `together`."""
        assert self.together
        unshared = dict.fromkeys(["together", "models", "results", "fire_weather"])
        return ExtremesStudy.model_validate(dict(self) | unshared | dict(self.together))

    @property
    def emitters(self) -> dict[str, Emitter]:
        """By world."""
        return {name: world.emitter for name, world in self.worlds.items() if world.emitter}

    @property
    def counts_days(self) -> bool:
        return self.event.threshold is not None

    @property
    def threshold(self) -> float:
        return self.in_standard_units(self.event.threshold or 0)

    def reaches(self, values: Any) -> Any:
        return self.sign * (values - self.threshold) >= -_TIE

    @property
    def headline(self) -> str:
        """The quantity that leads the report. Ratios are far less steady."""
        return "extra_days" if self.counts_days else "intensity_change"

    @property
    def fewest_years(self) -> int:
        """Half as many will do where the warming is given, and no trend is fitted."""
        return 20 if any(world.warming is None for world in self.worlds.values()) else 10

    @property
    def sign(self) -> int:
        return 1 if self.tail == "upper" else -1

    @property
    def is_relative(self) -> bool:
        """Whether a change of intensity is in percent."""
        link = DEFAULTS[self.hazard][2] if self.link == "shift_and_scale" else self.link
        return link == "scale" or self.distribution == "lognormal"

    @property
    def change_scale(self) -> Scale:
        return "percent" if self.is_relative else "absolute"

    @property
    def change_units(self) -> str:
        """Of a change of intensity, in results.json and the tables."""
        return "percent" if self.is_relative else self.units

    @property
    def plain_link(self) -> Link:
        """How a value of the variable follows the warming, its spread aside."""
        return "scale" if self.is_relative else "shift"

    @property
    def fitting(self) -> Method:
        is_own = self.method != "wwa"
        model = Model(self.distribution, self.link, penalised=is_own, guarded=is_own)
        overlap = max(1, (self.index.span or 0) / 12) if is_own else 1
        return Method(model, posterior if is_own else bootstrap, self.is_relative, overlap)

    @property
    def has_results(self) -> bool:
        return bool(self.results or (self.models and self.models.results))

    @property
    def is_synthesised(self) -> bool:
        """Whether models join the record by WWA's synthesis, as its own results must."""
        return self.method == "wwa" or self.has_results

    @property
    def shown(self) -> tuple[str, Unit]:
        """The units of the report. A question in °F or inches is answered in them."""
        name = self.reading.units.split()[-1] if self.reading else ""
        if self.reading and name in ("degF", "inches"):
            return name.replace("deg", "°"), self.reading.known_units[name]
        is_daily = self.is_rate and self.index.days == 1 and self.index.take != "sum"
        return "mm a day" if is_daily else self.units.replace("deg", "°"), Unit()


def _keys(section: object) -> Mapping[str, Any]:
    return section if isinstance(section, Mapping) else {}


class ExtremesSettings(RunSettings):
    sizes: ClassVar[Sizes] = {
        "quick": {"samples": 200, "replicates": 100},
        "paper": {"samples": 5000, "replicates": 2000},
    }

    study: ExtremesStudy
    """The readings, the event and the worlds."""
    samples: int = Field(default=1000, ge=100, le=20_000)
    """Bootstrap samples, for `method: wwa` and counted days. The checks take at most 200."""
    replicates: int = Field(default=300, ge=50, le=20_000)
    """Simulated records that test the interval."""

    @model_validator(mode="after")
    def _level_of_published_limits(self) -> Self:
        if self.study.has_results and self.confidence != 0.95:
            raise ValueError("WWA's `results` hold 95% limits, so `confidence` must be 0.95.")
        return self

    def draws(self, *, repeated: bool = False) -> int:
        """Fewer for what is `repeated` on hundreds of records."""
        is_resampled = self.study.method == "wwa" or self.study.counts_days
        count = self.samples if is_resampled else POSTERIOR_DRAWS
        return min(count, REPEATED_DRAWS) if repeated else count

    def unworded_study(self) -> ExtremesStudy:
        study: ExtremesStudy = super().unworded_study()
        worlds = {name: w.model_copy(update={"title": None}) for name, w in study.worlds.items()}
        variable = study.variable.model_copy(update={"label": None})
        return study.model_copy(update={"worlds": worlds, "variable": variable})
