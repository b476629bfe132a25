"""The `study` section of a study file. docs/study-file.md describes every key."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from butfor.messages import listed, nearest, shown
from butfor.schema import Name, Number, Schema, Text, Texts
from butfor.study.conditions import Condition
from butfor.study.derived import Derived
from butfor.study.table import EVERY_OTHER, TableStudy
from butfor.study.weather import Weather
from butfor.study.worlds import World
from butfor.tables.headers import header_key


def _level(value: object) -> object:
    """Numbered categories, such as land-use codes, need no quotes."""
    return str(value) if type(value) in (int, float) else value


Level = Annotated[Text, BeforeValidator(_level)]


# Among the worlds' tables, the daily weather goes by the one name that no world can have.
DAILY = "observed"


class Daily(Schema):
    """Weather for every day, in the study's columns and units; for each value of `by`, if given."""

    table: Text
    by: Texts = []


class Study(TableStudy):
    """What happened, what may have caused it, and the worlds to compare it with."""

    hazard: Annotated[str, AfterValidator(lambda hazard: hazard.strip().casefold())] = ""
    temperature_drives: bool = False
    region: Text | None = None
    population_rate: Annotated[Number, Field(gt=0, lt=1)] | None = None
    complete: bool = False
    cluster: Text | None = None
    block_years: int = Field(default=3, ge=1)
    event: Condition
    weather: Weather | None = None
    derived: dict[Text, Derived] = {}
    predictors: Annotated[Texts, Field(min_length=1)]
    categorical: Texts = []
    merge: dict[Text, dict[Level, Level | None]] = {}
    held_fixed: Texts = []
    surrounding_days: bool = True
    daily: Daily | None = None
    worlds: dict[Name, World] = {}
    predictions: dict[Name, Text] = {}

    @field_validator("event", mode="before")
    @classmethod
    def _bare_column(cls, event: Any) -> Any:
        return {"column": event} if isinstance(event, str) else event

    @field_validator("derived", "merge", "worlds", "predictions", mode="before")
    @classmethod
    def _emptied(cls, section: Any) -> Any:
        """YAML reads a section whose entries are all commented out as null."""
        return {} if section is None else section

    @field_validator("worlds")
    @classmethod
    def _titled(cls, worlds: dict[str, World]) -> dict[str, World]:
        return {
            name: world.model_copy(update={"title": world.title or world.usual_title or name})
            for name, world in worlds.items()
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _refuse_repeats(self.predictors, "`predictors`")
        _refuse_repeats(self.worlds, "`worlds`")
        _refuse_repeats(self.predictions, "`predictions`")
        self._check_derived()
        self._check_region()
        self._check_daily()
        if self.population_rate and self.complete:
            raise ValueError("takes either `population_rate` or `complete: true`, not both.")
        # Otherwise a world could warm `Temp` while the learners read an unchanged `temp`.
        names = {*self.columns, *self.weather_columns, *self.ingredients, *self.derived}
        _refuse_repeats(names, "the study")
        used = [*self.predictors, *self.columns]
        _refuse_strangers(self.categorical, [*used, *self.derived], "categorical")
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
        if not self.daily:
            return
        if not self.surrounding_days:
            raise ValueError("`daily` serves only `surrounding_days`, which is switched off.")
        if not self.dryness:
            raise ValueError("`daily` needs `vpd` or the temperature among the `predictors`.")
        if any(world.is_supplied for world in self.worlds.values()):
            raise ValueError("`daily` cannot go with a supplied world, which has no other days.")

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
        computed = {*self.built_in, *self.derived}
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
        keys = [*self.warming_keys, *(self.daily.by if self.daily else [])]
        return [key for key in dict.fromkeys(keys) if key not in ("month", "year")]

    @property
    def columns(self) -> list[str]:
        """The columns of `Observations.columns`."""
        names = self.predictor_columns + self.warmed_columns
        return list(dict.fromkeys(names + self.key_columns + self.position_columns))

    @property
    def named_columns(self) -> list[str]:
        """Every column of the table that the study mentions."""
        tested = [condition.column for condition in (self.event, *self.where)]
        placing = filter(None, (*self.placing_columns, self.cluster))
        return [*self.columns, *tested, *placing, *self.weather_columns]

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
