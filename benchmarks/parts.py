"""What ten groups and twenty emitters add to Alberta's run: python benchmarks/parts.py [EFFORT]

Both runs are in this process, on one core, up to results.json. It prints CPU seconds.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from butfor import api
from known import ROOT

EFFORT = sys.argv[1] if sys.argv[1:] else "standard"


def seconds(table: pd.DataFrame, study: dict) -> float:
    start = time.process_time()
    result = api.attribute(table, study, effort=EFFORT, workers=1)
    assert result.results
    return time.process_time() - start


if __name__ == "__main__":
    study = yaml.safe_load((ROOT / "conf/alberta/parameters.yml").read_text())["study"]
    table = pd.read_csv(ROOT / study["table"])
    table["district"] = table["fire_number"].str[0]  # Alberta's ten forest areas
    emitters = pd.DataFrame({"emitter": range(1, 21), "gt_co2": np.linspace(0.01, 0.5, 20)})
    emissions = emitters.merge(pd.DataFrame({"year": range(1960, 2025)}), how="cross")
    with TemporaryDirectory() as folder:
        emissions.to_csv(path := Path(folder, "emissions.csv"), index=False)
        worlds = study["worlds"] | {"emitters": {"emitter": {"table": path}}}
        more = seconds(table, study | {"by": "district", "worlds": worlds})
    plain = seconds(table, study)
    print(f"{plain:.0f} s, and {more:.0f} s with both: {more / plain - 1:+.0%}")
