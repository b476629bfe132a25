"""The keys of a study of extremes on its files, its area and its index."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from butfor.kinds.extremes.index import Index
from butfor.messages import nearest
from butfor.schema import Schema, Text, Texts, as_list
from butfor.sources.panel_source import Box
from butfor.study.fire_weather import FIRE_INDICES, FireWeather
from butfor.study.table import TableStudy
from butfor.study.weather import Weather
from butfor.tables.reading import ReadOptions
from butfor.tables.times import Time
from butfor.tables.units import Measurement, Precipitation, Reading, Temperature, Unit

Hazard = Literal["heat", "cold", "precipitation", "drought", "fire_weather"]

READINGS: dict[str, type[Reading]] = {
    "heat": Temperature,
    "cold": Temperature,
    "precipitation": Precipitation,
}
GRID_SUFFIXES = (".nc", ".nc4")


def _by_column(given: object) -> object:
    return {"column": given} if isinstance(given, str) else given


class Variable(Measurement):
    units: Text | None = None
    """The column's units. Results are in °C or mm. For drought and fire weather they are optional,
    and nothing is converted."""
    label: Text | None = None
    """The variable's name in the report."""


class Covariate(Schema):
    """A column with one value a year, in the study's table or in a `table` of its own."""

    column: Text
    """The column of values."""
    table: Text | None = None
    """The path of its own table, if it is not in the study's."""
    year: Text = "year"
    """The column of years in its own table."""


class Models(Schema):
    """Climate models' series, laid out like the observations; or WWA's results for them."""

    table: Texts = []
    """The paths of the models' series, daily or yearly."""
    by: Text = "model"
    """The column that names each model. List the runs of one model under different names."""
    time: Time | None = None
    """The models' time, if it differs from the observations'."""
    variable: Annotated[Variable, BeforeValidator(_by_column)] | None = None
    """The models' variable, if it differs from the observations'."""
    covariate: Text | None = None
    """The column of each model's own global temperature. By default it is the study's covariate
    column, or `gmst`. A model without one follows the study's covariate."""
    until: int | None = None
    """The last year of the fit for warmer worlds."""
    results: Texts = []
    """The paths of World Weather Attribution's tables of results for models."""
    keep: Literal["good", "reasonable"] = "reasonable"
    """The worst grade with which a model is still used."""
    include: Texts = []
    """The models to use, whatever their grades."""

    @model_validator(mode="after")
    def _has_some(self) -> Self:
        if not self.table and not self.results:
            raise ValueError("needs a `table` of series, or WWA's `results`.")
        return self


class Inputs(TableStudy):
    hazard: Hazard
    """The sort of weather. It sets the defaults of `index.take`, `distribution`, `link` and
    `tail`."""
    variable: Annotated[Variable, BeforeValidator(_by_column)]
    """The column of readings, or the name of a fire-weather index such as `fwi`."""
    weather: Weather | None = None
    """The daily temperature and humidity that a fire-weather index is computed from."""
    fire_weather: FireWeather | None = None
    """What else that index needs."""
    by: Text | None = None
    """The column that names each data set, where several stand in one table."""
    box: Box | None = None
    """The cells or stations to use, as a box."""
    shape: Text | None = None
    """The cells or stations to use, as the path of a GeoJSON file."""
    index: Index
    """How each year becomes one number. A yearly table needs none."""
    covariate: Annotated[Covariate, BeforeValidator(_by_column)] | None = None
    """Your own global temperature in K, in place of the built-in human-induced warming. It must
    be smoothed, as by a mean over four years."""
    covariates: Annotated[
        list[Annotated[Covariate, BeforeValidator(_by_column)]], BeforeValidator(as_list)
    ] = []
    """Further covariates, such as El Niño. Every world holds them as in the event's year."""
    results: Text | None = None
    """The path of World Weather Attribution's table of results for observed data sets."""
    models: Models | None = None
    """Climate models, to combine with the observations."""

    @model_validator(mode="before")
    @classmethod
    def _time_of_a_grid(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and _names_a_grid(as_list(given.get("table"))):
            return {"time": "time", **given}
        return given

    @model_validator(mode="after")
    def _readable(self) -> Self:
        has_places = self.is_grid or (self.id and self.coordinates)
        can_compute = self.hazard == "fire_weather" and not self.is_grid
        faults = {
            "`box` and `shape` need a netCDF grid, or stations with `id` and `coordinates`.": (
                (self.box or self.shape) and not has_places
            ),
            "`weather` and `fire_weather` go together, with `hazard: fire_weather` and a table.": (
                (self.weather or self.fire_weather)
                and not (self.weather and self.fire_weather and can_compute)
            ),
            "a netCDF grid takes no `by`, `id` or `coordinates`.": self.is_grid
            and (self.by or self.id or self.coordinates),
        }
        for message in (message for message, is_true in faults.items() if is_true):
            raise ValueError(message)
        if self.fire_weather:
            if (name := self.variable.column) not in FIRE_INDICES:
                raise ValueError(f"`variable` names the index. {nearest(name, FIRE_INDICES)}")
            self.fire_weather.check([name], self.weather)
        return self

    @property
    def value_columns(self) -> list[str]:
        """The variable, or the weather that it is computed from."""
        if not self.weather or not self.fire_weather:
            return [self.variable.column]
        return [*(each.column for each in self.weather.readings), *self.fire_weather.columns]

    @property
    def reading(self) -> Reading | None:
        """None for an index such as SPEI, which stays in whatever units it has."""
        if self.hazard not in READINGS:
            return None
        kind, units = READINGS[self.hazard], self.variable.units
        if not units:
            raise ValueError(
                f"`variable` needs its `units`, such as {next(iter(kind.known_units))}."
            )
        return kind(column=self.variable.column, units=units)

    @property
    def units(self) -> str:
        """Of every result."""
        if not self.reading:
            return self.variable.units or ""
        return next(iter(self.reading.known_units))

    @property
    def is_rate(self) -> bool:
        """Whether precipitation is given by the day or the second, and so becomes mm a day."""
        return self.hazard == "precipitation" and bool(
            re.search(r"/ ?[dsh]|[dsh]\w*\W*-1", self.variable.units or "")
        )

    def in_standard_units(self, value: float) -> float:
        unit = self.reading.unit if self.reading else Unit()
        return (value - unit.zero) * unit.size

    @property
    def is_grid(self) -> bool:
        return _names_a_grid(self.table)

    @property
    def all_covariates(self) -> list[Covariate]:
        return [*filter(None, [self.covariate]), *self.covariates]

    @property
    def other_files(self) -> ReadOptions:
        """`sheet` is a sheet of the study's own table."""
        return self.read.model_copy(update={"sheet": None})

    def of_models(self) -> Self:
        """How to read the models' table."""
        assert self.models
        given = self.models.variable or self.variable
        variable = given.model_copy(update={"units": given.units or self.variable.units})
        own = {"table": self.models.table, "by": self.models.by, "variable": variable}
        unshared: dict[str, Any] = {
            "where": [],
            "id": [],
            "coordinates": None,
            "box": None,
            "shape": None,
        }
        if self.models.variable:  # a recorded index
            unshared |= {"weather": None, "fire_weather": None}
        times = {"time": self.models.time, "year": None, "month": None} if self.models.time else {}
        return self.model_copy(update={**own, **unshared, **times, "read": self.other_files})


def _names_a_grid(paths: Any) -> bool:
    return any(str(path).lower().endswith(GRID_SUFFIXES) for path in paths)
