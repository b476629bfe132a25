"""The keys of a study of extremes on its files, its area and its index."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from butfor.errors import refuse_first
from butfor.kinds.extremes.index import Index, Step
from butfor.messages import nearest
from butfor.schema import Number, Schema, Text, Texts, as_list
from butfor.sources.netcdf import is_netcdf
from butfor.sources.panel_source import Box
from butfor.study.fire_weather import FIRE_INDICES, FireWeather
from butfor.study.table import TableStudy
from butfor.study.weather import Weather
from butfor.tables.times import Time
from butfor.tables.units import Measurement, Precipitation, Reading, Temperature, Unit

Hazard = Literal["heat", "cold", "precipitation", "drought", "fire_weather"]

DERIVED = {
    "heat_index": ("heat", "heat index"),
    "wet_bulb": ("heat", "wet-bulb temperature"),
    "spi": ("drought", "Standardised Precipitation Index"),
    "spei": ("drought", "Standardised Precipitation-Evapotranspiration Index"),
    **{name: ("fire_weather", title) for name, title in FIRE_INDICES.items()},
}
"""Each variable that can be computed, with its hazard and its name."""
_LONG_PERIOD = r"(?i) ?(/|per) ?(month|mon?|year|yr|a)$|[ .*](month|mon|year|yr|a)\W*-1$"


def by_column(given: object) -> object:
    return {"column": given} if isinstance(given, str) else given


class Variable(Measurement):
    units: Text | None = None
    """Results are in °C or mm. Drought and fire weather keep their own, unless a rate of rain."""
    stamped: Literal["start", "end"] | None = None
    """Whether a day's rain is dated at its `start` or, as in ERA5-Land, at its `end`."""
    label: Text | None = None
    """The variable's name in the report."""


class Rain(Precipitation):
    """pint would take a month for 30.4 days, so a depth by the month or year stays a depth."""

    @classmethod
    def _named(cls, name: str) -> Unit | None:
        return super()._named(re.sub(_LONG_PERIOD, "", name))

    @property
    def per(self) -> Step | None:
        """The period that its units state. Any shorter one has become a day."""
        if period := re.search(_LONG_PERIOD, self.units):
            return "month" if "mo" in period[0].lower() else "year"
        return "day" if re.search(r"/ ?[dsh]|[dsh]\w*\W*-1", self.units) else None


class Water(Rain):
    """A drought's variable in the units of rain. It could be a balance, or the soil's store."""

    bounds = (-1e9, 10**9)


class Readings(Weather):
    temperature: Temperature | None = None  # type: ignore[assignment]
    """The air temperature. For `spei` it is the mean, and evaporation is Thornthwaite's."""
    maximum_temperature: Temperature | None = None
    """The days' highest. With it and the lowest, `spei`'s evaporation is Hargreaves's."""
    minimum_temperature: Temperature | None = None
    """The days' lowest."""
    rain: Rain | None = None
    """The precipitation, for `spi` and `spei`."""
    latitude: Annotated[Number, Field(ge=-90, le=90)] | None = None
    """For `spei`, without `coordinates` or a grid."""

    @property
    def for_evaporation(self) -> dict[str, Temperature]:
        """By xclim's names."""
        if self.maximum_temperature and self.minimum_temperature:
            return {"tasmax": self.maximum_temperature, "tasmin": self.minimum_temperature}
        return {"tas": self.temperature} if self.temperature else {}

    @property
    def readings(self) -> list[Reading]:
        further = [self.maximum_temperature, self.minimum_temperature, self.rain]
        return list(filter(None, [*super().readings, *further]))


class Covariate(Schema):
    """A column with one value a year, in the study's table or in a `table` of its own."""

    column: Text
    """The column of values."""
    table: Text | None = None
    """Its own table or netCDF series, if not the study's."""
    year: Text = "year"
    """The column of years in its own table."""


class Models(Schema):
    """Climate models' files as downloaded, tables of their series, or WWA's results for them."""

    table: Texts = []
    """Paths or globs of netCDF files or tables."""
    gmst: Texts = []
    """The same, of their global temperatures, which get smoothed."""
    scenario: Text | None = None
    """What follows `historical` in netCDF, if not each model's warmest."""
    by: Text = "model"
    """A table's column of models."""
    run: Text | None = None
    """Its column of runs, if not `run`."""
    time: Time | None = None
    """If not the observations'."""
    variable: Annotated[Variable, BeforeValidator(by_column)] | None = None
    """Likewise. netCDF's own units hold."""
    weather: Readings | None = None
    """Likewise."""
    fire_weather: FireWeather | None = None
    """Likewise."""
    covariate: Text | None = None
    """Their global temperature, if not `gmst` or named as the study's, which fills in for it."""
    until: int | None = None
    """The last year of the fit for warmer worlds."""
    results: Texts = []
    """WWA's tables of results for models."""
    keep: Literal["good", "reasonable"] = "reasonable"
    """The worst grade that is used."""
    include: Texts = []
    """The models to use, whatever their grades."""

    @model_validator(mode="after")
    def _has_some(self) -> Self:
        if not self.table and not self.results:
            raise ValueError("needs a `table` of series, or WWA's `results`.")
        return self


class Inputs(TableStudy):
    hazard: Hazard
    """The sort of weather, which sets several defaults."""
    variable: Annotated[Variable, BeforeValidator(by_column)]
    """A column; or from `weather`, `heat_index`, `wet_bulb`, `spi`, `spei` or a fire index."""
    weather: Readings | None = None
    """The columns that the variable is computed from."""
    fire_weather: FireWeather | None = None
    """What else a fire-weather index needs."""
    by: Text | None = None
    """The column of data sets. For netCDF, `file` or `folder`; the files' own units then hold."""
    box: Box | None = None
    """The cells or stations to use."""
    shape: Text | None = None
    """The same, as a GeoJSON file or a shapefile."""
    index: Index
    """How each year becomes one number. A table of yearly extremes needs none."""
    covariate: Annotated[Covariate, BeforeValidator(by_column)] | None = None
    """A smoothed global temperature in K, in place of the built-in warming."""
    covariates: Annotated[
        list[Annotated[Covariate, BeforeValidator(by_column)]], BeforeValidator(as_list)
    ] = []
    """Further covariates, such as El Niño. Every world holds them as in the event's year."""
    results: Text | None = None
    """WWA's table of results for observations."""
    models: Models | None = None
    """Your own climate models."""

    _observed: Variable | None = PrivateAttr(None)  # in the copy that reads the models

    @model_validator(mode="before")
    @classmethod
    def _axes_of_a_grid(cls, given: Any) -> Any:
        tables = given.get("table") if isinstance(given, Mapping) else None
        if not any(map(is_netcdf, np.array(tables, object).ravel())):
            return given
        if isinstance(fire := given.get("fire_weather"), Mapping):
            given = {**given, "fire_weather": {"latitude": "latitude", **fire}}
        return {"time": "time", **given}

    @model_validator(mode="after")
    def _readable(self) -> Self:
        has_grids = any(map(is_netcdf, [*self.table, *(self.models.table if self.models else [])]))
        faults = {
            "`box` and `shape` need netCDF, or stations with `id` and `coordinates`.": (
                (self.box or self.shape) and not (has_grids or (self.id and self.coordinates))
            ),
            "`fire_weather` goes with `weather` and `hazard: fire_weather`.": (
                bool(self.fire_weather) != bool(self.weather and self.hazard == "fire_weather")
            ),
            "netCDF takes no `id` or `coordinates`, and `by` is `file` or `folder`.": self.is_grid
            and (self.id or self.coordinates or self.by not in (None, "file", "folder")),
        }
        refuse_first(faults, ValueError)
        for each in (self, *([self.of_models()] if self.models and self.models.table else [])):
            each._check_weather()
        return self

    def _check_weather(self) -> None:
        name, weather = self.variable.column, self.weather
        if not weather:
            self._as_reading(self.variable)  # which checks its units
            return
        known = [each for each, (hazard, _) in DERIVED.items() if hazard == self.hazard]
        if name not in known:
            advice = nearest(name, known) if known else f"`hazard: {self.hazard}` has none."
            raise ValueError(f"with `weather`, `variable` names the index. {advice}")
        needs = {
            "`weather.temperature`": weather.temperature or self.hazard == "drought",
            "a humidity under `weather`": weather.humidities or self.hazard != "heat",
            "`weather.rain`": weather.rain or self.hazard != "drought",
            "temperatures under `weather`": weather.for_evaporation or name != "spei",
            "`index.take: sum` or `mean`": not (self.index.is_extreme and self.is_standardised),
        }
        refuse_first(
            {f"`{name}` needs {n}.": not is_met for n, is_met in needs.items()}, ValueError
        )
        if self.fire_weather:
            self.fire_weather.check([name], weather)

    @property
    def is_standardised(self) -> bool:
        return bool(self.weather) and self.hazard == "drought"

    @property
    def measured(self) -> list[Measurement]:
        """The variable, or the weather that it is computed from."""
        if not self.weather:
            return [self._as_reading(self.variable) or self.variable]
        fire = [self.fire_weather.rain, self.fire_weather.wind] if self.fire_weather else []
        return [*self.weather.readings, *filter(None, fire)]

    @property
    def is_of_rain(self) -> bool:
        return any(isinstance(each, Rain) for each in self.measured)

    @property
    def accumulates(self) -> bool:
        """Whether the index adds up rain. A drought's run of days is their mean."""
        return self.hazard == "precipitation" or (self.is_of_rain and not self.index.is_extreme)

    @property
    def value_columns(self) -> list[str]:
        further = self.fire_weather.columns if self.fire_weather else []
        return [*(each.column for each in self.measured), *further]

    def _as_reading(self, variable: Variable) -> Reading | None:
        keys = {"column": variable.columns, "units": variable.units}
        if self.hazard == "drought":
            with suppress(ValueError):
                return Water.model_validate(keys)
        if self.hazard in ("drought", "fire_weather"):
            return None
        kind = Rain if self.hazard == "precipitation" else Temperature
        if not variable.units and not self.weather and variable is not self._observed:
            usual = next(iter(kind.known_units))
            raise ValueError(f"`variable` needs its `units`, such as {usual}.")
        return kind.model_validate(keys | {"units": variable.units or "degC"})

    @property
    def reading(self) -> Reading | None:
        """The observed variable. None for an index such as SPEI, which keeps its own units."""
        found = self._as_reading(self._observed or self.variable)
        return None if isinstance(found, Water) and found.per != "day" else found

    @property
    def units(self) -> str:
        """Of every result."""
        return next(iter(self.reading.known_units)) if self.reading else self.variable.units or ""

    @property
    def is_rate(self) -> bool:
        """Whether precipitation is given by the day or the second, and so becomes mm a day."""
        return isinstance(self.reading, Rain) and self.reading.per == "day"

    def unit_of(self, given: Measurement) -> Unit:
        """What brings a column to the units of the results."""
        own = self._as_reading(self._observed or self.variable)
        if isinstance(given, Water) and own and not self.reading:
            return Unit(given.unit.size / own.unit.size)
        return given.unit if isinstance(given, Reading) else Unit()

    def in_standard_units(self, value: float) -> float:
        unit = self.reading.unit if self.reading else Unit()
        return (value - unit.zero) * unit.size

    @property
    def is_grid(self) -> bool:
        return any(map(is_netcdf, self.table))

    @property
    def all_covariates(self) -> list[Covariate]:
        return [*filter(None, [self.covariate]), *self.covariates]

    def of_models(self) -> Self:
        """How to read the models' files."""
        models = self.models
        assert models
        given = models.variable or self.variable
        units = given.units or self.variable.units
        stamped = models.variable.stamped if models.variable else None
        own: dict[str, Any] = {
            "table": models.table,
            "by": models.by,
            "variable": given.model_copy(update={"units": units, "stamped": stamped}),
            # A variable of their own is a recorded index.
            "weather": models.weather or (None if models.variable else self.weather),
            "fire_weather": models.fire_weather or (None if models.variable else self.fire_weather),
            "read": self.other_files,
            **dict.fromkeys(["coordinates", "box", "shape", "together"]),
            **{"where": [], "id": []},
            **({"time": models.time, "year": None, "month": None} if models.time else {}),
        }
        if own["fire_weather"] and any(map(is_netcdf, models.table)):
            own["fire_weather"] = own["fire_weather"].model_copy(update={"latitude": "latitude"})
        copy = self.model_copy(update=own)
        copy._observed = self.variable
        return copy
