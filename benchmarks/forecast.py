"""Wall time and peak memory of the Morocco forecasts, each in a new workspace.

python benchmarks/forecast.py morocco FOLDER    # FOLDER holds firms/, weather/, natural_earth/
python benchmarks/forecast.py kaggle            # a generated table of the published one's size
"""

import shutil
import sys
from pathlib import Path

import click

from measure import KEDRO, measure, scratch_workspace

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from morocco import PUBLISHED_FILE, PUBLISHED_ROWS, published_table  # noqa: E402

keep_option = click.option("--keep", type=click.Path(path_type=Path), help="Copy the outputs here.")


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@keep_option
def morocco(folder: Path, keep: Path | None) -> None:
    with scratch_workspace() as root:
        (root / "data/raw/morocco").symlink_to(folder.resolve())
        _run("morocco", "standard", root, keep)


@main.command()
@keep_option
def kaggle(keep: Path | None) -> None:
    with scratch_workspace() as root:
        published_table(PUBLISHED_ROWS).to_parquet(root / PUBLISHED_FILE)
        _run("morocco_kaggle", "quick", root, keep)


def _run(study: str, effort: str, root: Path, keep: Path | None) -> None:
    command = [KEDRO, "run", "--env", study, "--pipeline", "forecast"]
    cost = measure([*command, "--params", f"effort={effort},workers=2"], root)
    print(f"{study} at effort={effort}: {cost}")
    if keep:
        shutil.copytree(root / "data" / study / "forecast", keep, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
