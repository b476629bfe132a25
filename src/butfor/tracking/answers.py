"""What MLflow gets from a table of answers, whatever the kind of study."""

import json
from collections.abc import Iterable

from butfor.answers.table import Answer, Answers
from butfor.report.numbers import stated
from butfor.report.spreadsheets import csv_text
from butfor.study.observations import Observations
from butfor.tracking.runs import Runs

MOST_METRICS = 300  # answers; `answers.csv` has them all


def log_answers(runs: Runs, answers: Answers) -> None:
    """The study's own answer goes under short names, which suit the columns of a table of runs."""
    run, headlines = runs.parent, answers.headlines
    for world, told in answers.for_ledger().items():
        runs.tag(run, _dotted("headline", world), json.dumps(told | {"world": world}))
    for lead in list(headlines.values())[:1]:
        runs.tag(run, "answer", "withheld" if lead.withheld else stated(lead))
        runs.tag(run, "units", lead.units)
        runs.tag(run, "verdict", lead.verdict)
    for world, each in headlines.items():
        runs.tag(run, _dotted("verdict", world), each.verdict)
    in_force = [
        each for each in answers if answers.get(each.quantity, each.world, each.part) is each
    ]
    logged = sorted(in_force, key=lambda each: bool(each.part))[:MOST_METRICS]
    runs.log(run, metrics=metrics_of(logged))
    for quantity, units in {each.quantity: each.units for each in logged if each.units}.items():
        runs.tag(run, f"units.{quantity}", units)
    if withheld := [
        _dotted(each.quantity, each.world, each.part) for each in logged if each.withheld
    ]:
        runs.tag(run, "withheld", ", ".join(withheld))
    runs.text(run, csv_text(answers.frame()), "answers.csv")


def metrics_of(answers: Iterable[Answer]) -> dict[str, float]:
    """Such as `risk_ratio_lower.preindustrial.by.season.Jun-Aug`."""
    return {
        _dotted(end, each.world, each.part): value
        for each in answers
        for end, value in each.interval.named(each.quantity).items()
    }


def log_rows(runs: Runs, found: Observations) -> None:
    runs.log(runs.parent, metrics={"rows": found.rows})


def _dotted(*words: str) -> str:
    return ".".join(filter(None, words))
