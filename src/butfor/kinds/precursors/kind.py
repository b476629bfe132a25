"""What precedes a heat wave?"""

from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.kinds.precursors.datasets import DATASETS
from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.pipeline import STEPS
from butfor.kinds.precursors.report import FIGURES, page, results
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.tracking import LOGGERS

KIND = Kind(
    name="precursors",
    settings=HeatwaveSettings,
    stages={"heatwave": STEPS},
    datasets=DATASETS,
    report=Report(
        folder="heatwave",
        prefix="heatwave_",
        findings=HeatwaveFindings,
        results=results.results_of,
        opening=page.opening_of,
        context=page.context_of,
        tables=results.csv_tables,
        figures=FIGURES,
        stamp=lambda findings: "SYNTHETIC" if findings.settings.study.is_synthetic else "",
    ),
    table="heatwave_table",
    fitted="heatwave_ideal_types",
    loggers=LOGGERS,
)
