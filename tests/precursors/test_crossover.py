import numpy as np
import pandas as pd
import pytest

from butfor.errors import ButforError
from butfor.kinds.precursors.classifier import count_rows, stacked_rows
from butfor.kinds.precursors.crossover import gain_scores, predictors_of
from butfor.kinds.precursors.design import Design, Season, placebo_dates
from butfor.kinds.precursors.panel import first_panel
from panels import ONE_EVENT, analyse_panel, settings, summer

DAY = pd.Timestamp


def test_the_default_design_has_the_papers_dates():
    design = Design(ends="2021-06-30")
    real, before, after = design.periods.values()
    assert list(real.post_test.day) == [27, 28, 29, 30]
    assert list(real.pre_test.day) == list(before.post_test.day) == [23, 24, 25, 26]
    assert real.predictor_day == DAY("2021-06-13")
    assert after.ends == DAY("2021-07-30")
    assert (design.contrast, design.stacked) == ("days_before", ["real", "month_after"])


def test_faux_heat_waves_shift_by_years():
    design = Design(ends="2023-07-04", faux={"a": {"years": -1}, "b": {"years": -2, "days": 1}})
    assert [p.starts for p in design.periods.values()][1:] == [DAY("2022-07-01"), DAY("2021-07-02")]
    assert design.stacked == ["real", "a", "b"]


def test_a_southern_summer_is_one_season():
    season = Season((12, 1, 2))
    days = season.days_in(2019)
    assert (days[0], days[-1]) == (DAY("2019-12-01"), DAY("2020-02-29"))
    assert season.years_among(days) == [2019]
    dates = placebo_dates(Design(ends="2020-01-10"), season, [2018, 2019])
    assert dates[:3] == [DAY("2019-01-10"), DAY("2020-01-06"), DAY("2020-01-14")]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"design": {"ends": "2020-07-20", "faux": {"near": {"days": 3}}}}, "share days"),
        ({"design": {"ends": "2020-07-20", "stack": "month"}}, "month_after"),
        ({"predictors": ["a", "Temperature"]}, "defines the heat wave"),
        ({"select": ["c"]}, "`select` names 'c'"),
        ({"select": "c"}, "`select` names 'c'"),
        ({"season": [6, 8]}, "consecutive"),
        ({"season": [1, 2]}, "outside `season`"),
        ({"replication": {"ends": "2020-07-21"}}, "another heat wave"),
        ({"replication": {"ends": "2019-07-21", "faux": {"x": {"days": 1}}}}, "^[^\n]*share days"),
        ({"panel": {"airs": "granules"}}, "`box`"),
        ({"panel": {"table": "a.csv", "netcdf": "a.nc"}}, "give one of"),
    ],
)
def test_a_study_that_makes_no_sense_is_refused(study, message):
    with pytest.raises(ButforError, match=message):
        settings(**study)


def test_gains_and_predictors_by_hand():
    table, chosen = summer(), settings()
    own = table["place"] == "p00"
    for day, value in zip(range(13, 21), [20, 21, 22, np.nan, 30, 31, 32, 35], strict=True):
        table.loc[own & (table["date"] == DAY(2020, 7, day)), "temperature"] = value
    table.loc[own & (table["date"] == "2020-07-03"), "a"] = 7
    halved = (table["place"] == "p01") & table["date"].between("2020-07-17", "2020-07-18")
    panel, design = first_panel(table[~halved], chosen), chosen.study.design
    scores = gain_scores(panel, design).loc["real"]
    assert list(scores.loc["p00"]) == [21, 32, 11]
    assert np.isnan(scores.loc["p01", "gain"])
    assert predictors_of(panel, design, ["real"]).loc[("real", "p00"), "a"] == 7
    assert list(panel.variables["missing"]) == [3, 2, 2]


def test_only_a_selected_predictor_excludes_a_row():
    table, chosen = summer(), settings(ONE_EVENT, select=["a"])
    table.loc[table["place"] != "p00", "b"] = np.nan
    table.loc[(table["place"] == "p03") & (table["date"] == "2020-07-03"), "a"] = np.nan
    panel, design = first_panel(table, chosen), chosen.study.design
    counts = count_rows(panel, design, stacked_rows(panel, design, ["a"]))
    assert counts[["places", "used", "complete"]].to_numpy().tolist() == [[12, 11, 1], [12, 12, 1]]


def test_patchy_and_static_predictors_are_never_selected():
    table = summer().assign(height=lambda rows: rows["place"].str[1:].astype(int))
    table.loc[table["place"] > "p02", "b"] = np.nan
    found = analyse_panel(table, settings(ONE_EVENT, predictors=["a", "b", "height"]))
    assert found.ideal_types.selected == ["a"]
    assert list(found.gains.fits["rows"]) == [12, 12, 12]
    with pytest.raises(ButforError, match="never changes"):
        analyse_panel(table, settings(ONE_EVENT, predictors=["a", "height"], select=["height"]))


def test_order_spelling_units_and_repeated_rows_change_nothing():
    table = summer()
    messy = pd.concat([table, table[:50]]).sample(frac=1, random_state=0)
    messy = pd.DataFrame(
        {
            "B": messy["b"],
            "Place": messy["place"].str.upper() + " ",
            "DATE": messy["date"].dt.strftime("%d/%m/%Y 12:00"),
            "A": messy["a"].astype(str),
            "temperature": messy["temperature"] * 1.8 + 32,
        }
    )
    fahrenheit = settings(temperature={"column": "temperature", "units": "degF"})
    pd.testing.assert_frame_equal(
        first_panel(messy, fahrenheit).days, first_panel(table, settings()).days
    )


def test_a_place_that_nearly_repeats_another_counts_once():
    table = summer()
    twin = table[table["place"] == "p03"].assign(place="twin")
    twin.iloc[::10, 2] += 1
    panel = first_panel(pd.concat([table, twin]), settings())
    assert panel.copies[["place", "same_as"]].to_numpy().tolist() == [["twin", "p03"]]
    assert panel.places == 12


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: pd.concat([t, t[t["date"] == "2020-07-03"].assign(a=0)]), "different rows"),
        (lambda t: t.assign(temperature=t["temperature"] + 273), "impossible in degC"),
        (lambda t: t.assign(a=t["a"].mask(t["date"] == "2020-07-03", -9999)), "fill value"),
        (lambda t: t.assign(date=t["date"].dt.year), "is not a day"),
        (lambda t: t.assign(b=np.nan), "'b' has no value"),
        (lambda t: t[t["date"] < "2020-08-01"], "2020-08-12 to 2020-08-19"),
        (lambda t: t[t["date"] != "2020-06-29"], "needs predictors on 2020-06-29"),
        (lambda t: t[t["date"] < "2020-05-05"], "none of the days"),
    ],
)
def test_a_bad_panel_is_refused_with_its_cause(spoil, message):
    with pytest.raises(ButforError, match=message):
        analyse_panel(spoil(summer()), settings(ONE_EVENT))
