"""Whole runs on two workers, beside release 0.2.0: python benchmarks/run.py [NAME ...]

Each starts in a new workspace. Both releases use this environment's libraries, and 0.2.0 comes
from the repository's history.
"""

import argparse
import compileall
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import BUTFOR, KEDRO, Cost, measure

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from public import PUBLIC  # noqa: E402
from released import Released  # noqa: E402

RUNS = {
    "fort_collins": "--env fort_collins --params workers=2",
    "alberta-quick": "--params workers=2,effort=quick",
    "alberta": "--params workers=2",
    "morocco": "--env morocco --pipeline forecast --params workers=2",
}


def cost_of(name: str, source: Path) -> Cost:
    os.environ["PYTHONPATH"] = str(source)
    with TemporaryDirectory() as folder:
        subprocess.run([BUTFOR, "new", folder], check=True, capture_output=True)
        Path(folder, "data/raw/morocco").symlink_to(PUBLIC / "morocco")
        return measure([KEDRO, "run", *RUNS[name].split()], Path(folder), quiet=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(RUNS), help=", ".join(RUNS))
    parser.add_argument("--times", type=int, default=1, help="Take the quickest of so many.")
    given = parser.parse_args()
    with TemporaryDirectory() as earlier:
        Released("0.2.0", Path(earlier))
        sources = [ROOT / "src", Path(earlier, "src")]
        for source in sources:
            compileall.compile_dir(source, quiet=1)  # as installing does
        print("| Run | This release | 0.2.0 | Share of the time |\n|---|---|---|---|")
        for name in given.names:
            rounds = [[cost_of(name, source) for source in sources] for _ in range(given.times)]
            ours, theirs = map(min, zip(*rounds, strict=True))
            print(f"| `{name}` | {ours} | {theirs} | {ours.seconds / theirs.seconds:.2f} |")
