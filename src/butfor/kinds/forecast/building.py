"""The tables of a study that names public records: places and days, and what was known of them."""

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.forecast.designs import sample_design
from butfor.kinds.forecast.earlier_fires import earlier_fires
from butfor.kinds.forecast.geography import coast_points, nearest_sites
from butfor.kinds.forecast.lagged import summaries
from butfor.messages import refuse_cells, shown
from butfor.sources.fires import PLACE_AND_DAY, POSITION, FireRecords, Surroundings, places_and_days
from butfor.study.events import Study
from butfor.study.settings import Settings
from butfor.tables.headers import has_column

OWN_TABLE, HAS_WEATHER = "table", "has_weather"
STATIONS_TRIED, FARTHEST_STATION_KM = 5, 500
FARTHEST_CELL_KM, OLDEST_SURFACE_DAYS = 50, 45


def tables_of(source: pd.DataFrame | FireRecords, settings: Settings) -> dict[str, pd.DataFrame]:
    """A table for each design. A study's own table is its only design."""
    fires, cutoff = settings.forecast.fires, settings.forecast.cutoff
    if not isinstance(source, FireRecords) or not fires:
        return {OWN_TABLE: source}
    detections = source.surroundings.detections
    if fires.last_year:
        detections = detections[detections["date"].dt.year <= fires.last_year]
    if not detections["type"].eq(0).any():
        raise ButforError("No vegetation fire (`type` 0) was detected. Check `last_year`.")
    places = {
        design: sample_design(design, detections, source.border, cutoff=cutoff, seed=settings.seed)
        for design in fires.designs
    }
    described = describe(pd.concat(places), source.surroundings, *settings.forecast.lead)
    return {design: described.loc[design] for design in places}


def describe_new(
    table: pd.DataFrame, surroundings: Surroundings, study: Study, lead: int = 1
) -> pd.DataFrame:
    """New places and days, with the predictors of a built table."""
    date = "acq_date" if has_column(table, "acq_date") else "date"
    places = places_and_days(table, study, date=date)
    described = describe(places, surroundings, lead)
    before = "the day before" if lead == 1 else f"{lead} days before"
    refuse_cells(
        places["date"].dt.strftime("%Y-%m-%d").rename(date),
        ~described[HAS_WEATHER],
        f"has no weather for {before} it within {FARTHEST_STATION_KM} km. Check the "
        "position, or add to the weather files.",
    )
    return described.join(table.drop(columns=described.columns, errors="ignore"))


def describe(places: pd.DataFrame, surroundings: Surroundings, lead: int = 1) -> pd.DataFrame:
    """`places`, which has a latitude, a longitude and a date, with every predictor added."""
    sea_distance, _ = nearest_sites(places, coast_points(surroundings.coastline))
    columns = _calendar(places["date"]) | {"sea_distance": sea_distance[:, 0]}
    mornings = places.assign(date=places["date"] - pd.Timedelta(days=lead - 1))
    columns |= _weather(mornings, surroundings.weather)
    columns |= dict(earlier_fires(places, surroundings.detections, lead))
    for table in surroundings.surface:
        for name in table.columns.drop(PLACE_AND_DAY):
            if name in columns or name in places:
                raise ButforError(f"A surface file's column {shown(name)} is taken. Rename it.")
            columns[name] = _latest(mornings, table.dropna(subset=name), name)
    described = pd.concat([places, pd.DataFrame(columns, index=places.index)], axis=1)
    return described.rename(columns={"date": "acq_date"})


def _calendar(dates: pd.Series) -> dict[str, Floats]:
    angle = 2 * np.pi * dates.dt.day_of_year.to_numpy() / 365.25
    return {
        "day_of_year": dates.dt.day_of_year.to_numpy(),
        "season_sine": np.sin(angle),
        "season_cosine": np.cos(angle),
        "day_of_week": dates.dt.day_of_week.to_numpy(),
        "is_weekend": (dates.dt.day_of_week >= 5).to_numpy(float),
    }


def _weather(places: pd.DataFrame, weather: pd.DataFrame) -> dict[str, Floats]:
    """From the nearest station that reported on the day before."""
    wide = weather.pivot(index="date", columns=POSITION).asfreq("D")
    daily = {name: wide[name] for name in weather.columns.drop(PLACE_AND_DAY)}
    stations = next(iter(daily.values())).columns.to_frame()
    reported = np.any([values.notna() for values in daily.values()], axis=0)

    day = wide.index.get_indexer(places["date"] - pd.Timedelta(days=1))
    km, nearest = nearest_sites(places, stations, count=STATIONS_TRIED)
    usable = reported[day[:, None], nearest] & (day[:, None] >= 0) & (km <= FARTHEST_STATION_KM)
    choice = np.arange(len(places)), usable.argmax(axis=1)
    station, has_weather = nearest[choice], usable[choice]
    columns = {HAS_WEATHER: has_weather, "station_distance": km[choice]}
    for name, values in summaries(daily):
        columns[name] = np.where(has_weather, values.to_numpy()[day, station], np.nan)
    return columns


def _latest(places: pd.DataFrame, readings: pd.DataFrame, name: str) -> Floats:
    """The nearest cell's last value before the day."""
    if readings.empty:
        return np.full(len(places), np.nan)
    cell, cells = pd.MultiIndex.from_frame(readings[POSITION]).factorize()
    km, nearest = nearest_sites(places, cells.to_frame(name=POSITION))
    wanted = pd.DataFrame({"date": places["date"].to_numpy(), "cell": nearest[:, 0]})
    wanted = wanted.astype({"date": readings["date"].dtype}).sort_values("date")
    found = pd.merge_asof(
        wanted,
        readings.assign(cell=cell).sort_values("date"),
        on="date",
        by="cell",
        allow_exact_matches=False,
        tolerance=pd.Timedelta(days=OLDEST_SURFACE_DAYS),
    )
    values = found[name].set_axis(wanted.index).sort_index()
    return np.where(km[:, 0] <= FARTHEST_CELL_KM, values, np.nan)
