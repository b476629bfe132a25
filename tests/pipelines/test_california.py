"""The paper's own study, on a generated table, by the command line and with the network watched."""

import os

import generated
from california import california_table

# Python reports every connection and name lookup to this hook, in the workers too.
WATCH = """
import os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        open(os.environ["CONTACTS"], "a").write(f"{event} {arguments}\\n")
        raise OSError("no network in this test")
open(os.environ["CONTACTS"], "a").close()
sys.addaudithook(watch)
"""


def test_california_runs_quietly_and_contacts_nothing(workspace, tmp_path):
    california_table(rows=2500, seed=0).to_csv(
        workspace.root / "data/raw/Fire_03_20.csv", index=False
    )
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    # Without what a test run has set, since telemetry is also silenced by CI and pytest.
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    environment |= {"PYTHONPATH": str(tmp_path), "CONTACTS": str(tmp_path / "contacts")}
    params = f"effort=quick,trees=8,workers=1,learners={'+'.join(generated.SMALL['learners'])}"
    process = workspace.start(
        "kedro", "run", "--env", "california", "--params", params, env=environment
    )
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert (tmp_path / "contacts").read_text() == ""
    assert len(output.splitlines()) < 40, output
    assert output.endswith(f"Report: {workspace.root}/data/california/report/report.html\n")

    worlds = workspace.load("worlds", "california").predictors
    assert worlds.shape[1] == 11
    moisture = worlds["mean_wtd_moisture_1000hr"].groupby("scenario").mean()
    assert moisture["ssp585_2090"] < moisture["observed"] < moisture["preindustrial"]
    assert workspace.results("california")["worlds"]["preindustrial"]["risk_ratio"]["estimate"] > 1
