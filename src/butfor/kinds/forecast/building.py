"""The tables of a study that names public records instead of a table."""

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.forecast.designs import sample_design
from butfor.kinds.forecast.features import FARTHEST_STATION_KM, HAS_WEATHER, describe
from butfor.messages import refuse_cells
from butfor.sources.fires import FireRecords, Surroundings, places_and_days
from butfor.study.events import Study
from butfor.study.settings import Settings
from butfor.tables.headers import has_column

OWN_TABLE = "table"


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
