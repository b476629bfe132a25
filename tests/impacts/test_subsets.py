"""Groups, a class of severe weather, the map, emitters and fire weather."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import generated
import harm
from butfor.climate.builtin import human_warming
from butfor.errors import ButforError
from butfor.kinds.impacts.rules import within_all_warming
from butfor.kinds.impacts.subset_verdicts import judge_levels
from butfor.report.numbers import ratio, readable, readable_percent
from samples import made, settings_of

RATIO = ["risk_ratio", "risk_ratio_lower", "risk_ratio_upper"]
GROUPED = harm.grouped(6000)


def found(table, *datasets, tables=None, **changes):
    settings = settings_of(harm.fire_study(**changes))
    return made("impacts", table, settings, *datasets, world_tables=tables or {})


def true_ratio(rows):
    now, then = (harm.group_risk(GROUPED[rows], harm.UNEQUAL, k) for k in (0, harm.COOLING))
    return now.sum() / then.sum()


@pytest.fixture(scope="module")
def by_district():
    table = GROUPED.assign(
        side=np.where(GROUPED.index < 40, "Rare", np.where(GROUPED.index % 2, "odd", "even")),
        north=GROUPED.index % 3 + 50.5,
        east=np.where(GROUPED.index % 2, 179.5, -179.5),
    )
    focus = table.loc[table["temperature"] == 26, "fire"].iloc[0]
    where = {"latitude": "north", "longitude": "east"}
    asked = {"by": ["district", "side", "season"], "focus": focus.lower(), "coordinates": where}
    return found(table, "subsets", "answer", "cells", **asked)


def test_each_level_has_its_own_ratio(by_district):
    subsets = by_district[0]
    levels = subsets.levels.query("name == 'district'").set_index("level")
    for name, level in levels.iterrows():
        true = true_ratio(GROUPED["district"] == name)
        assert level["risk_ratio_lower"] < true < level["risk_ratio_upper"]
    assert levels.loc["a", "risk_ratio_upper"] < levels.loc["d", "risk_ratio_lower"]
    chances = subsets.differences.set_index("name")["p_value"]
    assert chances["district"] < 0.01 < 0.05 < chances["side"]
    assert list(subsets.levels.query("name == 'season'")["level"]) == [
        "Mar-May",
        "Jun-Aug",
        "Sep-Nov",
    ]


def test_a_level_with_few_events_gets_no_number(by_district):
    judged = judge_levels(by_district[0].levels, {"past": "supported"}.get, 0.95).set_index("level")
    assert judged.loc["Rare", RATIO].isna().all()
    assert list(judged.loc[["Rare", "odd"], "verdict"]) == ["unsupported", "supported"]
    missed = judge_levels(
        by_district[0].levels.assign(coverage=0.85), {"past": "supported"}.get, 0.95
    )
    assert "supported" not in set(missed["verdict"])


def test_asking_for_groups_leaves_the_headline_alone(by_district):
    (plain,) = found(GROUPED, "answer")
    pd.testing.assert_frame_equal(plain.totals, by_district[1].totals)


def test_the_class_is_the_rows_in_weather_at_least_as_severe(by_district):
    (severe,) = by_district[0].levels.query("question == 'focus'").itertuples()
    rows = GROUPED["temperature"] >= 26
    assert (severe.definition, severe.rows) == ("temperature at least 26 °C", rows.sum())
    assert severe.risk_ratio_lower < true_ratio(rows) < severe.risk_ratio_upper


def test_the_class_of_every_row_is_the_headline_and_no_class_is_tiny():
    table = GROUPED[:1500]
    mildest, hottest = table.sort_values("temperature")["fire"].iloc[[0, -1]]
    subsets, answer = found(table, "subsets", "answer", focus=mildest)
    assert_allclose(subsets.levels[RATIO], answer.totals[RATIO])
    (level,) = found(table, "subsets", focus=hottest)[0].levels.itertuples()
    assert level.rows >= 75
    assert "the severest 5%" in level.definition


def test_the_map_accounts_for_every_event_across_the_date_line(by_district):
    _, answer, cells = by_district
    assert (len(cells), cells["events"].sum()) == (6, GROUPED["large"].sum())
    assert np.ptp(cells["longitude"]) == pytest.approx(1)
    assert_allclose(cells["risk_ratio"], answer.totals["risk_ratio"].item(), rtol=0.02)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"by": "size"}, "out of `by`"),
        ({"by": "fire"}, "2 to 30 levels"),
        ({"by": "distrct"}, "district"),
        ({"focus": "F9"}, "`focus`"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(ButforError, match=message):
        found(GROUPED.assign(size=GROUPED["large"])[:500], "observations", **changes)


def test_small_emitters_add_up_and_a_later_one_counts_for_nothing():
    amounts = {"large": 6.0, "small": 0.02, "later": 5.0}
    emissions = pd.DataFrame({"emitter": list(amounts), "year": [1990, 1990, 2030]})
    emissions["gt_co2"] = amounts.values()
    worlds = {name: {"emitter": {"table": "emissions.csv"}} for name in ("all", "alone")}
    tables = {"all": emissions, "alone": emissions[1:2]}
    answer, emitters = found(
        generated.fires(3000), "answer", "emitters", tables=tables, worlds=worlds, region="NWN"
    )
    totals, each = answer.totals.set_index("world"), emitters.set_index(["world", "emitter"])
    caused = each["attributable"]
    assert caused["all"].sum() == pytest.approx(totals.loc["all", "attributable"], rel=1e-3)
    assert caused["all", "small"] == pytest.approx(caused["alone", "small"], rel=1e-3)
    assert caused["all", "later"] == 0
    # The trees never see 0.00001 K, and yet the effect per degree is that of all the warming.
    small = each.loc["alone", "small"]
    assert small["share_of_total"] == pytest.approx(small["warming"] / 1.0, rel=0.25)
    assert small["risk_ratio_lower"] > 1
    assert small["added_risk_ratio"] - 1 == pytest.approx(small["risk_ratio"] - 1, rel=0.15)


def test_an_emitter_of_all_the_warming_gives_the_preindustrial_result():
    """Aerosols have masked 2% of the region's warming."""
    worlds = {"everyone": {"emitter": {"gt_co2": 1000 * 0.98 * human_warming(2024) / 0.45}}}
    answer, emitters = found(generated.fires(), "answer", "emitters", worlds=worlds, region="NWN")
    everyone, preindustrial = answer.totals[["risk_ratio", "sampling_risk_ratio_lower"]].to_numpy()
    assert_allclose(everyone, preindustrial, rtol=1e-6)
    assert emitters["share_of_total"].item() == pytest.approx(1)
    assert emitters["added_risk_ratio"].item() == pytest.approx(preindustrial[0])


def test_more_than_all_the_warming_is_a_caution():
    study = settings_of(
        harm.fire_study(worlds={"a": {"emitter": {"gt_co2": 9}}}, region="NWN")
    ).study
    for own, status in [(-0.9, "supported"), (-1.3, "caution")]:
        scenarios = pd.DataFrame({"mean_warming": {"a": own, "preindustrial": -1.0}})
        assert within_all_warming("a", scenarios, study).status == status


def test_small_effects_stay_readable():
    assert (ratio(1.0000472), ratio(0.999985)) == ("1.000047", "0.999985")
    assert (readable(0.0005, 2), readable(1234.5), readable(0)) == ("0.00050", "1,234", "0")
    assert (readable_percent(0.000047), readable_percent(0.157)) == ("0.0047%", "16%")


def test_drought_responds_to_the_warming_of_every_earlier_day():
    rng, dates = np.random.default_rng(0), pd.date_range("2010-03-01", "2018-12-31")
    days = pd.DataFrame({"date": dates, "temperature": rng.normal(18, 5, len(dates)).round()})
    days["rain"] = rng.exponential(8, len(dates)).round() * (rng.random(len(dates)) < 0.25)
    fire = {"rain": {"column": "rain", "units": "mm"}, "latitude": 55}
    asked = {
        "weather": {"temperature": {"column": "temperature", "units": "degC"}},
        "fire_weather": fire,
        "daily": {"table": "days.csv"},
        "predictors": ["dc", "fuel"],
    }

    def drought(days):
        return found(
            generated.fires(), "observations", "worlds", tables={"observed": days}, **asked
        )

    rows, worlds = drought(days)
    _, cooler = drought(days.assign(temperature=days["temperature"] + harm.COOLING))
    assert_allclose(worlds.predictors.loc["past", "dc"], cooler.predictors.loc["observed", "dc"])
    assert (worlds.predictors.loc["past", "dc"] < worlds.predictors.loc["observed", "dc"]).all()
    assert list(rows.left_out["reason"]) == ["no fire weather for its day"]
    assert rows.cases["date"].min() >= pd.Timestamp("2010-05-30")


def test_each_year_has_a_bounded_ratio_of_its_own():
    table = generated.fires(3500)
    levels = found(table, "subsets", by=["year"])[0].levels.set_index("level")
    years = table["date"].dt.year.astype(str)
    now, then = (generated.true_risk(table, k).groupby(years).sum() for k in (0, harm.COOLING))
    assert (now / then).between(levels["risk_ratio_lower"], levels["risk_ratio_upper"]).all()
    assert levels["risk_ratio_upper"].max() < 2
