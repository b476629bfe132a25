"""Time and memory of a whole Alberta run, at each effort named: python benchmarks/run.py quick

`--beside FOLDER` also runs the butfor whose commands lie in that folder, such as another release.
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import KEDRO, Cost, measure


def cost_of(commands: Path, effort: str) -> Cost:
    with TemporaryDirectory() as folder:
        subprocess.run([commands / "butfor", "new", folder], check=True)
        run = [str(commands / "kedro"), "run", "--params", f"effort={effort},workers=2"]
        return measure(run, Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("efforts", nargs="*", default=["quick", "standard"])
    parser.add_argument("--beside", type=Path)
    arguments = parser.parse_args()
    for effort in arguments.efforts:
        ours = cost_of(Path(KEDRO).parent, effort)
        if arguments.beside:
            theirs = cost_of(arguments.beside.absolute(), effort)
            print(f"beside: {theirs}; ours takes {ours.seconds / theirs.seconds:.2f} times as long")
        print(f"effort={effort}: {ours}")
