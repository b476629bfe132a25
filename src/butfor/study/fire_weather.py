"""The study's `fire_weather` section: what the indices need besides the study's `weather`."""

from collections.abc import Collection
from typing import Annotated

from pydantic import Field

from butfor.messages import listed
from butfor.schema import Number, Schema, Text
from butfor.study.weather import Weather
from butfor.tables.units import DailyRain, WindSpeed

FIRE_INDICES = {
    "ffmc": "Fine Fuel Moisture Code",
    "dmc": "Duff Moisture Code",
    "dc": "Drought Code",
    "isi": "Initial Spread Index",
    "bui": "Buildup Index",
    "fwi": "Fire Weather Index",
    "kbdi": "Keetch-Byram drought index",
    "drought_factor": "Griffiths drought factor",
    "ffdi": "Forest Fire Danger Index",
}
# Every index reads the temperature too.
_NEEDS = {
    "ffmc": "rain humidity wind",
    "dmc": "rain humidity latitude",
    "dc": "rain latitude",
    "isi": "rain humidity wind",
    "bui": "rain humidity latitude",
    "fwi": "rain humidity wind latitude",
    "kbdi": "rain annual_rain",
    "drought_factor": "rain annual_rain",
    "ffdi": "rain annual_rain humidity wind",
}


class FireWeather(Schema):
    """`latitude` and `annual_rain` are each one number, or a column."""

    rain: DailyRain | None = None
    """The rain of the 24 hours before."""
    wind: WindSpeed | None = None
    """The wind speed at 10 m."""
    latitude: Annotated[Number, Field(ge=-90, le=90)] | Text | None = None
    """A number or a column, for the day's length."""
    annual_rain: Annotated[Number, Field(gt=0, le=15_000)] | Text | None = None
    """In mm, as a number or a column. The default, each station's own, needs all twelve months."""
    drought_factor: Text | None = None
    """A recorded one. `ffdi` then needs no history, but its drought ignores warming."""
    spring_start: bool = False
    """Whether each season begins on wet ground, as after snowmelt."""

    def needs(self, indices: Collection[str]) -> set[str]:
        """The keys of this section that the indices read, and `humidity` if they read that."""
        recorded = {"ffdi": "drought_factor humidity wind"} if self.drought_factor else {}
        return {need for name in indices for need in (_NEEDS | recorded)[name].split()}

    def check(self, indices: Collection[str], weather: Weather | None) -> None:
        """For a study's validator: raise a `ValueError` unless the indices can be computed."""
        if not weather:
            raise ValueError("`fire_weather` needs `weather.temperature`.")
        if self.drought_factor and "drought_factor" in indices:
            raise ValueError("`drought_factor` is either computed or recorded, not both.")
        needs = self.needs(indices)
        if "humidity" in needs and not weather.humidities:
            raise ValueError(f"{listed(indices)}: needs a humidity under `weather`.")
        for key in ("rain", "wind", "latitude"):
            if key in needs and getattr(self, key) is None:
                raise ValueError(f"{listed(indices)}: needs `fire_weather.{key}`.")

    @property
    def columns(self) -> list[str]:
        readings = [each.column for each in (self.rain, self.wind) if each]
        others = (self.latitude, self.annual_rain, self.drought_factor)
        return [*readings, *(each for each in others if isinstance(each, str))]
