import io
import json
import re
from dataclasses import replace
from math import inf, nan
from pathlib import Path

import pandas as pd
import pytest

from butfor.kinds.impacts.kind import KIND
from butfor.kinds.impacts.report.tables import csv_tables
from butfor.report.console import summary
from butfor.report.spreadsheets import csv_text
from report_cases import FORMULA, MATH, PROVENANCE, bare, usual, with_ratio

DOCS = (Path(__file__).parents[2] / "docs/reference/report.md").read_text()


@pytest.fixture(scope="module")
def results():
    return KIND.results_of(usual(), PROVENANCE)


@pytest.fixture(scope="module")
def tables():
    return {n: pd.read_csv(io.StringIO(csv_text(t))) for n, t in csv_tables(usual()).items()}


def printed(findings):
    return summary(KIND.report.opening(findings), "Fires").plain


@pytest.mark.parametrize("findings", [usual, bare])
def test_results_survive_strict_json(findings):
    results = KIND.results_of(findings(), PROVENANCE)
    assert json.loads(json.dumps(results, allow_nan=False)) == results


def test_results_hold_the_findings(results):
    past, headline = results["worlds"]["past"], usual().headline.loc["past"]
    assert (results["format"], results["study"]) == (2, "fires")
    assert results["rows"] == {
        "read": 2500,
        "used": 2490,
        "events": usual().folds.blocks.events.sum(),
    }
    assert (past["warmer"], past["cooler"]) == ("observed", "past")
    assert list(past["risk_ratio"].values()) == list(headline.filter(regex="^risk_ratio"))
    assert past["far"]["lower"] == pytest.approx(1 - 1 / past["risk_ratio"]["lower"])
    assert past["held_fixed"] == ["wind", "fuel"]
    assert past["proxy_a_distance"] == past["checks"]["shift"]["value"]
    assert len(past["scenarios"]) == 9
    assert sum(past["uncertainty"].values()) == pytest.approx(1)
    whole, sampling = past["risk_ratio"], past["sampling_risk_ratio"]
    assert whole["lower"] < sampling["lower"] < sampling["upper"] < whole["upper"]
    assert past["confounding"]["risk_ratio"]["lower"] < whole["lower"]
    assert set(past["confounding"]["predictors"]) == {"wind", "fuel"}
    assert "gives no range" in results["worlds"]["furnace"]["notes"][1]


def test_outside_predictions_are_kept_apart(results, tables):
    past = results["worlds"]["past"]
    assert (list(past["learners"]), list(past["outside"])) == (["lightgbm", "logistic"], ["rival"])
    assert set(tables["estimates"]["learner"]) == {"lightgbm", "logistic"}
    theirs = tables["outside_estimates"].query("world == 'past' and estimator == 'model'")
    ratio = past["outside"]["rival"]["estimators"]["model"]["risk_ratio"]["estimate"]
    assert theirs["risk_ratio"].item() == pytest.approx(ratio)
    assert theirs["verdict"].item() == past["outside"]["rival"]["verdict"]


def test_an_unsupported_world_keeps_its_numbers(results, tables):
    furnace, row = (
        results["worlds"]["furnace"],
        tables["headline"].set_index("world").loc["furnace"],
    )
    assert furnace["verdict"] == row["verdict"] == "unsupported"
    assert furnace["risk_ratio"]["estimate"] == pytest.approx(row["risk_ratio"])
    assert furnace["reasons"]


def test_unbounded_is_told_from_undefined():
    past = KIND.results_of(with_ratio(usual(), "past", nan, 0, inf), PROVENANCE)["worlds"]["past"]
    assert past["risk_ratio"] == {
        "estimate": None,
        "lower": 0,
        "upper": None,
        "unbounded": {"upper": "above"},
    }
    assert past["far"]["estimate"] is None
    assert past["far"]["unbounded"] == {"lower": "below"}


def test_only_provenance_and_history_depend_on_the_circumstances(results):
    settings = usual().settings.model_copy(update={"workers": 2, "scheduler": "elsewhere"})
    provenance = replace(PROVENANCE, versions={}, command="another", history=None)
    again = KIND.results_of(replace(usual(), settings=settings), provenance)
    assert {key for key in results if results[key] != again[key]} == {"provenance", "history"}


def test_tables_name_both_worlds_and_hold_no_formula(tables):
    for table in tables.values():
        assert "world" not in table or {"warmer", "cooler", "verdict"} <= set(table)
    assert tables["event_ranges"]["id"].str.startswith(f"'{FORMULA}").all()
    assert len(tables["event_ranges"]) == 2 * usual().folds.blocks["events"].sum()


def test_one_model_gives_no_number_for_a_single_event():
    tables = {name: csv_text(table) for name, table in csv_tables(bare()).items()}
    assert [len(tables[name].splitlines()) for name in ("event_ranges", "event_claims")] == [1, 1]


def test_the_docs_name_every_key_and_table(results, tables):
    named = set(re.findall(r"`(\w+)`", DOCS))
    assert {*results, *results["worlds"]["past"], *tables} <= named


def test_the_terminal_gives_reasons_in_place_of_an_unsupported_number():
    findings = with_ratio(usual(), "past", 1.25, 1.11, 1.43)
    findings = with_ratio(findings, "furnace", 7.77, 6.66, 8.88, verdict="unsupported")
    text = printed(findings)
    assert re.search(r"1\.25.*1\.11.*1\.43", text)
    assert not re.search(r"7\.77|6\.66|8\.88|87%", text)
    assert "unsupported. " in text
    assert MATH in text


def test_the_terminal_says_unbounded_in_words():
    text = printed(with_ratio(usual(), "past", 3, 1.5, inf))
    assert "at least 1.50 times" in text
    assert "undefined" not in text
