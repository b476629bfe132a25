"""`butfor new --table FILE --kind extremes`."""

import numpy as np
import pandas as pd
import pytest
import xarray
import yaml
from click.testing import CliRunner

from butfor.commands import main
from butfor.kinds.extremes.files import read_observations
from butfor.workspace.asking import parse_settings
from weather_records import daily_heat, yearly_heat


def drafted(tmp_path, name="record.csv", kind="extremes"):
    arguments = ["new", tmp_path / "work", "--table", tmp_path / name, "--kind", kind]
    result = CliRunner().invoke(main, list(map(str, arguments)))
    path = tmp_path / "work/conf/record/parameters.yml"
    return result.output if result.exit_code else path.read_text()


def several(column, **more):
    return pd.concat(
        yearly_heat(n).assign(**{column: f"n{n}"}, **{key: at + n for key, at in more.items()})
        for n in range(3)
    ).rename(columns={"tx": "tmax_c"})


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            daily_heat(first=2020).rename(columns={"tx": "tmin_c"}),
            {"hazard": "cold", "time": "date"},
        ),
        (several("dataset"), {"hazard": "heat", "by": "dataset", "time": "year"}),
        (
            several("name", lat=40, lon=5),
            {"id": "name", "coordinates": {"latitude": "lat", "longitude": "lon"}},
        ),
    ],
)
def test_only_the_event_is_left_to_fill_in(tmp_path, table, expected):
    table.to_csv(tmp_path / "record.csv", index=False)
    text = drafted(tmp_path)
    assert text.count("FILL_IN") == 1
    written = yaml.safe_load(text.replace("FILL_IN", "2024"))
    assert written["study"].items() >= expected.items()
    kind, settings = parse_settings(written)
    assert kind.name == "extremes"
    assert len(read_observations(settings.study, tmp_path / "work")) == len(table)


def test_the_hazard_is_not_guessed_among_several(tmp_path):
    table = daily_heat(first=2020).rename(columns={"tx": "tmax_c"})
    table.assign(rain_mm=table["tmax_c"].sub(20).clip(lower=0)).to_csv(
        tmp_path / "record.csv", index=False
    )
    text = drafted(tmp_path)
    assert yaml.safe_load(text)["study"]["hazard"] == "FILL_IN"
    assert "# For precipitation: {column: rain_mm, units: mm}" in text


def test_a_grids_variables_are_offered(tmp_path):
    axes = {"time": pd.date_range("2000", periods=2), "lat": [0.0, 1], "lon": [0.0, 1]}
    xarray.DataArray(np.ones((2, 2, 2)), axes, name="tas", attrs={"units": "K"}).to_netcdf(
        tmp_path / "record.nc"
    )
    assert "{column: tas, units: K}" in drafted(tmp_path, "record.nc")


def test_a_kind_without_a_draft_says_so(tmp_path):
    yearly_heat().to_csv(tmp_path / "record.csv")
    assert "has no draft" in drafted(tmp_path, kind="precursors")
    assert not (tmp_path / "work").exists()
