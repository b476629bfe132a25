"""Public records of fires, weather and geography, read as their publishers serve them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import about, refuse_cells
from butfor.sources.shapes import Shape, read_area, read_lines
from butfor.sources.study_files import read_study_table
from butfor.study.columns import declared, local_times
from butfor.study.events import Study
from butfor.study.forecast import Fires, StationWeather
from butfor.study.settings import Settings
from butfor.tables.coordinates import degrees
from butfor.tables.files import existing
from butfor.tables.headers import has_column, header_key
from butfor.tables.reading import read_table
from butfor.tables.values import numbers, refuse_fill_values

POSITION = ["latitude", "longitude"]
PLACE_AND_DAY = [*POSITION, "date"]

_POSITION_IN_TITLE = re.compile(rb"LAT/LON: *(-?\d+\.?\d*) */ *(-?\d+\.?\d*)", re.IGNORECASE)

# The dryness indices read these variables, so their units matter.
_BOUNDS = {
    "maximum_temperature": (-90, 60, "degC"),
    "dew_point": (-90, 40, "degC"),
    "precipitation": (0, 2000, "mm"),
}


@dataclass(frozen=True)
class Surroundings:
    """What describes any place and day. Lines are arrays of (longitude, latitude)."""

    weather: pd.DataFrame  # latitude, longitude, date, and a column for each variable
    surface: list[pd.DataFrame]  # the same, for each file
    coastline: list[Floats]
    detections: pd.DataFrame  # latitude, longitude, date, type


@dataclass(frozen=True)
class FireRecords:
    border: Shape
    surroundings: Surroundings


def read_forecast_source(settings: Settings, root: Path) -> pd.DataFrame | FireRecords:
    """The study's table, or the records to build one from."""
    study, fires = settings.study, settings.forecast.fires
    if not fires:
        return read_study_table(study, root)
    fires.files(root)  # one refusal names all that are missing
    border = read_area(root / fires.borders, fires.country)
    return FireRecords(border, read_surroundings(fires, study, root))


def read_outside_forecasts(settings: Settings, root: Path) -> dict[str, pd.DataFrame]:
    """Those that have a table of their own, by name."""
    return {
        name: read_table(existing(each.table, root), options=settings.study.other_files)
        for name, each in settings.forecast.baselines.items()
        if each.table
    }


def read_surroundings(fires: Fires, study: Study, root: Path) -> Surroundings:
    files = fires.files(root, kinds=["detections", "weather", "surface", "coastline"])
    return Surroundings(
        read_weather(files["weather"].values(), fires.weather, study),
        [_once_a_day(_read(p, study, "date", {}), p.name) for p in files["surface"].values()],
        read_lines(root / fires.coastline),
        read_detections(files["detections"].values(), study),
    )


def read_detections(paths: Iterable[Path], study: Study) -> pd.DataFrame:
    """FIRMS archive files of any sensor, in order of local day and place."""
    found = pd.concat(_read(path, study, "acq_date", {"type": "type"}) for path in paths)
    return found.sort_values(["date", *POSITION, "type"]).drop_duplicates(ignore_index=True)


def read_weather(paths: Iterable[Path], weather: StationWeather, study: Study) -> pd.DataFrame:
    """A row for each station and day. A station is known by its position."""
    found = pd.concat(_read(path, study, weather.date, weather.variables) for path in paths)
    return _once_a_day(found, "The weather")


def _read(path: Path, study: Study, date: str, headers: dict[str, str]) -> pd.DataFrame:
    """Places and days, with the variables that have `headers`; or else with every other column."""
    table = read_table(path, options=study.read)
    others = {header_key(h): h for h in table if header_key(h) not in PLACE_AND_DAY}
    with about(path.name):
        if not has_column(table, "latitude"):
            table = table.assign(**_position_in_title(path))
        found = places_and_days(table, study, date=date)
        for name, header in (headers or others).items():
            found[name] = _measured(declared(table, header, study), name)
    return found


def places_and_days(table: pd.DataFrame, study: Study, *, date: str) -> pd.DataFrame:
    found = {}
    for name, limit in zip(POSITION, (90, 180), strict=True):
        found[name] = _present(degrees(declared(table, name, study)).astype(float))
        refuse_cells(found[name], found[name].abs() > limit, f"is outside -{limit} to {limit}.")
    days = local_times(table, date, study, longitude="longitude")["date"].dt.normalize()
    refuse_cells(declared(table, date, study), days.isna(), "gives no day.")
    return pd.DataFrame(found).assign(date=days)


def _measured(cells: pd.Series, variable: str) -> pd.Series:
    values = numbers(cells).astype(float)
    refuse_fill_values(values)
    if variable in _BOUNDS:
        low, high, units = _BOUNDS[variable]
        refuse_cells(values, (values < low) | (values > high), f"is impossible in {units}.")
    return _present(values) if variable == "type" else values


def _present(values: pd.Series) -> pd.Series:
    refuse_cells(values, values.isna(), "cannot stand in this column.")
    return values


def _position_in_title(path: Path) -> dict[str, float]:
    """historique-meteo.net gives a town's position above the header."""
    found = _POSITION_IN_TITLE.search(path.read_bytes()[:2000])
    if not found:
        raise ButforError(
            "It needs columns `latitude` and `longitude`, or a line such as "
            "`LAT/LON: 30.43/-9.60` above the header."
        )
    return dict(zip(POSITION, map(float, found.groups()), strict=True))


def _once_a_day(readings: pd.DataFrame, source: str) -> pd.DataFrame:
    distinct = readings.drop_duplicates().sort_values(PLACE_AND_DAY, ignore_index=True)
    if len(twice := distinct[distinct.duplicated(PLACE_AND_DAY)]):
        latitude, longitude, date = twice.iloc[0][PLACE_AND_DAY]
        raise ButforError(
            f"{source}: Two different rows are for {date:%Y-%m-%d} at {latitude:g}, {longitude:g}. "
            "Give one row for each place and day."
        )
    return distinct
