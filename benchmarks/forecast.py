"""The figures of forecasts in docs/explanation/accuracy.md.

python benchmarks/forecast.py alberta            # with default settings
python benchmarks/forecast.py morocco FOLDER     # FOLDER holds firms/, weather/, natural_earth/
python benchmarks/forecast.py kaggle             # a generated table of the published one's size
python benchmarks/forecast.py heat-waves FOLDER  # FOLDER holds central_europe.csv.gz, ecmwf.csv
python benchmarks/forecast.py noise              # how often weather that says nothing passes
python benchmarks/forecast.py scale              # CPU seconds for 2 and for 20 places' days
"""

import shutil
import sys
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from butfor import api
from measure import KEDRO, measure, scratch_workspace

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from morocco import PUBLISHED_FILE, PUBLISHED_ROWS, published_table  # noqa: E402

SUMMER = {"column": "month", "at_least": 5, "at_most": 9}

keep_option = click.option("--keep", type=click.Path(path_type=Path), help="Copy the outputs here.")


@click.group()
def main() -> None:
    pass


@main.command()
@keep_option
def alberta(keep: Path | None) -> None:
    with scratch_workspace() as root:
        _run("alberta", "standard", root, keep)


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


@main.command()
@click.argument("folder", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--seeds", default=3)
@click.option("--effort", default="standard")
@click.option("--ecmwf", type=click.Choice(["baseline", "predictor"]), default="baseline")
def heat_waves(folder: Path, seeds: int, effort: str, ecmwf: str) -> None:
    """Weirich-Benet et al. (2023): trained before 2010, and tested on the summers to 2018."""
    table = pd.read_csv(folder / "central_europe.csv.gz").query("date < '2019'")
    predictors = ["t2m_x", "z", "rain", "sm", "sea", "sst_nwmed", "sst_cnaa"]
    study = {"time": "date", "event": "hw_bin_1SD", "where": SUMMER}
    study["predictors"] = [*predictors, "ecmwf"] if ecmwf == "predictor" else predictors
    weeks = {7 * week: f"week_{week}" for week in range(1, 5 if ecmwf == "predictor" else 4)}
    theirs = {"ecmwf": {"table": folder / "ecmwf.csv", "column": weeks}}
    forecast = {"cutoff": 2010, "lead": list(weeks), "baselines": theirs}
    for seed in range(seeds):
        found = api.forecast(table, study, forecast=forecast, seed=seed, effort=effort).results
        for name, design in found["designs"].items():
            own, gains = design["learners"]["combined"]["auc"], pd.DataFrame(design["gains"]).T
            print(f"seed {seed}, {name}: AUC {own:.3f}, {design['verdict']}\n{gains.round(3)}")


@main.command()
@click.option("--tables", default=40)
def noise(tables: int) -> None:
    """Heat that persists, and has a season and a trend. Its predictor shares only those two."""
    dates = pd.date_range("1995-01-01", "2018-12-31")
    usual = np.cos((dates.day_of_year - 200) / 58.1) + (dates.year - 2007) / 24
    study = {"time": "date", "event": {"column": "heat", "above": 1.8}, "predictors": "soil"}
    verdicts = []
    for seed in range(tables):
        weather = np.random.default_rng(seed).normal(size=(2, len(dates)))
        heat, soil = usual.to_numpy() + lfilter([0.44], [1, -0.9], weather) * [[1], [0.3]]
        table = pd.DataFrame({"date": dates, "heat": heat, "soil": soil})
        sizes = {"learners": ["ridge"], "workers": 1, "forecast": {"lead": 14, "cutoff": 2010}}
        verdicts.append(api.forecast(table, study | {"where": SUMMER}, **sizes).results["verdict"])
    print(pd.Series(verdicts).value_counts().to_dict())


@main.command()
def scale() -> None:
    """A forecast a week ahead at the default effort, and its stored model on as many new rows."""
    dates = pd.date_range("2001-01-01", "2016-12-31")
    study = {"id": ["place", "date"], "time": "date", "predictors": "soil"}
    study["event"] = {"column": "heat", "above": 1.5}
    for places in (2, 20):
        weather = np.random.default_rng(0).normal(size=(2, places * len(dates)))
        soil, air = lfilter([0.44], [1, -0.9], weather)
        rows = pd.MultiIndex.from_product([range(places), dates], names=["place", "date"])
        table = pd.DataFrame({"soil": soil, "heat": air + np.roll(soil, 7) / 2}, rows).reset_index()
        start = time.process_time()
        found = api.forecast(table, study, forecast={"lead": 7}, workers=1).findings
        fitted = time.process_time()
        found.predict(table)
        predicting = time.process_time() - fitted
        print(f"{len(table):,} rows: forecast {fitted - start:.1f} s, predict {predicting:.2f} s")


def _run(study: str, effort: str, root: Path, keep: Path | None) -> None:
    command = [KEDRO, "run", "--env", study, "--pipeline", "forecast"]
    cost = measure([*command, "--params", f"effort={effort},workers=2"], root)
    print(f"{study} at effort={effort}: {cost}")
    if keep:
        shutil.copytree(root / "data" / study / "forecast", keep, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
