"""The table of answers, which the page, results.json, MLflow and the ledger all read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import RATIO, Answer, Answers
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.estimate import NO_LEARNER, excess
from butfor.kinds.impacts.specifications import Totals
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning.blocks import Folds
from butfor.report.words import Words
from butfor.seeds import rng_for
from butfor.study.events import Study
from butfor.study.settings import Settings

WITHOUT = "without the surrounding days"
OF_WORLD = ["risk_ratio", "far", "ate", "attributable", "sampling_risk_ratio"]

Row = Mapping[str, Any]


def state_unchecked(found: Totals, settings: Settings) -> Answers:
    rows = found.totals.assign(verdict="").to_dict("records")
    return Answers(_answer(row, "risk_ratio", settings.study, is_headline=True) for row in rows)


def state_answers(
    worlds: Worlds,
    folds: Folds,
    found: Totals,
    targeted: pd.DataFrame,
    levels: pd.DataFrame,
    emitters: pd.DataFrame,
    verdicts: Verdicts,
    settings: Settings,
) -> Answers:
    def judged(rows: pd.DataFrame) -> list[Row]:
        return list(rows.join(of_world, on="world").to_dict("records"))

    study, answers = settings.study, []
    of_world = worlds.scenarios.loc[list(study.worlds), ["is_warmer"]]
    of_world["verdict"] = of_world.index.map(verdicts.of)
    of_world["observed_total"] = folds.cases["event"].sum()
    for row in judged(found.totals.assign(sampling_risk_ratio=found.totals["risk_ratio"])):
        answers += _with_draws(row, OF_WORLD, settings)
    plain = targeted[(targeted["learner"] == NO_LEARNER) & targeted["scenario"].isin(study.worlds)]
    for row in judged(plain.rename(columns={"scenario": "world"})):
        answers.append(_answer(row, "risk_ratio", study, basis=NO_LEARNER))
    for row in judged(found.both_ways[~found.both_ways["surrounding_days"]]):
        answers.append(_answer(row, "risk_ratio", study, basis=WITHOUT))
    for row in levels.dropna(subset="risk_ratio").to_dict("records"):
        part = ".".join([row["question"], row["name"], row["level"]])
        answers += [_answer(row, name, study, part=part) for name in ("risk_ratio", "attributable")]
    for row in judged(emitters):
        part = f"emitter.{row['emitter']}"
        answers += _with_draws(row, ["risk_ratio", "attributable"], settings, part)
        share = _answer(row, "share_of_total", study, part=part)
        is_of_withheld = verdicts.of(study.preindustrial) == "unsupported"
        answers.append(replace(share, verdict="unsupported") if is_of_withheld else share)
    return Answers(answers)


def _answer(row: Row, quantity: str, study: Study, **more: Any) -> Answer:
    words, interval = Words(study), Interval.of_row(row, quantity)
    units = {"attributable": words.events, "ate": f"{words.events} per {words.row}"}
    other = RATIO if quantity.endswith("risk_ratio") else "share"
    told = units.get(quantity, other), words.defined, row["verdict"], row["world"]
    return Answer(quantity, interval, *told, **more)


def _with_draws(
    row: Row, quantities: list[str], settings: Settings, part: str = ""
) -> list[Answer]:
    """The ratio and the attributable total get draws. The ratio is the first of the quantities."""
    ratio, *others = (_answer(row, name, settings.study, part=part) for name in quantities)
    ratio = replace(ratio, is_headline=not part)
    if not (ratio.interval.is_bounded and ratio.interval.lower):
        return [ratio, *others]
    rng = rng_for(settings.seed, "draws", row["world"])
    draws = np.exp(Interval(*np.log(ratio.interval)).draws(settings.confidence, rng))
    totals = row["observed_total"] * excess(draws, row["is_warmer"])
    others = [replace(a, draws=totals) if a.quantity == "attributable" else a for a in others]
    return [replace(ratio, draws=draws), *others]
