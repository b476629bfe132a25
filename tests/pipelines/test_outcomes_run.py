"""One run that asks everything: a count, groups, a map, one event and emitters."""

import re

import numpy as np
import pandas as pd
import pytest

import generated
import harm


def test_every_answer_is_reported_tracked_and_verified(workspace):
    days = harm.city(3).assign(north=lambda t: t.index % 2 + 41.0, east=-87.6)
    days["shift"] = np.where(days.index % 2, "<b>odd</b>", "even")
    emissions = pd.DataFrame({"emitter": ["A & Co", "B"], "year": 1990, "gt_co2": [2.0, 0.5]})
    for name, table in [("days", days), ("emissions", emissions)]:
        table.to_csv(workspace.root / f"data/raw/{name}.csv", index=False)
    study = harm.city_study(
        table="data/raw/days.csv",
        block_years=1,
        hazard="asthma",
        temperature_drives=True,
        coordinates={"latitude": "north", "longitude": "east"},
        by="shift",
        focus=days["date"][200].date(),
        region="CNA",
        worlds={"firms": {"emitter": {"table": "data/raw/emissions.csv"}}},
    )
    workspace.write_study("city", {"study": study} | generated.SMALL)
    workspace.run(env="city")

    results = workspace.results("city")
    firms, everyone = results["worlds"]["firms"], results["worlds"]["preindustrial"]
    assert results["rows"]["events"] == days["deaths"].sum()
    assert results["kind"] == "impacts"
    assert everyone["focus"]["id"] == "2005-07-20"
    assert set(everyone["by"]["shift"]) == {"<b>odd</b>", "even"}
    assert 0 < everyone["differences"]["shift"]["p_value"] <= 1
    assert firms["emitters"]["A & Co"]["warming"] == pytest.approx(0.0009)

    page = (workspace.root / "data/city/report/report.html").read_text(encoding="utf-8")
    for section in ("focus", "by", "emitters", "map"):
        assert f'<section id="{section}"' in page
    assert "<b>odd</b>" not in page
    assert re.search(r"0\.001\d\s°C cooler", page)

    (parent,) = workspace.mlflow_runs("city", "metrics.`rows.used` > 0")
    logged = parent.data.metrics
    assert logged["attributable.preindustrial"] == everyone["attributable"]["estimate"]
    assert logged["risk_ratio.firms.emitter.B"] == firms["emitters"]["B"]["risk_ratio"]["estimate"]
    assert firms["emitters"]["B"]["share_of_total"] is None  # of a net effect that may be zero
    even = everyone["by"]["shift"]["even"]["risk_ratio"]["estimate"]
    assert logged["risk_ratio.preindustrial.by.shift.even"] == even

    assert workspace.butfor("verify", "--env", "city").exit_code == 0
    for day in ("2005-07-20", "2006-08-01"):  # the focus, and any other
        output = workspace.butfor("event", day, "--env", "city").output
        assert re.search(r"Events like it: the \d+ rows with temperature at least", output)
        assert "supported)" not in output
