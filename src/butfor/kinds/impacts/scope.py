"""Which studies the attribution method can answer."""

import re

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.events import Study
from butfor.tables.headers import header_key


def check_attributable(study: Study) -> None:
    """Refuse a study that has no worlds, or for which they would give a meaningless ratio."""
    if not study.worlds:
        raise ButforError(
            "This study has no `worlds`, so there is nothing to attribute. Add one, such as "
            "`worlds: {preindustrial: {warming: -1.2}}`, or forecast with `--pipeline forecast`."
        )
    if not study.hazard:
        raise ButforError(
            "Name the study's `hazard`, such as wildfire: the method suits only some."
        )
    warmed = [reading.column for reading in study.weather.warmed] if study.weather else []
    if header_key(study.event.column) in map(header_key, warmed):
        raise ButforError(
            f"The event is defined on {shown(study.event.column)}, which the worlds change "
            "directly. That needs no classifier: count the rows past the threshold in each world."
        )
    if not all(world.is_supplied for world in study.worlds.values()):
        _check_warmable(study)


def _check_warmable(study: Study) -> None:
    if re.search(r"precip|(?<![a-z])rain|downpour", study.hazard):
        raise ButforError(
            f"The hazard {shown(study.hazard)} is out of scope for worlds built from a warming. "
            "Rainy days are cool, so a model would learn that warming makes heavy rain rarer. "
            "Supply each world as a `table` from a physical model instead."
        )
    if not study.weather:
        raise ButforError("A world built from a `warming` needs `weather.temperature`.")
    if not set(study.warmed_columns) & set(study.predictor_columns):
        raise ButforError(
            "No predictor follows the warming, so every ratio would be 1. Add "
            f"{shown(study.weather.temperature.column)} to `predictors`."
        )
