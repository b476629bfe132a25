"""The hazards that a warming can stand for, and the names that give rain and weather away."""

import re

from butfor.errors import ButforError
from butfor.messages import nearest, shown
from butfor.study.events import Study

COLD = "cold"
HAZARDS = ("wildfire", "heat", COLD)

_RAIN = re.compile(
    r"rain(?!forest|bow)\w*|precip\w*|flood\w*|flashflood\w*|downpour\w*|cloudburst\w*|monsoon\w*"
    r"|deluge\w*|inundat\w*|pluvi\w*|runoff|streamflow|prcp|pcpn?|ppt|prec|prectot\w*|lluvia|pluie"
    r"|niederschlag\w*"
)
# A name is the weather's only if it has no other word: `tx_deaths` and `heat_strokes` are not.
_RAIN_CODES = re.compile(r"pr|rr|rx|tp|rsk|wet")
_WARMTH = re.compile(
    r"t(emp(erature)?|as|air|mp)?(max|min|mean|avg)|temp(erature)?|tas|tair|t[xng]k?|hot|heatwaves?"
    r"|heatindex|frost|freez(e|ing)|wbgt|humidex|utci|humidity|rh|dewpoint|vpd"
)
_WEATHER = re.compile(rf"{_WARMTH.pattern}|wind(speed)?|gusts?|fwi|ffdi|kbdi")
_IMPACT = re.compile(
    r"count|amount|deaths?|mortality|cases|admissions|visits|calls|demand|load|ozone|ppb|yield"
)
_QUALIFIERS = re.compile(
    r"max(imum)?|min(imum)?|mean|avg|average|total|sum|high|low|daily|days?|nights?|today|next|air"
    r"|tomorrow|is|was|flag|event|very|extreme|heavy|above|over|below|index|speed|relative|surface"
    r"|apparent|anomaly|deg[cf]?|[cfkm]|celsius|fahrenheit|mm|in|inch(es)?"
)


def names_rain(name: str) -> bool:
    """Whether a hazard or a column is called after rain, or after what rain does."""
    return any(map(_RAIN.fullmatch, _words(name))) or _only(_RAIN_CODES, name)


def names_weather(name: str) -> bool:
    """Whether a column is called after a reading of the weather, such as `TMAX` or `hot_day`."""
    return _only(_WEATHER, name)


def names_warmth(name: str) -> bool:
    """Whether that reading is a temperature or a humidity."""
    return _only(_WARMTH, name)


def names_deaths(name: str) -> bool:
    """Whether a count's name says deaths, or else says nothing of what is counted."""
    return bool(re.search(r"death|dead|died|mort|^(all|total|count|obs_value)$", name.casefold()))


def names_impact(name: str) -> bool:
    return any(map(_IMPACT.fullmatch, _words(name.casefold().replace("o3", " ozone "))))


def refuse_unwarmable(study: Study) -> None:
    """Refuse what the study's words show that a change of temperature alone cannot stand for."""
    if names_rain(study.hazard):
        raise rain_refusal(f"The hazard {shown(study.hazard)} comes of rain")
    if names_rain(study.condition.column):
        raise rain_refusal(f"The event's column {shown(study.condition.column)} comes of rain")
    if study.hazard not in HAZARDS and not study.temperature_drives:
        raise ButforError(
            f"The hazard {shown(study.hazard)} is not one that temperature is known to drive. "
            f"{nearest(study.hazard, HAZARDS)}\nIf temperature causes this event, and does not "
            "just go along with it, add `temperature_drives: true` to the study."
        )


def rain_refusal(finding: str) -> ButforError:
    return ButforError(
        f"{finding}, which is out of scope for a world that changes only temperature and "
        "humidity. Rainy days are cool, so a model would learn that warming makes heavy rain "
        "rarer.\nFor the rain itself, use `kind: extremes` (docs/how-to/extremes.md). "
        "For its impacts, supply each world as a `table` from a physical model, with rain as a "
        "predictor."
    )


def weather_refusal(finding: str) -> ButforError:
    return ButforError(
        f"{finding}, so the event is the weather itself, and needs no classifier: one that "
        "predicts it from other weather passes on only part of a warming.\n"
        "Use `kind: extremes` (docs/how-to/extremes.md), which counts or fits it in each world."
    )


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    joined = re.sub(r"(heat|dew|\bt)[\W_]+(?=wave|index|point|max|min|mean)", r"\1", spaced)
    return re.findall(r"[^\W\d_]+", re.sub(r"\bt2m?", "temp ", joined))


def _only(subject: re.Pattern[str], name: str) -> bool:
    words = [word for word in _words(name) if not _QUALIFIERS.fullmatch(word)]
    return bool(words) and all(map(subject.fullmatch, words))
