"""The report of a study of deaths."""

FIGURES = {
    name: f"{__name__}.figures:{name}" for name in ("curve", "specification_curve", "lags", "years")
}
