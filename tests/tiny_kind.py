"""A whole kind of study: the mean of a column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import Answer, Answers
from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.graph.steps import Steps
from butfor.graph.stores import AnswerTable, Source, Table
from butfor.report.drawing import new_figure
from butfor.report.numbers import number
from butfor.report.opening import Finding, Opening
from butfor.sources.study_files import table_files
from butfor.study.checks import Ruling, assess
from butfor.study.run import RunSettings
from butfor.study.table import TableStudy
from butfor.tables.reading import read_table


class MeanStudy(TableStudy):
    column: str
    units: str = "km/h"


class MeanSettings(RunSettings):
    study: MeanStudy
    power: int = 1
    digits: int = 2


@dataclass(frozen=True)
class MeanFindings:
    settings: MeanSettings
    rounded: pd.DataFrame
    answers: Answers


def average(table, settings):
    values = table[settings.study.column] ** settings.power
    return pd.DataFrame({"mean": [values.mean()], "error": values.sem(), "rows": len(values)})


def round_off(mean, settings):
    return mean.round(settings.digits)


def answer(exact, settings):
    mean, error, rows = exact.iloc[0]
    study, interval = settings.study, Interval(mean, mean - 2 * error, mean + 2 * error)
    draws = interval.draws(settings.confidence, np.random.default_rng(settings.seed))
    verdict = "supported" if rows >= 100 else "unsupported"
    told = {"world": "all", "is_headline": True, "draws": draws}
    return Answers([Answer("mean", interval, study.units, study.column, verdict, **told)])


def opening_of(found):
    lead = found.answers.headlines["all"]
    mean, lower, upper = (number(each, f".{found.settings.digits}f") for each in lead.interval)
    said, limits = f"The mean is {mean}.", f"It lies from {lower} to {upper}."
    checks = assess({}, {}, [Ruling("rows", "Rows", "", "", lead.verdict, "It needs 100.")])
    finding = Finding(
        "The mean", "What is the mean?", lead.verdict, checks, said, limits, said, None
    )
    return Opening("A mean", [finding], "", [], {})


def draw_band(found):
    mean, lower, upper = found.answers.interval("mean", "all")
    axes = (figure := new_figure(1.5)).subplots()
    axes.axhspan(lower, upper, alpha=0.15)
    axes.axhline(mean)
    return figure


step = Steps(MeanSettings)

KIND = Kind(
    name="mean",
    settings=MeanSettings,
    stages={
        "average": [step(average, "mean_table", "mean_exact", "study power")],
        "round": [
            step(round_off, "mean_exact", "mean_rounded", "digits"),
            step(answer, "mean_exact", "mean_answers", "study confidence seed"),
        ],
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
            "mean_answers": AnswerTable("report/answers.parquet"),
        },
    },
    report=Report(
        folder="report",
        prefix="mean_",
        findings=MeanFindings,
        results=lambda found: found.rounded[["mean", "rows"]].to_dict("records")[0],
        opening=opening_of,
        context=lambda found: {},
        tables=lambda found: {"answers": found.answers.frame()},
        figures={"band": "tiny_kind:draw_band"},
    ),
    table="mean_table",
    fitted="mean_exact",
    loggers={
        "mean_exact": lambda runs, mean: runs.log(runs.parent, metrics=mean.iloc[0].to_dict())
    },
)
