"""A whole kind of study: the mean of a column."""

from dataclasses import dataclass

import pandas as pd

from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.graph.steps import Steps
from butfor.graph.stores import Source, Table
from butfor.report.opening import Finding, Opening
from butfor.sources.study_files import table_files
from butfor.study.run import RunSettings
from butfor.study.table import TableStudy
from butfor.tables.reading import read_table


class MeanStudy(TableStudy):
    column: str


class MeanSettings(RunSettings):
    study: MeanStudy
    power: int = 1
    digits: int = 2


@dataclass(frozen=True)
class MeanFindings:
    settings: MeanSettings
    rounded: pd.DataFrame


def average(table, settings):
    values = table[settings.study.column] ** settings.power
    return pd.DataFrame({"mean": [values.mean()], "rows": len(values)})


def round_off(mean, settings):
    return mean.round(settings.digits)


def finding_of(found):
    said = f"The mean is {found.rounded['mean'][0]}."
    return Finding("The mean", "What is the mean?", "supported", [], said, "", said, None)


step = Steps(MeanSettings)

KIND = Kind(
    name="mean",
    settings=MeanSettings,
    stages={
        "average": [step(average, "mean_table", "mean_exact", "study power", fits=True)],
        "round": [step(round_off, "mean_exact", "mean_rounded", "digits")],
    },
    datasets={
        "inputs": {
            "mean_table": Source.of_study(
                lambda s, root: read_table(root / s.table[0]), table_files
            )
        },
        "evidence": {
            "mean_exact": Table("average/exact.parquet", "mean rows"),
            "mean_rounded": Table("report/rounded.parquet", "mean rows"),
        },
    },
    report=Report(
        folder="report",
        prefix="mean_",
        findings=MeanFindings,
        results=lambda found: found.rounded.to_dict("records")[0],
        opening=lambda found: Opening("A mean", [finding_of(found)], "", [], {}),
        page=lambda findings, provenance: f"<p>{findings.rounded['mean'][0]}</p>",
        tables=lambda found: {"mean": found.rounded.to_csv()},
        figures={},
    ),
    table="mean_table",
    fitted="mean_exact",
    loggers={
        "mean_exact": lambda runs, mean: runs.log(runs.parent, metrics=mean.iloc[0].to_dict())
    },
)
