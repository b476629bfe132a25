"""Alberta under a ladder of warmings: each check's value beside the error that simulation finds.

The verdict's limits are read from this table. It uses a seed that no reported figure does.
"""

import pandas as pd

from alberta import alberta, made
from butfor.kinds.impacts.findings import Findings
from butfor.schema import parse
from butfor.study.settings import Settings

WARMINGS = [-6, -3, -1.5, 1.5, 3, 4.5, 6, 8, 10, 14]
CHECKS = ["shift", "range", "temperature_calibration"]


def climb() -> Findings:
    written = alberta(seed=1, candidates=1, replicates=20).model_dump(mode="json")
    written["study"]["worlds"] = {
        f"rung{n}": {"warming": k, "humidity": "vapour"} for n, k in enumerate(WARMINGS)
    }
    written["study"]["surrounding_days"] = False
    settings = parse(Settings, written)
    return made(settings, "findings")[0]


def rungs(findings: Findings) -> pd.DataFrame:
    table = findings.verdicts.checks.pivot(index="world", columns="check", values="value")[CHECKS]
    errors = findings.simulation.errors.query("learner == 'headline'").set_index("world")
    overall, single = errors.query("family == 'all'"), errors.query("truth != 'all'")
    table["hardest_error"] = single.groupby("world")["log_error"].max()
    table["median_error"] = overall["log_error"]
    table["coverage"] = overall["coverage"]
    table["worst_coverage"] = single.groupby("world")["coverage"].min()
    table["verdict"] = findings.headline["verdict"]
    return table.loc[findings.headline.index].set_axis(WARMINGS)


if __name__ == "__main__":
    print(rungs(climb()).round(3).to_string())
