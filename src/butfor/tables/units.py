"""A column of measurements: its unit, and the values that are possible in it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from pydantic import field_validator, model_validator

from butfor.messages import listed, shown
from butfor.schema import Schema, Text, Texts

_FACTOR = re.compile(r"(\d*\.?\d+(?:e[-+]?\d+)?)[ *]*([^\d.].*)")
# What weather services mean by these is not what pint does.
_SPELLINGS = {"c": "degc", "f": "degf", "mb": "hpa", "1": "fraction", "kgkg-1": "kg/kg"}


@dataclass(frozen=True)
class Unit:
    """standard = (recorded - zero) * size."""

    size: float = 1.0
    zero: float = 0.0


class Measurement(Schema):
    column: Text
    """Of a list, each row takes the first that is filled; emissions are added."""
    otherwise: Texts = []
    """The rest of such a list."""

    @model_validator(mode="before")
    @classmethod
    def _first_column_names_it(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("column"), list) and given["column"]:
            return {**given, "column": given["column"][0], "otherwise": given["column"][1:]}
        return given

    @property
    def columns(self) -> list[str]:
        return [self.column, *self.otherwise]


class Reading(Measurement):
    """A column and its unit. The first of `known_units` is the standard one, used by `bounds`."""

    known_units: ClassVar[dict[str, Unit]]
    """The usual ones, which spare a study the second that pint takes to start."""
    equivalents: ClassVar[tuple[str, ...]] = ()
    """The standard unit as pint writes it, in each dimension that can stand for it."""
    bounds: ClassVar[tuple[float, float]]

    units: Text
    """A factor may stand first, as in `0.1 degC`."""

    @field_validator("units")
    @classmethod
    def _known(cls, units: str) -> str:
        factor, name = cls._split(units)
        if not factor or not cls._named(name):
            raise ValueError(
                f"{shown(units)} is not one of {listed(cls.known_units)}, or another unit of that "
                f"kind. A factor may stand before it, as in `0.1 {next(iter(cls.known_units))}`."
            )
        return name if factor == 1 else f"{factor:.12g} {name}"

    @property
    def unit(self) -> Unit:
        factor, name = self._split(self.units)
        named = self._named(name) or Unit()
        return Unit(named.size * factor, named.zero / factor)

    @classmethod
    def _split(cls, units: str) -> tuple[float, str]:
        match = _FACTOR.fullmatch(units.strip())
        factor, name = (float(match[1]), match[2]) if match else (1.0, units.strip())
        key = re.sub(r"°|º|degrees?_?", "deg", name.casefold()).replace("%", "percent")
        key = _SPELLINGS.get(key := key.replace(" ", ""), key)
        return factor, next((known for known in cls.known_units if known.casefold() == key), name)

    @classmethod
    def _named(cls, name: str) -> Unit | None:
        found = (_by_pint(each, to) for each in (name, name.lower()) for to in cls.equivalents)
        return cls.known_units.get(name) or next(filter(None, found), None)


@cache
def _by_pint(name: str, standard: str) -> Unit | None:
    import pint

    spelled = re.sub(r"(?<=[A-Za-z])(-?\d)\b", r"**\1", name)  # netCDF writes m-2
    try:
        zero, one = (float(pint.Quantity(x, spelled).to(standard).magnitude) for x in (0, 1))
    except Exception:  # pint's parser fails in many ways
        return None
    return Unit(one - zero, -zero / (one - zero))


class Temperature(Reading):
    known_units = {"degC": Unit(), "K": Unit(zero=273.15), "degF": Unit(5 / 9, 32)}
    equivalents = ("degC",)
    bounds = (-90, 65)


class RelativeHumidity(Reading):
    known_units = {"percent": Unit(), "fraction": Unit(100)}
    bounds = (0, 110)  # sensors and weather models overshoot saturation a little


class VapourRatio(Reading):
    known_units = {"g/kg": Unit(), "kg/kg": Unit(1000)}
    bounds = (0, 50)


class Deficit(Reading):
    known_units = {"kPa": Unit(), "hPa": Unit(0.1), "Pa": Unit(0.001)}
    equivalents = ("kPa",)
    bounds = (-0.2, 20)


class Pressure(Deficit):
    bounds = (30, 110)


class FuelMoisture(RelativeHumidity):
    bounds = (0, 250)


class Precipitation(Reading):
    """In mm. A rate becomes mm a day, and a kilogram of water on a square metre is 1 mm."""

    known_units = {"mm": Unit(), "inches": Unit(25.4), "mm/day": Unit(), "kg m-2 s-1": Unit(86400)}
    equivalents = ("mm", "mm/day", "kg/m**2", "kg/m**2/day")
    # KNMI writes a trace as -0.1 mm, and models dip just below 0. The wettest year had 26,470 mm.
    bounds = (-0.1, 30_000)


class DailyRain(Precipitation):
    bounds = (-0.1, 2000)  # the wettest day had 1,825 mm


class WindSpeed(Reading):
    known_units = {
        "km/h": Unit(),
        "kph": Unit(),
        "m/s": Unit(3.6),
        "mph": Unit(1.609344),
        "knots": Unit(1.852),
        "kt": Unit(1.852),
    }
    equivalents = ("km/hour",)
    bounds = (0, 300)


class CarbonDioxide(Reading):
    """An amount that was emitted. A tonne of carbon makes 3.664 of carbon dioxide."""

    known_units = {
        "GtCO2": Unit(),
        "MtCO2": Unit(1e-3),
        "ktCO2": Unit(1e-6),
        "tCO2": Unit(1e-9),
        "GtC": Unit(3.664),
        "MtC": Unit(3.664e-3),
    }
    # Humans have emitted under 3,000 Gt, which leaves room for all the warming up to 2034.
    bounds = (-4000, 4000)
