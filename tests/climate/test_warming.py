from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from butfor.climate.warming import warming_source
from butfor.errors import ButforError
from butfor.sources.study_files import read_world_tables, world_files
from public import public_file
from small_study import fires, study, with_cell, worlds_of

START = pd.to_datetime(fires()["start"]).dt
MONTHLY = pd.DataFrame({"month": range(1, 13), "warming": 1.8})


def tabled(table, *, observed=None, **spec):
    observed = fires() if observed is None else observed
    return worlds_of(observed, {"a": table}, worlds={"a": {"warming": {"table": "w.csv"} | spec}})


def test_warming_by_month_year_and_region():
    rows = product(range(1, 13), range(2010, 2017), ["North", "South"])
    table = pd.DataFrame(rows, columns=["Month", "Year", "Region"])
    table["Warming"] = table["Month"] / 10 + (table["Year"] - 2010) + (table["Region"] == "South")
    observed = fires().assign(region=["NORTH", "south"] * 30)
    worlds = tabled(table[::-1], observed=observed, by=["month", "year", "region"])
    expected = START.month / 10 + (START.year - 2010) + [0, 1] * 30
    assert_allclose(worlds.temperature["a"] - fires()["temp"], expected)


def test_a_warming_in_fahrenheit_is_a_difference():
    assert tabled(MONTHLY, units="degF").scenarios.loc["a", "mean_warming"] == pytest.approx(1)


@pytest.mark.parametrize("sign", [1, -1])
def test_climate_models_give_the_mean_and_the_range(sign):
    table = pd.DataFrame({"model": ["x", "y", "z"], "warming": [6 * sign, sign, 2 * sign]})
    found = tabled(table, by=[]).scenarios["mean_warming"] * sign
    assert found[["a", "a/vapour/low", "a/vapour/high"]].tolist() == pytest.approx([3, 1.1, 5.6])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (MONTHLY[:11], "no warming for month '12'"),
        (with_cell(MONTHLY, "warming", 4, None), "no warming for month '5'"),
        (pd.concat([MONTHLY, MONTHLY]), "second warming for one month"),
        (pd.concat([MONTHLY.assign(model="x"), MONTHLY[1:].assign(model="y")]), "from model 'y'"),
        (with_cell(MONTHLY, "warming", 0, -9999), "row 1.*over 50 K"),
        (with_cell(MONTHLY, "month", 0, 0), "not a month"),
        (with_cell(MONTHLY, "month", 0, None), "blank"),
    ],
)
def test_an_incomplete_warming_table_is_refused(table, message):
    with pytest.raises(ButforError, match=f"World a: .*{message}"):
        tabled(table)


def atlas_study(folder, **changes):
    spec = {"atlas": str(folder), "region": "WNA", "baseline": [2003, 2020]} | changes
    return study(table=[], worlds={"a": {"warming": spec}})


@pytest.fixture
def atlas(tmp_path):
    """Model A warms by 0.01 K a year and B by 0.02 K, from 2000. C ran no scenario."""
    spans = {"historical": range(2000, 2015), "ssp245": range(2015, 2030)}
    for (model, trend), experiment in product({"A": 0.01, "B": 0.02, "C": 9}.items(), spans):
        if (model, experiment) != ("C", "ssp245"):
            months = product(spans[experiment], range(1, 13))
            lines = [f'"{y}-{m:02}",{m + trend * (y - 2000):.3f},NA\n' for y, m in months]
            path = tmp_path / f"CMIP6_{model}_{experiment}_r1i1p1f1.csv"
            path.write_text('#Variable: tas\n"date","WNA","SAO"\n' + "".join(lines))
    return tmp_path


def test_atlas_warming_spans_the_historical_run_and_the_scenario(atlas):
    settings = atlas_study(".", period=[2026, 2030], scenario="ssp245")  # the runs end a year early
    tables = read_world_tables(settings, atlas)
    assert_allclose(tables["a"]["warming"], [0.16] * 12 + [0.32] * 12)
    assert len(world_files(settings, atlas)) == 4
    worlds = worlds_of(fires(), tables, worlds=settings.worlds)
    assert worlds.scenarios["mean_warming"][:3].tolist() == pytest.approx([0.24, 0.168, 0.312])
    assert warming_source(settings, "a", tables).endswith("Climate models used: 'A', 'B'.")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"period": [2021, 2040]}, "only 9 of 2021-2040"),
        ({"period": [2021, 2025], "region": "SAO"}, "only 0 of"),
        ({"period": [2021, 2025], "region": "WNB"}, "Did you mean 'WNA'"),
        ({"period": [2021, 2025], "scenario": "ssp585"}, "no climate model with files"),
    ],
)
def test_what_the_atlas_lacks_is_refused(atlas, changes, message):
    with pytest.raises(ButforError, match=message):
        read_world_tables(atlas_study(".", **{"scenario": "ssp245"} | changes), atlas)


def test_a_future_period_needs_its_scenario_named():
    with pytest.raises(ButforError, match="name its `scenario`"):
        atlas_study(".", period=[2081, 2100])


@pytest.mark.parametrize(
    ("changes", "july"),
    [
        ({"period": [1850, 1900]}, [-0.798, -0.957, -0.586]),
        ({"period": [2081, 2100], "scenario": "SSP5-8.5"}, [8.569, 3.693, 4.275]),
    ],
)
def test_the_real_atlas(changes, july):
    study = atlas_study(public_file("cmip6_atlas"), **changes)
    table = read_world_tables(study, Path())["a"].query("month == 7")
    assert table["model"].tolist() == ["ACCESS-CM2", "GFDL-ESM4", "MIROC6"]
    assert table["warming"].tolist() == pytest.approx(july, abs=0.0006)
