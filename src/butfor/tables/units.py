"""A column of measurements: its unit, and the values that are possible in it."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from dataclasses import dataclass
from typing import ClassVar

from pydantic import field_validator

from butfor.messages import listed, shown
from butfor.schema import Schema, Text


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
