"""The figures of precursors in docs/explanation/accuracy.md.

python benchmarks/heatwave.py morocco DATA     DATA holds morocco/weather/
python benchmarks/heatwave.py iberia DATA      DATA holds iberia/
python benchmarks/heatwave.py genetic          the paper's genetic algorithm, at its size
python benchmarks/heatwave.py noise            how often panels without precursors pass
"""

import shutil
import sys
from pathlib import Path

import click
import numpy as np
import pandas as pd
import yaml

from butfor.inputs.synthetic import synthetic_panel
from butfor.kinds.precursors.crossover import make_crossover
from butfor.kinds.precursors.ideal_types import find_ideal_types
from butfor.kinds.precursors.panel import first_panel
from butfor.kinds.precursors.rule import find_heat_waves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import forecast_unseen_years
from butfor.kinds.precursors.verdict import score_forecasts
from butfor.schema import parse
from measure import KEDRO, measure, scratch_workspace

DATA = click.argument("data", type=click.Path(exists=True, resolve_path=True, path_type=Path))
KEEP = click.option("--keep", type=Path, help="Copy the report and its tables to this folder.")

IBERIA = {
    "title": "The Iberian heat wave of August 2003",
    "source": "ECA&D and ERA5, from the GitHub repository elsabarrio/ERA5_Record_Algorithm",
    "panel": {"table": "data/raw/iberia.parquet"},
    "temperature": {"column": "tx", "units": "degC"},
    "predictors": ["g300", "g500", "g700"],
    "design": {
        "ends": "2003-08-05",
        "faux": {"days_before": {"days": -4}, "month_before": {"days": -30}},
    },
    "season": [7, 8],  # geopotential starts on 1 June, and forecasts need the weeks before
    "replication": {"ends": "1990-07-21"},  # the next hottest
}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@DATA
@KEEP
def morocco(data: Path, keep: Path | None) -> None:
    with scratch_workspace() as root:
        shutil.copytree(data / "morocco/weather", root / "data/raw/morocco/weather")
        _run(root, "heatwave", keep)


@main.command()
@DATA
@KEEP
@click.option("--effort", default="standard")
def iberia(data: Path, keep: Path | None, effort: str) -> None:
    with scratch_workspace() as root:
        iberian_panel(data / "iberia").to_parquet(root / IBERIA["panel"]["table"])
        (root / "conf/iberia").mkdir()
        study = yaml.safe_dump({"study": IBERIA, "effort": effort}, sort_keys=False)
        (root / "conf/iberia/parameters.yml").write_text(study, encoding="utf-8")
        _run(root, "iberia", keep)


def iberian_panel(folder: Path) -> pd.DataFrame:
    """Each station's maximum temperature, and the geopotential of its grid point, to 2010."""
    tenths = pd.read_csv(folder / "Tx_mat.csv", index_col="Date").loc[:"2010-12-31"]
    aloft = pd.read_csv(folder / "era5_geopotential_12utc_JJA_1960_2010.csv", index_col="Date")
    stations = {
        station: pd.DataFrame(
            {"tx": tenths[f"X{station}"] / 10}
            | {level: aloft[f"{level}.{point}"] for level in IBERIA["predictors"]}
        )
        for station, point in pd.read_csv(folder / "station_to_grid_point.csv").to_numpy()
    }
    return pd.concat(stations, names=["place", "date"]).reset_index()


def _run(root: Path, study: str, keep: Path | None) -> None:
    cost = measure([KEDRO, "run", "--env", study, "--pipeline", "heatwave"], root)
    print(f"{study}: {cost}")
    if keep:
        shutil.copytree(root / "data" / study / "heatwave", keep, dirs_exist_ok=True)


@main.command()
def genetic() -> None:
    """100 individuals for 5,000 generations on 500 trees, for both conditions, with one seed."""
    print(f"genetic algorithm: {measure([sys.executable, __file__, 'evolve'], Path.cwd())}")


@main.command(hidden=True)
def evolve() -> None:
    """On 144 places and 21 predictors, as in the paper. Noise grows the deepest trees."""
    names = [f"x{number}" for number in range(21)]
    index = pd.MultiIndex.from_product(
        [pd.date_range("2020-06-01", "2020-08-31"), range(144)], names=["date", "place"]
    )
    values = np.random.default_rng(0).normal(20, 3, (len(index), 1 + len(names)))
    settings = _generated(names, effort="paper", seeds=1)
    panel = first_panel(pd.DataFrame(values, index, ["temperature", *names]), settings)
    crossover = make_crossover(panel, find_heat_waves(panel, settings), settings)
    find_ideal_types(panel, crossover, settings)


@main.command()
@click.option("--panels", default=20)
def noise(panels: int) -> None:
    """The test on unseen years at 14 days, on panels with heat waves that nothing announces."""
    settings = _generated(["ridge", "soil_moisture", "wind", "cloud", "humidity"], leads=[14])
    passed = 0
    for seed in range(panels):
        table = synthetic_panel(planted=False, rng=np.random.default_rng(seed))
        forecasts = forecast_unseen_years(first_panel(table, settings), settings)
        passed += score_forecasts(forecasts, settings)[1][14][0].interval.lower > 0
    print(f"{passed} of {panels} panels without precursors pass")


def _generated(predictors: list[str], **sizes: object) -> HeatwaveSettings:
    study = {
        "panel": {},
        "temperature": {"column": "temperature", "units": "degC"},
        "predictors": predictors,
        "design": {"ends": "2020-07-20"},
    }
    return parse(HeatwaveSettings, {"study": study, **sizes})


if __name__ == "__main__":
    main()
