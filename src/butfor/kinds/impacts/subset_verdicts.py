"""A verdict for each set of rows: its world's, unless its own checks are worse."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from butfor.kinds.impacts.checks import CHECKS
from butfor.kinds.impacts.simulation_summary import SUBSETS
from butfor.kinds.impacts.subsets import KEYS
from butfor.study.checks import Measure, assess, reasons, worst


def simulated_coverage(replicates: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """By partition and world, the `replicates` that tested it, and their joint `coverage`."""
    records = [each[each["learner"] == SUBSETS] for each in replicates if "question" in each]
    if not records:
        return pd.DataFrame(columns=[*KEYS, "replicates", "coverage"])
    covered = pd.concat(records).groupby(KEYS, as_index=False)["covered"]
    return covered.agg(replicates="size", coverage="mean")


def judge_levels(
    levels: pd.DataFrame, verdict_of: Callable[[str], str], confidence: float
) -> pd.DataFrame:
    """`levels` with a `verdict`, and the `reasons` that are its own.

    Its `coverage` is judged too, where a simulation has given it one.
    """
    judged = []
    for _, level in levels.iterrows():
        measures: dict[str, Measure] = {
            "events": level["effective_events"],
            "range": level["outside_bulk"],
        }
        if "coverage" in level:
            measures["simulated_coverage"] = np.maximum(0, confidence - level["coverage"])
        checks = assess(measures, CHECKS)
        verdict = worst([verdict_of(level["world"]), *checks["status"]])
        said = reasons(checks) if verdict == worst(checks["status"]) else []
        own = " ".join(said).replace("the table holds", "these rows hold")
        judged.append((verdict, own.replace("of the rows", "of these rows")))
    return levels.join(pd.DataFrame(judged, levels.index, ["verdict", "reasons"], dtype="str"))
