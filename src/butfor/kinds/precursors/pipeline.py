"""From a daily panel to the crossover analysis, and the tests of its skill."""

from butfor.graph.steps import Steps
from butfor.kinds.precursors.classifier import classify, replicate
from butfor.kinds.precursors.crossover import make_crossover
from butfor.kinds.precursors.gains import fit_gains
from butfor.kinds.precursors.ideal_types import find_ideal_types
from butfor.kinds.precursors.panel import first_panel, second_panel
from butfor.kinds.precursors.placebo import run_placebo
from butfor.kinds.precursors.rule import find_heat_waves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import forecast_unseen_years
from butfor.kinds.precursors.verdict import judge

step = Steps(HeatwaveSettings, "heatwave_", always="study")

STEPS = [
    step(first_panel, "table", "panel", "placebos leads"),
    step(second_panel, "second_table panel", "second_panel"),
    step(find_heat_waves, "panel", "waves"),
    step(make_crossover, "panel waves", "crossover"),
    step(fit_gains, "crossover", "gains", "trees seeds seed"),
    step(
        find_ideal_types,
        "panel crossover",
        "ideal_types",
        "trees population generations seeds seed",
    ),
    step(classify, "panel ideal_types", "classifier", "trees coverages seeds seed"),
    step(replicate, "panel second_panel ideal_types", "replicated", "trees coverages seeds seed"),
    step(run_placebo, "panel waves ideal_types", "placebo", "trees placebos seed"),
    step(forecast_unseen_years, "panel", "forecasts", "learners trees leads seed"),
    step(judge, "forecasts placebo", "skill checks answers", "learners confidence seed"),
]
