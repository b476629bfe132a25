"""Time and memory of the simulation at Alberta's size and at ten times its rows."""

import numpy as np
import pandas as pd

from measure import KEDRO, Cost, measure, scratch_workspace

# Untuned models of the standard size, so that both tables get the same hyperparameters.
RUN = [KEDRO, "run", "--params", "candidates=1,replicates=1,workers=2", "--pipelines"]


def enlarged(fires: pd.DataFrame, copies: int) -> pd.DataFrame:
    """Each copy of a fire gets its own id, and lies a little apart."""
    table = pd.concat(
        fires.assign(fire_number=fires["fire_number"] + f"-{copy}") for copy in range(copies)
    )
    noise = np.random.default_rng(0).normal(0, 0.05, (len(table), 2))
    table[["latitude", "longitude"]] += noise
    return table


def simulate(copies: int) -> Cost:
    with scratch_workspace() as workspace:
        path = workspace / "data/raw/alberta_wildfires.csv"
        enlarged(pd.read_csv(path), copies).to_csv(path, index=False)
        preparing = measure([*RUN, "ingest,features,train"], workspace)
        simulating = measure([*RUN, "simulate"], workspace)
    print(f"{copies} x: ingest to train {preparing}; simulate {simulating}")
    return simulating


if __name__ == "__main__":
    one, ten = simulate(1), simulate(10)
    print(f"time: {ten.seconds / one.seconds:.1f} x, memory: {ten.gigabytes / one.gigabytes:.1f} x")
