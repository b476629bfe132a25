"""The study's `weather` section: which columns follow a warming, and in what units."""

from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from butfor.messages import listed
from butfor.schema import Schema, as_list
from butfor.tables.units import (
    Deficit,
    FuelMoisture,
    Pressure,
    Reading,
    RelativeHumidity,
    Temperature,
    VapourRatio,
)

HUMIDITY_MEASURES = ("relative_humidity", "dew_point", "mixing_ratio", "specific_humidity", "vpd")


class Weather(Schema):
    """Humidity and fuel moisture follow `temperature`; `other_temperatures` are warmed alike."""

    temperature: Temperature
    """The air temperature. Humidity and fuel moisture follow its warming."""
    other_temperatures: Annotated[list[Temperature], BeforeValidator(as_list)] = []
    """Warmed alike, such as the night's minimum."""
    relative_humidity: RelativeHumidity | None = None
    """The relative humidity."""
    dew_point: Temperature | None = None
    """The dew point."""
    mixing_ratio: VapourRatio | None = None
    """Of water vapour. It needs `pressure`."""
    specific_humidity: VapourRatio | None = None
    """The specific humidity. It needs `pressure`."""
    vpd: Deficit | None = None
    """A recorded vapour pressure deficit."""
    pressure: Pressure | None = None
    """At the station. No world changes it."""
    fuel_moisture: Annotated[list[FuelMoisture], BeforeValidator(as_list)] = []
    """Of dead fuel. It needs a humidity."""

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
