"""Coverage of amounts, groups and classes: python benchmarks/outcomes.py [SEED [N]]

Each replicate draws a new table from tests/harm.py and runs the pipeline's own steps on it, with
two of the five learners, untuned, and a warming that is certain. The headline's interval spans its
learners', so all five cover more. Records go to data/benchmarks/, so the same command resumes.
"""

import sys

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from alberta import made
from butfor.kinds.impacts.checks import CHECKS, effective_events
from butfor.kinds.impacts.partitions import partitions_of
from butfor.schema import parse
from butfor.study.settings import Settings
from known import ROOT, resumed

sys.path.append(str(ROOT / "tests"))
import harm

# Developed on seed 0.
SEED, REPLICATES = (*map(int, sys.argv[1:]), *(1, 200)[len(sys.argv) - 1 :])
SMALL = {"effort": "quick", "learners": ["lightgbm", "logistic"], "workers": 1}


def analysed(table: pd.DataFrame, study: dict):
    """The cases, the headline, the partitions and their answers."""
    settings = parse(Settings, {"study": study} | SMALL)
    folds, worlds, answer, subsets = made(
        settings, "folds", "worlds", "answer", "subsets", table=table
    )
    return (
        folds.cases,
        answer.totals.iloc[0],
        partitions_of(folds.cases, worlds.twins, settings.study),
        subsets,
    )


def holds(answer: pd.Series, measure: str, true: float) -> bool:
    return bool(answer[f"{measure}_lower"] <= true <= answer[f"{measure}_upper"])


def groups(seed: int, slopes: dict) -> dict:
    table = harm.grouped(slopes=slopes, seed=seed)
    # The fire whose temperature is at the 80th percentile.
    focus = table.sort_values("temperature")["fire"].iloc[int(0.8 * len(table))]
    _, _, partitions, subsets = analysed(table, harm.fire_study(by="district", focus=focus))
    now, then = (harm.group_risk(table, slopes, warming) for warming in (0, harm.COOLING))
    members = np.concatenate([partition.members for partition in partitions])
    answers = subsets.levels[subsets.levels["is_answered"]]
    *levels, severe = (
        holds(answers.iloc[place], "risk_ratio", now[rows].sum() / then[rows].sum())
        for place, rows in enumerate(members)
    )
    return {
        "all levels covered": all(levels),
        "class covered": severe,
        "called different": bool(subsets.differences["p_value"].item() < 0.05),
    }


def area(seed: int, tail: float) -> dict:
    table = harm.burned(3000, tail=tail, seed=seed)
    cases, headline, _, _ = analysed(table, harm.fire_study(outcome=harm.AREA))
    true = harm.expected_area(table).sum() / harm.expected_area(table, harm.COOLING).sum()
    # The other checks can only take `supported` away from more tables.
    has_enough = CHECKS["events"].status(effective_events(cases)) == "supported"
    covered = holds(headline, "risk_ratio", true)
    return {
        "covered": covered,
        "enough events": has_enough,
        "covered or not supported": covered or not has_enough,
    }


TRUTHS = {
    "unequal groups": lambda seed: groups(seed, harm.UNEQUAL),
    "equal groups": lambda seed: groups(seed, harm.EQUAL),
    "area, tail 1.1": lambda seed: area(seed, 1.1),
}

if __name__ == "__main__":
    tasks = [(truth, number) for number in range(REPLICATES) for truth in TRUTHS]
    with threadpool_limits(1):
        records = resumed(
            ROOT / f"data/benchmarks/outcomes_{SEED}.jsonl",
            tasks,
            lambda truth, number: TRUTHS[truth](100_000 * SEED + number),
        )
    measures = records.drop(columns="number").set_index("truth").astype(float)
    print(measures.groupby("truth", sort=False).mean().stack().dropna().round(3).to_string())
