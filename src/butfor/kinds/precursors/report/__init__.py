"""The heat-wave report."""

_NAMES = ("skill", "placebo", "timeline", "gains", "importance", "ideal_types", "dependence")
FIGURES = {name: f"{__name__}.figures:{name}" for name in _NAMES}
