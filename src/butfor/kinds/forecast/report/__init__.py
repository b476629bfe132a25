"""The report of a forecast."""

_NAMES = ("skill", "leads", "value", "curves", "importance")
FIGURES = {name: f"{__name__}.figures:{name}" for name in _NAMES} | {
    "map": f"{__name__}.figures:places"
}
