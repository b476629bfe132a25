import numpy as np
import pandas as pd
import pytest

from butfor.climate.builtin import human_warming, regional_pattern, regions
from butfor.climate.humidity import saturation_pressure
from butfor.climate.warming import row_warmings
from butfor.errors import ButforError
from butfor.schema import parse
from butfor.study.events import Study
from butfor.study.worlds import World
from small_study import fires, study, worlds_of


def test_human_warming_is_interpolated_and_extended():
    assert human_warming([1700, 2005, 2024, 2034]) == pytest.approx([-0.03, 0.87, 1.36, 1.63])
    with pytest.raises(ButforError, match="ends in 2034"):
        human_warming([2020, 2035])


def test_the_pattern_agrees_with_the_models_own_series():
    """33 models give 1.45 K for north-western North America in the Julys of 2006-2024."""
    pattern = regional_pattern("nwn")
    july = pattern.by_month[7] * pattern.past * human_warming(np.arange(2006, 2025)).mean()
    assert july == pytest.approx(1.45, abs=0.1)


def test_every_region_has_twelve_months_and_answers_to_its_name():
    assert len(regions()) == 44
    for acronym, name in regions().items():
        pattern = regional_pattern(name)
        assert pattern.region == acronym
        assert pattern.by_month.between(0.5, 4).sum() == 12
    with pytest.raises(ButforError, match="no IPCC reference region"):
        regional_pattern("Alberta")


def warmings(world):
    cases = pd.DataFrame({"year": [2000, 2024, 2024], "month": [7, 7, 1]})
    study = Study.model_construct(region="NWN", worlds={"it": parse(World, world)})
    return pd.DataFrame(row_warmings(cases, cases, study, "it", {}))


def test_each_row_loses_the_warming_of_its_own_year_and_month():
    so_far = 0.98 * np.array([1.40 * 0.76, 1.40 * 1.36, 2.28 * 1.36])
    assert list(warmings({})["central"]) == pytest.approx(-so_far)
    two_degrees = 2 * np.array([1.40, 1.40, 2.28]) - so_far
    assert list(warmings({"global_warming": 2})["central"]) == pytest.approx(two_degrees)
    pd.testing.assert_frame_equal(warmings({"global_warming": 0}), warmings({}))


def test_the_range_joins_the_models_spread_and_that_of_human_warming():
    sizes = warmings({}).iloc[0]
    low = 1 - np.hypot(1 - np.exp(-1.645 * 0.16), 1 - 1.0 / 1.22)
    high = 1 + np.hypot(np.exp(1.645 * 0.16) - 1, 1.5 / 1.22 - 1)
    assert list(sizes / sizes["central"]) == pytest.approx([1, low, high], abs=1e-4)
    ahead = warmings({"global_warming": 2})
    assert ((ahead["low"] > 0) & (ahead["low"] < ahead["central"])).all()
    given = warmings({"range": [0.5, 2]})
    assert list(given["high"]) == list(2 * given["central"])


def test_a_built_in_world_needs_a_region_and_is_titled():
    with pytest.raises(ButforError, match="give the study a `region`"):
        study(worlds={"preindustrial": {}})
    worlds = study(region="NWN", worlds={"then": None, "two": {"global_warming": 2}}).worlds
    titles = [world.title for world in worlds.values()]
    assert titles == ["pre-industrial (1850-1900)", "2 °C of global warming"]


@pytest.mark.parametrize(
    ("humidity", "share", "label"),
    [
        (None, 0.5, "central"),
        ("vapour", 0, "vapour"),
        ("relative", 1, "relative"),
        (0.3, 0.3, "pinned"),
    ],
)
def test_vapour_follows_saturation_by_the_worlds_share(humidity, share, label):
    table = fires()
    worlds = worlds_of(table, worlds={"w": {"warming": 3, "humidity": humidity}})
    before, after = (saturation_pressure(table["temp"] + k) for k in (0, 3))
    wanted = after - before * table["rh"] / 100 * (after / before) ** share
    assert list(worlds.predictors.loc["w", "vpd"]) == pytest.approx(list(wanted))
    assert worlds.scenarios.loc["w", "humidity"] == label
    assert {"vapour", "relative"} <= set(worlds.scenarios["humidity"])
