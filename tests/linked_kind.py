"""A kind that takes up an answer: a column's mean, times the mean that another study found."""

from dataclasses import replace

import tiny_kind
from butfor.answers.interval import Interval
from butfor.answers.table import Answers
from butfor.graph.steps import Steps
from butfor.graph.stores import AnswerTable, Linked, Table


class ProductStudy(tiny_kind.MeanStudy):
    times: str


class ProductSettings(tiny_kind.MeanSettings):
    study: ProductStudy


def multiply(exact, others, settings):
    theirs, own = others[settings.study.times].headlines["all"], exact["mean"][0]
    draws = own * theirs.draws
    interval = Interval.of_draws(own * theirs.interval.estimate, draws, settings.confidence)
    return Answers([replace(theirs, quantity="mean", interval=interval, draws=draws)])


step = Steps(ProductSettings)

KIND = replace(
    tiny_kind.KIND,
    name="product",
    settings=ProductSettings,
    stages={
        "own": [step(tiny_kind.average, "product_table", "product_rounded", "study power")],
        "multiply": [
            step(multiply, "product_rounded product_others", "product_answers", "study confidence")
        ],
    },
    datasets={
        "inputs": {
            "product_table": tiny_kind.KIND.sources["mean_table"],
            "product_others": Linked("mean", lambda settings: [settings.study.times]),
        },
        "evidence": {
            "product_rounded": Table("own/mean.parquet", "mean rows"),
            "product_answers": AnswerTable("multiply/answers.parquet"),
        },
    },
    report=replace(tiny_kind.KIND.report, prefix="product_"),
    table="product_table",
    fitted="product_answers",
    loggers={},
)
