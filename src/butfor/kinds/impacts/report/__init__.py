"""The attribution report: its page, figures, tables and results."""

_BY_MODULE = {
    "ratios": "headline learners leave_out levels",
    "claims": "specification_curve spread",
    "events": "event_fractions one_event event_differences",
    "shift": "propensity components",
    "calibration": "temperatures temperature_calibration block_calibration",
    "simulation": "coverage errors paper_errors estimator_errors out_of_sample",
    "metrics": "metrics_and_error other_metrics_and_error metrics_and_ate_error",
}
FIGURES = {
    name: f"{__name__}.figures.{module}:{name}"
    for module, names in _BY_MODULE.items()
    for name in names.split()
} | {"map": f"{__name__}.figures.places:effect_map"}
