from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from butfor.climate.builtin import human_warming, regional_pattern
from butfor.climate.emissions import (
    emissions_of,
    emitted_warming,
    warming_by_emitter,
    warmings_without,
)
from butfor.errors import ButforError
from butfor.schema import parse
from butfor.study.emitters import Emitter
from butfor.tables.reading import read_table
from butfor.tables.times import from_dates

TABLE = pd.DataFrame(
    {
        "emitter": ["Coal Co", "coal co ", "Oil Co", "Oil Co"],
        "year": [2000, 2004, 2004, 2010],
        "gt_co2": [10, 20, 4, 100],
    }
)
WHEN = from_dates(
    pd.Series(pd.to_datetime(["1999-12-31", "2002-06-01", "2004-07-02", "2020-01-01"]))
)


def emissions(table=None, **keys):
    return emissions_of(parse(Emitter, keys if table is None else {"table": "e.csv"} | keys), table)


def test_only_earlier_emissions_count():
    found = emitted_warming(emissions(TABLE), WHEN)
    np.testing.assert_allclose(found, np.array([0, 10, 22, 134]) * 0.00045)


def test_a_row_without_a_day_stands_in_the_middle_of_its_month_or_year():
    when = pd.DataFrame({"year": [2010, 2010], "month": [2, None]})
    np.testing.assert_allclose(emitted_warming(emissions(TABLE), when) / 0.00045, [46.5, 84])


def test_emitters_add_up():
    weights = np.array([1.0, 2, 3, 4])
    each = weights @ warming_by_emitter(emissions(TABLE), WHEN) / weights.sum()
    assert each.to_dict() == pytest.approx({"Coal Co": 20 * 0.00045, "Oil Co": 42.2 * 0.00045})
    alone = emitted_warming(emissions(TABLE, only="oil co"), WHEN)
    assert np.average(alone, weights=weights) == pytest.approx(each["Oil Co"])


def test_a_bare_total_builds_up_with_the_warming_and_then_stays():
    when = pd.DataFrame({"year": [1860, 1990, 2010, 2020]})
    found = emitted_warming(emissions(gt_co2=60, until=2010), when)
    np.testing.assert_allclose(found, [0, 0.027 * 0.55 / 0.98, 0.027, 0.027])


def test_an_emitter_of_all_the_warming_gets_the_pattern_without_aerosols():
    pattern = regional_pattern("EAS")  # where aerosols have masked a quarter of the warming
    found = warmings_without(emissions(gt_co2=1.36 / 0.00045), WHEN, pattern)
    so_far = pattern.by_month[WHEN["month"]] * human_warming(WHEN["year"])
    np.testing.assert_allclose(found["central"], -so_far)
    assert (found["high"] < found["central"] * 0.63 / 0.45).all()
    assert found["low"].between(found["central"] * 0.27 / 0.45, 0).all()


def test_other_headers_units_and_rows_by_fuel():
    halves = [TABLE.assign(fuel=fuel, gt_co2=TABLE["gt_co2"] * 500) for fuel in ("oil", "gas")]
    table = pd.concat(halves).set_axis(["Entity", "Yr", "CO2", "fuel"], axis=1)
    amounts = {"column": "co2", "units": "Mt CO2"}
    found = emissions(table, by="entity", year="yr", emissions=amounts, add_over="fuel")
    np.testing.assert_allclose(found.cumulative, emissions(TABLE).cumulative)


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (TABLE.assign(gt_co2=TABLE["gt_co2"] * 1000), {}, "134,000 Gt"),
        (TABLE.assign(year=2000), {}, "second row"),
        (TABLE.replace("Oil Co", "World"), {}, "twice"),
        (TABLE.replace(4, np.nan), {}, "row 3: a blank"),
        (TABLE.replace(4, -999), {}, "fill value"),
        (TABLE.replace(4, -4), {}, "less than nothing"),
        (TABLE.replace(2010, np.nan), {}, "not a year"),
        (TABLE.rename(columns={"gt_co2": "co2"}), {}, "units: MtCO2"),
        (TABLE, {"only": "Oyl Co"}, "Did you mean 'Oil Co'"),
        (TABLE, {"gt_co2": 3}, "either"),
        (None, {"gt_co2": 60_000}, "4000"),
    ],
)
def test_refusals(table, keys, message):
    with pytest.raises(ButforError, match=message):
        emissions(table, **keys)


def test_a_list_of_columns_is_added_and_equivalents_are_refused():
    table = read_table(Path(__file__).parents[1] / "inputs/files/producers.csv")
    keys = {"by": "parent_entity", "add_over": "commodity"}
    carbon = {"column": [name for name in table if name.endswith("CO2")], "units": "MtCO2"}
    found = emissions(table, emissions=carbon, **keys).cumulative
    assert found.iloc[-1].item() == pytest.approx(2.196)
    with pytest.raises(ButforError, match="equivalents"):
        emissions(table, emissions={"column": "total_emissions_MtCO2e", "units": "MtCO2"}, **keys)
