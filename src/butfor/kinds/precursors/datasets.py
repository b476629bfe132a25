"""What a study of precursors reads and stores, by layer."""

from butfor.graph.stores import AnswerTable, Memory, Source, Store, Table, Tables
from butfor.kinds.precursors.classifier import Classifier, Replicated
from butfor.kinds.precursors.crossover import Crossover
from butfor.kinds.precursors.gains import Gains
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.placebo import Placebo
from butfor.kinds.precursors.rule import HeatWaves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import Forecasts

DATASETS: dict[str, dict[str, Store]] = {
    "inputs": {
        "heatwave_table": Source(HeatwaveSettings.read_table, HeatwaveSettings.table_files),
        "heatwave_second_table": Source(
            HeatwaveSettings.read_second, HeatwaveSettings.second_files
        ),
    },
    "observations": {
        "heatwave_panel": Tables("heatwave/panel", Panel),
        "heatwave_second_panel": Memory(),
    },
    "features": {
        "heatwave_waves": Tables("heatwave/waves", HeatWaves),
        "heatwave_crossover": Tables("heatwave/crossover", Crossover),
    },
    "models": {
        "heatwave_gains": Tables("heatwave/gains", Gains),
        "heatwave_ideal_types": Tables("heatwave/ideal_types", IdealTypes),
        "heatwave_classifier": Tables("heatwave/classifier", Classifier),
        "heatwave_forecasts": Tables("heatwave/forecasts", Forecasts),
    },
    "evidence": {
        "heatwave_replicated": Tables("heatwave/replicated", Replicated),
        "heatwave_placebo": Tables("heatwave/placebo", Placebo),
        "heatwave_skill": Table(
            "heatwave/forecasts/skill.parquet", "lead forecaster against skill lower upper"
        ),
        "heatwave_checks": Table("heatwave/checks.parquet", "check status reason"),
        "heatwave_answers": AnswerTable("heatwave/answers.parquet"),
    },
}
