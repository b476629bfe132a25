"""The study's `weather` section: which columns follow a warming, and in what units."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, field_validator, model_validator

from butfor.inputs.messages import listed, shown
from butfor.inputs.schema import Schema, Text, as_list

HUMIDITY_MEASURES = ("relative_humidity", "dew_point", "mixing_ratio", "specific_humidity", "vpd")


@dataclass(frozen=True)
class Unit:
    """standard = (recorded - zero) * size."""

    size: float = 1.0
    zero: float = 0.0


class Reading(Schema):
    """A column and its unit. The first of `known_units` is the standard one, used by `bounds`."""

    known_units: ClassVar[dict[str, Unit]]
    bounds: ClassVar[tuple[float, float]]

    column: Text
    units: Text

    @field_validator("units")
    @classmethod
    def _known(cls, units: str) -> str:
        spelled = units.casefold().replace("°", "deg").replace("%", "percent").replace(" ", "")
        for known in cls.known_units:
            if known.casefold() == spelled:
                return known
        raise ValueError(f"{shown(units)} is not one of {listed(cls.known_units)}.")

    @property
    def unit(self) -> Unit:
        return self.known_units[self.units]


class Temperature(Reading):
    known_units = {"degC": Unit(), "K": Unit(zero=273.15), "degF": Unit(5 / 9, 32)}
    bounds = (-90, 65)


class RelativeHumidity(Reading):
    known_units = {"percent": Unit(), "fraction": Unit(100)}
    bounds = (0, 110)  # sensors and weather models overshoot saturation a little


class VapourRatio(Reading):
    known_units = {"g/kg": Unit(), "kg/kg": Unit(1000)}
    bounds = (0, 50)


class Deficit(Reading):
    known_units = {"kPa": Unit(), "hPa": Unit(0.1), "Pa": Unit(0.001)}
    bounds = (-0.2, 20)


class Pressure(Deficit):
    bounds = (30, 110)


class FuelMoisture(RelativeHumidity):
    bounds = (0, 250)


class Weather(Schema):
    """Humidity and fuel moisture follow `temperature`; `other_temperatures` are warmed alike."""

    temperature: Temperature
    other_temperatures: Annotated[list[Temperature], BeforeValidator(as_list)] = []
    relative_humidity: RelativeHumidity | None = None
    dew_point: Temperature | None = None
    mixing_ratio: VapourRatio | None = None
    specific_humidity: VapourRatio | None = None
    vpd: Deficit | None = None
    pressure: Pressure | None = None
    fuel_moisture: Annotated[list[FuelMoisture], BeforeValidator(as_list)] = []

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.mixing_ratio or self.specific_humidity) and not self.pressure:
            raise ValueError("a mixing ratio or specific humidity needs `pressure`.")
        if self.fuel_moisture and not self.humidities:
            raise ValueError("`fuel_moisture` needs a humidity, such as `relative_humidity`.")
        columns = [reading.column for reading in self.readings]
        if twice := {column for column in columns if columns.count(column) > 1}:
            raise ValueError(f"column {listed(sorted(twice))} is declared twice.")
        return self

    @property
    def temperatures(self) -> list[Temperature]:
        return [self.temperature, *self.other_temperatures]

    @property
    def humidities(self) -> dict[str, Reading]:
        """The declared measures of humidity. Derived predictors come from the first."""
        return {name: reading for name in HUMIDITY_MEASURES if (reading := getattr(self, name))}

    @property
    def warmed(self) -> list[Reading]:
        """Every reading that a warming can change."""
        return [*self.temperatures, *self.humidities.values(), *self.fuel_moisture]

    @property
    def readings(self) -> list[Reading]:
        return [*self.warmed, *([self.pressure] if self.pressure else [])]

    def humidity_columns(self, measure: str | None = None) -> list[str]:
        """The columns that give the vapour pressure, by one measure or else by the first."""
        measure = measure or next(iter(self.humidities))
        columns = [self.temperature.column, self.humidities[measure].column]
        if self.pressure and measure in ("mixing_ratio", "specific_humidity"):
            columns.append(self.pressure.column)
        return columns
