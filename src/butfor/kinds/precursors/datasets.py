"""What a study of precursors reads and stores, by layer, with the columns of each table."""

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

CLASSIFIED = {
    "rows": "condition places used complete",
    "errors": "fit rows error_rate false_positives false_negatives",
    "importance": "predictor increase",
    "dependence": "predictor value probability smoothed",
    "coverage": "coverage outcome rows achieved mean_size",
}

DATASETS: dict[str, dict[str, Store]] = {
    "inputs": {
        "heatwave_table": Source(HeatwaveSettings.read_table, HeatwaveSettings.table_files),
        "heatwave_second_table": Source(
            HeatwaveSettings.read_second, HeatwaveSettings.second_files
        ),
    },
    "observations": {
        "heatwave_panel": Tables(
            "heatwave/panel",
            Panel,
            days="date place",
            variables="variable role cells missing",
            copies="place same_as share",
        ),
        "heatwave_second_panel": Memory(),
    },
    "features": {
        "heatwave_waves": Tables(
            "heatwave/waves", HeatWaves, episodes="starts ends peak threshold"
        ),
        "heatwave_crossover": Tables(
            "heatwave/crossover",
            Crossover,
            conditions="condition predictor_day starts ends stacked is_hot places gain",
            scores="condition place pre_test post_test gain",
            predictors="condition place",
        ),
    },
    "models": {
        "heatwave_gains": Tables(
            "heatwave/gains",
            Gains,
            fits="condition rows variance_explained top_predictor",
            importance="condition seed predictor increase rank",
        ),
        "heatwave_ideal_types": Tables(
            "heatwave/ideal_types",
            IdealTypes,
            differences="predictor lowest highest real faux gap eligible selected",
            solutions="condition seed predictor value gain",
        ),
        "heatwave_classifier": Tables(
            "heatwave/classifier",
            Classifier,
            **CLASSIFIED,
            sets="condition place probability split coverage holds_faux holds_real",
        ),
        "heatwave_forecasts": Tables(
            "heatwave/forecasts",
            Forecasts,
            cases="starts year is_heat_wave lead climatology trend persistence forecast",
            folds="lead block threshold predictor",
        ),
    },
    "evidence": {
        "heatwave_replicated": Tables("heatwave/replicated", Replicated, **CLASSIFIED),
        "heatwave_placebo": Tables(
            "heatwave/placebo",
            Placebo,
            ranks="predictors error_rate dates median_error_rate rank p_value",
            errors="ends predictors error_rate",
        ),
        "heatwave_skill": Table(
            "heatwave/forecasts/skill.parquet", "lead forecaster against skill lower upper"
        ),
        "heatwave_checks": Table("heatwave/checks.parquet", "check status reason"),
        "heatwave_answers": AnswerTable("heatwave/answers.parquet"),
    },
}
