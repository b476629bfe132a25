"""Time and memory of a whole Alberta run, at each effort named: python benchmarks/run.py quick"""

import sys

from measure import KEDRO, measure, scratch_workspace

if __name__ == "__main__":
    for effort in sys.argv[1:] or ["quick", "standard"]:
        with scratch_workspace() as workspace:
            cost = measure([KEDRO, "run", "--params", f"effort={effort},workers=2"], workspace)
        print(f"effort={effort}: {cost}")
