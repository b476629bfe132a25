"""How did warming change the weather itself?"""

from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.kinds.extremes.datasets import DATASETS
from butfor.kinds.extremes.draft import draft_file
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.pipeline import PREFIX, STAGES
from butfor.kinds.extremes.report import FIGURES, page, results
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.kinds.extremes.tracking import LOGGERS

KIND = Kind(
    name="extremes",
    settings=ExtremesSettings,
    stages=STAGES,
    datasets=DATASETS,
    report=Report(
        folder="report",
        prefix=PREFIX,
        findings=ExtremesFindings,
        results=results.results_of,
        opening=page.opening_of,
        context=page.context_of,
        tables=results.csv_tables,
        figures=FIGURES,
    ),
    table="extremes_table",
    fitted="extremes_estimates",
    loggers=LOGGERS,
    draft=draft_file,
)
