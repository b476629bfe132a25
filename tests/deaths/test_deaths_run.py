"""A study file of 0.2.0's form, through real sessions: groups, one event and emitters."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

import generated
import harm
from butfor.kinds import kind_named
from butfor.kinds.deaths.draft import draft_file
from butfor.record.lineage import Lineage
from butfor.tables.reading import ReadOptions
from butfor.workspace.config import load_study
from mortality import answers

STAGES = ["ingest", "features", "train", "attribute", "simulate", "diagnose", "report"]


def test_every_answer_is_reported_tracked_and_verified(workspace):
    days = harm.city(5).assign(people=1e7)
    days["deaths"] = np.random.default_rng(0).poisson(harm.expected_deaths(days))
    days["shift"] = np.where(days.index % 2, "<b>odd</b>", "even")
    emissions = pd.DataFrame({"emitter": ["A & Co", "B"], "year": 1990, "gt_co2": [20.0, 5]})
    for name, table in [("days", days), ("emissions", emissions)]:
        table.to_csv(workspace.root / f"data/raw/{name}.csv", index=False)
    study = harm.city_study(
        kind="impacts",
        table="data/raw/days.csv",
        block_years=1,
        by="shift",
        focus=days["date"][200].date(),
        region="CNA",
        worlds={"firms": {"emitter": {"table": "data/raw/emissions.csv"}}},
    )
    settings = generated.SMALL | {"learners": ["lightgbm"], "candidates": 2}
    workspace.write_study("city", {"study": study} | settings)
    workspace.run(*STAGES[:3], env="city")
    workspace.run(*STAGES[3:], env="city")

    results = workspace.results("city")
    firms, everyone = results["worlds"]["firms"], results["worlds"]["preindustrial"]
    assert (results["kind"], results["rows"]["events"]) == ("deaths", days["deaths"].sum())
    assert everyone["focus"]["id"] == "2005-07-20"
    assert set(everyone["by"]["shift"]) == {"<b>odd</b>", "even"}
    assert 0.05 < everyone["differences"]["shift"]["p_value"] <= 1
    a, b, both = (each["heat"]["attributable"] for each in (*firms["emitters"].values(), firms))
    assert 0 < b["lower"] < b["estimate"] == pytest.approx(both["estimate"] / 5)
    assert a["estimate"] == pytest.approx(4 * b["estimate"])

    page = (workspace.root / "data/city/report/report.html").read_text(encoding="utf-8")
    assert re.search(
        r"Of \S+ \(.*?\) heat deaths .* human-induced warming, and .* to the CO₂", page
    )
    assert not re.search("<b>odd</b>| AUC|dryness", page)

    (parent,) = workspace.mlflow_runs("city", "tags.verdict != '' and tags.kind = 'run'")[:1]
    assert parent.data.metrics["attributable.firms.emitter.B.heat"] == b["estimate"]
    assert len(workspace.mlflow_runs("city", "tags.kind = 'specification'")) == 4
    assert len(workspace.mlflow_runs("city", "tags.kind = 'learner'")) == 1

    assert (verified := workspace.butfor("verify", "--env", "city")).exit_code == 0, verified.output
    hottest = days["date"][days["temperature"].idxmax()]
    output = workspace.butfor("event", f"{hottest:%Y-%m-%d}", "--env", "city").output
    assert re.search(r"human-induced warming, with its lags: 1\.0[2-9]\d \(1\.0", output)


def test_a_report_takes_the_place_of_another_kinds_figures_and_tables(workspace):
    workspace.write_study("city", {"study": harm.city_study()})
    run = load_study(workspace.root, "city", {})
    old = pd.DataFrame(columns=["old"])
    Lineage(run, kind_named("impacts")).save("tables", {"headline": old, "checks": old})
    Lineage(run, run.kind).save("deaths_tables", {"checks": pd.DataFrame(columns=["new"])})
    assert [path.read_text() for path in run.folder.glob("report/tables/*")] == ["new\n"]


def test_a_draft_needs_only_its_region(tmp_path):
    table = pd.concat(harm.city(4, seed=n).assign(town=f"town {n}") for n in range(2))
    table = table.rename(columns={"temperature": "tmean_degC"})
    table.to_csv(tmp_path / "towns.csv", index=False)
    draft = draft_file(tmp_path / "towns.csv", "towns.csv", ReadOptions())
    study = yaml.safe_load(draft.replace("region: FILL_IN", "region: NEU"))["study"]
    assert study["daily"] == {"by": "town"}
    assert answers(table, study).interval("heat_total").estimate > 0
