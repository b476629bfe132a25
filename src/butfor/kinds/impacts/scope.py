"""Which studies the attribution method can answer."""

import pandas as pd

from butfor.climate.checks import refuse_no_worlds
from butfor.climate.drivers import refuse_cooler_events, refuse_weather_as_event
from butfor.climate.history import days_needed
from butfor.climate.regions import refuse_other_region
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.impacts.population import refuse_unstated_sampling
from butfor.kinds.impacts.size import check_length
from butfor.messages import about, shown
from butfor.study.duplicates import refuse_copies
from butfor.study.events import Study
from butfor.study.groups import rows_named
from butfor.study.hazards import names_weather, refuse_unwarmable, weather_refusal
from butfor.study.observations import Observations, observe
from butfor.study.settings import Settings
from butfor.tables.headers import header_key


def check_attributable(study: Study) -> None:
    """Refuse a study that has no worlds, or for which they would give a meaningless ratio."""
    refuse_no_worlds(study, ", or forecast with `--pipeline forecast`")
    if not study.hazard:
        raise ButforError(
            "Name the study's `hazard`, such as wildfire: the method suits only some."
        )
    column = study.condition.column
    if names_weather(column) or header_key(column) in map(header_key, study.weather_columns):
        raise weather_refusal(f"The event is defined on {shown(column)}")
    if not all(world.is_supplied for world in study.worlds.values()):
        _check_warmable(study)


def validate_table(table: pd.DataFrame, tables: Frames, settings: Settings) -> Observations:
    """Refuse what only the data can show. A supplied world is checked when it is built."""
    study = settings.study
    found = observe(table, study, days_needed(table, tables, study))
    check_length(study, len(found.cases))
    refuse_copies(table, found.cases, study)
    refuse_weather_as_event(table, study)
    refuse_other_region(found.columns, study)
    if study.focus:
        with about("`focus`"):
            rows_named(found.cases, study.focus)
    if not all(world.is_supplied for world in study.worlds.values()):
        refuse_cooler_events(found.cases, found.columns, study)
    refuse_unstated_sampling(found.cases["event"], study)
    return found


def _check_warmable(study: Study) -> None:
    refuse_unwarmable(study)
    if not study.weather:
        raise ButforError("A world built from a `warming` needs `weather.temperature`.")
    if not (study.indices or set(study.warmed_columns) & set(study.predictor_columns)):
        raise ButforError(
            "No predictor follows the warming, so every ratio would be 1. Add "
            f"{shown(study.weather.temperature.column)} to `predictors`."
        )
