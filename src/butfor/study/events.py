"""The `study` section of a study file."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from butfor.messages import listed, nearest, shown
from butfor.schema import Name, Number, Schema, Text, Texts
from butfor.study.conditions import Condition, Event
from butfor.study.derived import Derived
from butfor.study.fire_weather import FIRE_INDICES, FireWeather
from butfor.study.outcomes import MOST_LAGS, Outcome
from butfor.study.table import EVERY_OTHER, TableStudy
from butfor.study.weather import Weather
from butfor.study.worlds import World
from butfor.tables.headers import header_key


def _level(value: object) -> object:
    """Numbered categories, such as land-use codes, need no quotes. Nor do dates."""
    return str(value) if type(value) in (int, float, date) else value


Level = Annotated[Text, BeforeValidator(_level)]


# Among the worlds' tables, the daily weather goes by the one name that no world can have.
DAILY = "observed"
PREINDUSTRIAL = "preindustrial"


class Daily(Schema):
    """Weather for every day, in the study's columns and units; for each value of `by`, if given."""

    table: Text | None = None
    """Its path, unless the study's own table holds the days."""
    by: Texts = []
    """The columns that tell places apart, in both tables."""


class Study(TableStudy):
    """What happened, what may have caused it, and the worlds to compare it with."""

    hazard: Annotated[str, AfterValidator(lambda hazard: hazard.strip().casefold())] = ""
    """`wildfire`, `heat`, `cold`, or another with `temperature_drives`. An attribution requires
    it."""
    temperature_drives: bool = False
    """Your statement that temperature drives the event."""
    region: Text | None = None
    """The IPCC reference region, for the built-in warming."""
    population_rate: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """The real share of events, where the other rows were sampled."""
    complete: bool = False
    """Your statement that many events were not chosen by their outcome."""
    cluster: Text | None = None
    """A column that dependent rows share, such as one fire's days. A timestamp clusters by day."""
    block_years: int = Field(default=3, ge=1)
    """Years in each block of the cross-validation."""
    event: Event | None = None
    """What makes a row an event, or a yes-or-no column. Give this or an `outcome`."""
    outcome: Outcome | None = None
    """A count or an amount to attribute."""
    weather: Weather | None = None
    """The columns that a warming changes."""
    derived: dict[Text, Derived] = {}
    """Your own predictors, computed again in every world."""
    predictors: Annotated[Texts, Field(min_length=1)]
    """Columns, `derived` names and `month`; with a humidity, also `vpd` (kPa) and
    `relative_humidity`. Use only what was known before the outcome."""
    categorical: Texts = []
    """The predictors that are categories."""
    merge: dict[Text, dict[Level, Level | None]] = {}
    """By predictor, levels to rename. `"*"` is every other level; `null` makes a gap."""
    held_fixed: Texts = []
    """Columns that track the weather, but that warming would not change."""
    surrounding_days: bool = True
    """Whether the days around each row count. Without them, wildfires are at best `caution`."""
    daily: Daily | None = None
    """Every day's weather, for the surrounding days, lags and fire weather."""
    lags: Annotated[int, Field(ge=0, le=MOST_LAGS, strict=True)] | None = None
    """Earlier days of temperature that count: by default none, except for deaths."""
    fire_weather: FireWeather | None = None
    """The daily rain, to hold fixed, and what else makes the fire-weather indices available as
    predictors."""
    by: Texts = []
    """Columns of 2 to 30 levels, each answered apart; also `season`, `month` or `year`."""
    focus: Level | None = None
    """One row's id, to answer for all rows in weather at least as severe."""
    worlds: dict[Name, World] = {}
    """The climates to compare with the observed one. An attribution needs one."""
    predictions: dict[Name, Text] = {}
    """Paths of predictions that were made elsewhere."""
    row: Text | None = None
    """The report's word for a row, such as `fire`."""
    labels: dict[Text, Text] = {}
    """Its words for columns, such as `{vpd: dryness of the air}`."""

    @field_validator("event", mode="before")
    @classmethod
    def _bare_column(cls, event: Any) -> Any:
        return {"column": event} if isinstance(event, str) else event

    @field_validator("derived", "merge", "worlds", "predictions", "labels", mode="before")
    @classmethod
    def _emptied(cls, section: Any) -> Any:
        """YAML reads a section whose entries are all commented out as null."""
        return {} if section is None else section

    @field_validator("worlds")
    @classmethod
    def _titled(cls, worlds: dict[str, World]) -> dict[str, World]:
        """An emitter's share is one of all the warming's effect, so it needs that world too.

        Both take their local warming from the same source, or the part could exceed the whole.
        """
        emitter = next((world for world in worlds.values() if world.emitter), None)
        if emitter and not any(world.is_preindustrial for world in worlds.values()):
            if PREINDUSTRIAL in worlds:
                raise ValueError(
                    f"an `emitter` is set against the built-in `{PREINDUSTRIAL}: {{}}`. Rename "
                    "your own world of that name."
                )
            worlds = worlds | {
                PREINDUSTRIAL: World(humidity=emitter.humidity, warming=emitter.warming)
            }
        whole = next((world.warming for world in worlds.values() if world.is_preindustrial), None)
        for name, world in worlds.items():
            if world.emitter and world.warming not in (None, whole):
                raise ValueError(f"`{name}` must have the `warming` of the pre-industrial world.")
        worlds = {
            name: world.model_copy(update={"warming": whole}) if world.emitter else world
            for name, world in worlds.items()
        }
        return {
            name: world.model_copy(update={"title": world.title or world.usual_title or name})
            for name, world in worlds.items()
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _refuse_repeats(self.predictors, "`predictors`")
        _refuse_repeats(self.worlds, "`worlds`")
        _refuse_repeats(self.predictions, "`predictions`")
        _refuse_repeats(self.by, "`by`")
        self._check_outcome()
        self._check_derived()
        self._check_region()
        self._check_daily()
        if self.population_rate and self.complete:
            raise ValueError("takes either `population_rate` or `complete: true`, not both.")
        # Otherwise a world could warm `Temp` while the learners read an unchanged `temp`.
        names = {*self.columns, *self.weather_columns, *self.ingredients, *self.derived}
        _refuse_repeats(names, "the study")
        used = [*self.predictors, *self.columns]
        _refuse_strangers(self.categorical, [*used, *self.derived, *self.by], "categorical")
        _refuse_strangers(self.held_fixed, used, "held_fixed")
        _refuse_strangers(set(self.missing) - {EVERY_OTHER}, self.named_columns, "missing")
        if stray := set(self.merge) - (set(self.categorical) - set(self.key_columns)):
            raise ValueError(
                f"`merge` names {listed(sorted(stray))}. It applies to `categorical` predictors "
                "that no warming is looked up by."
            )
        if both := set(self.warmed_columns) & {*self.categorical, *self.held_fixed}:
            raise ValueError(
                f"{listed(sorted(both))} is under `weather`, so it cannot be `categorical` or "
                "`held_fixed`."
            )
        return self

    def _check_region(self) -> None:
        for name, world in self.worlds.items():
            if world.is_built_in and not self.region:
                raise ValueError(
                    f"worlds.{name}: needs `warming`, or `table` with `is: warmer` or "
                    "`is: cooler`. For the built-in warming, give the study a `region`."
                )

    def _check_daily(self) -> None:
        if self.lagged_days or self.fire_weather:
            self._check_history()
            return
        if not self.daily_table:
            return
        if not self.surrounding_days:
            raise ValueError("`daily` serves only `surrounding_days`, which is switched off.")
        if not self.dryness:
            raise ValueError("`daily` needs `vpd` or the temperature among the `predictors`.")
        if any(world.is_supplied for world in self.worlds.values()):
            raise ValueError("`daily` cannot go with a supplied world, which has no other days.")

    def _check_history(self) -> None:
        key = "fire_weather" if self.fire_weather else "lags"
        if any(world.is_supplied for world in self.worlds.values()):
            raise ValueError(
                f"`{key}` cannot go with a supplied world, which has no other days. Give such "
                "columns in both tables instead"
                + (", and set `lags: 0`." if key == "lags" else ".")
            )
        has_temperature = self.weather and self.weather.temperature.column in self.predictors
        if self.lagged_days and not has_temperature:
            raise ValueError("lags need `weather.temperature` among the `predictors`.")
        if not self.fire_weather:
            return
        if not (self.indices or (self.fire_weather.rain and self.surrounding_days)):
            raise ValueError(
                "`fire_weather` serves nothing without its `rain` and the `surrounding_days`, or "
                f"one of {', '.join(FIRE_INDICES)} as predictor."
            )
        self.fire_weather.check(self.indices, self.weather)
        if stray := set(self.warming_keys) - {"month", "year", *self.places}:
            raise ValueError(f"{listed(sorted(stray))} sets a warming, so `daily.by` must list it.")
        if both := set(self.indices) & {*self.categorical, *self.held_fixed, *self.derived}:
            raise ValueError(f"{listed(sorted(both))} is computed by `fire_weather` in each world.")

    def _check_outcome(self) -> None:
        if (self.event is None) == (self.outcome is None):
            raise ValueError("needs either an `event` or, for a count or an amount, an `outcome`.")
        if header_key(self.condition.column) in map(header_key, self.by):
            raise ValueError("`by` names the outcome itself. Group by what was known before it.")
        if not self.outcome:
            return
        for key in ("population_rate", "predictions"):
            if getattr(self, key):
                raise ValueError(f"`{key}` goes with an `event`, not with an `outcome`.")
        if self.outcome.heat_above is not None and not self.splits_heat_from_cold:
            raise ValueError("`heat_above` needs a temperature, and `hazard: heat` or `cold`.")

    def _check_derived(self) -> None:
        pending = set(self.derived)
        for name, recipe in self.derived.items():
            if name in (*self.built_in, *self.warmed_columns):
                raise ValueError(f"derived.{name}: that name is taken. Choose another.")
            if early := pending.intersection(recipe.inputs):
                raise ValueError(f"derived.{name} uses {listed(early)} before it is defined.")
            if not recipe.function and (text := set(filter(self.is_categorical, recipe.inputs))):
                raise ValueError(
                    f"derived.{name} needs numbers, but {listed(text)} is categorical."
                )
            pending.remove(name)

    @property
    def condition(self) -> Condition:
        """The event, or that an outcome is more than nothing."""
        if self.outcome:
            return Condition(column=self.outcome.column, above=0)
        assert self.event
        return self.event

    @property
    def splits_heat_from_cold(self) -> bool:
        return bool(self.outcome and self.weather and self.hazard in ("heat", "cold"))

    @property
    def lagged_days(self) -> int:
        return self.lags or 0

    @property
    def preindustrial(self) -> str:
        """The world without human-induced warming, which a study with an emitter has."""
        return next(name for name, world in self.worlds.items() if world.is_preindustrial)

    @property
    def places(self) -> list[str]:
        """The columns that tell one series of days from another."""
        return self.daily.by if self.daily else []

    @property
    def daily_table(self) -> str | None:
        return self.daily.table if self.daily else None

    @property
    def indices(self) -> list[str]:
        """The fire-weather indices that butfor computes."""
        return [name for name in self.ingredients if self.fire_weather and name in FIRE_INDICES]

    @property
    def severity(self) -> str | None:
        """The predictor that ranks the rows' weather."""
        wanted = [name for name in ("fwi", "ffdi", *self.indices) if name in self.indices]
        if self.weather and self.hazard in ("heat", "cold"):
            wanted.append(self.weather.temperature.column)
        return next((name for name in wanted if name in self.predictors), self.dryness)

    @property
    def built_in(self) -> list[str]:
        """The predictors that butfor derives without a recipe."""
        if not self.weather or not self.weather.humidities:
            return ["month"]
        declared = set(map(header_key, self.weather_columns))
        return ["month", *(name for name in ("vpd", "relative_humidity") if name not in declared)]

    @property
    def ingredients(self) -> list[str]:
        """The predictors and all that it takes to compute them in any world."""
        needed = list(self.predictors)
        for name in needed:  # grows as it goes
            needed.extend(each for each in self._inputs_of(name) if each not in needed)
        return needed

    def _inputs_of(self, name: str) -> list[str]:
        if name in self.derived:
            return self.derived[name].inputs
        if not self.weather or name == "month":
            return []
        if name in self.built_in or name in (fuel.column for fuel in self.weather.fuel_moisture):
            return self.weather.humidity_columns()
        for measure, reading in self.weather.humidities.items():
            if reading.column == name:
                return self.weather.humidity_columns(measure)
        return []

    @property
    def predictor_columns(self) -> list[str]:
        """The table's columns that the predictors come from, leaving aside the month's."""
        computed = {*self.built_in, *self.derived, *self.indices}
        return [name for name in self.ingredients if name not in computed]

    @property
    def weather_columns(self) -> list[str]:
        """Every column under `weather`, in use or not."""
        return [reading.column for reading in self.weather.readings] if self.weather else []

    @property
    def warmed_columns(self) -> list[str]:
        """The columns in use that a warming can change, the main temperature first."""
        if not self.weather:
            return []
        used = {self.weather.temperature.column, *self.predictor_columns}
        return [reading.column for reading in self.weather.warmed if reading.column in used]

    @property
    def dryness(self) -> str | None:
        """The predictor that stands for a day's weather: the deficit, or else the temperature."""
        if not self.weather:
            return None
        deficit = self.weather.vpd.column if self.weather.vpd else "vpd"
        wanted = [deficit] if self.weather.humidities else []
        return next(
            (n for n in (*wanted, self.weather.temperature.column) if n in self.predictors), None
        )

    @property
    def warming_keys(self) -> list[str]:
        return list(dict.fromkeys(key for world in self.worlds.values() for key in world.keys))

    @property
    def key_columns(self) -> list[str]:
        """Those by which a row's warming, or its daily weather, is looked up."""
        keys = [*self.warming_keys, *self.places]
        return [key for key in dict.fromkeys(keys) if key not in ("month", "year")]

    @property
    def columns(self) -> list[str]:
        """The columns of `Observations.columns`."""
        names = self.predictor_columns + self.warmed_columns
        return list(dict.fromkeys(names + self.key_columns + self.position_columns))

    @property
    def named_columns(self) -> list[str]:
        """Every column of the table that the study mentions."""
        tested = [condition.column for condition in (self.condition, *self.where)]
        exposure = self.outcome.exposure if self.outcome else None
        placing = filter(None, (*self.placing_columns, self.cluster, exposure))
        fire = self.fire_weather.columns if self.fire_weather else []
        return [*self.columns, *tested, *placing, *self.weather_columns, *self.by, *fire]

    def with_only(self, predictors: list[str]) -> Self:
        return self.model_copy(update={"predictors": predictors})

    def is_categorical(self, name: str) -> bool:
        return name in self.categorical or bool(name in self.derived and self.derived[name].compass)


def _refuse_repeats(names: Iterable[str], where: str) -> None:
    seen: dict[str, str] = {}
    for name in sorted(names):
        if (key := header_key(name)) in seen:
            raise ValueError(
                f"{where} has both {shown(seen[key])} and {shown(name)}, which count as one name."
            )
        seen[key] = name


def _refuse_strangers(names: Iterable[str], known: list[str], key: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                f"`{key}` names {shown(name)}, which the study does not use. {nearest(name, known)}"
            )
