"""MLflow and kedro-viz tell the truth about the study that was chosen."""

import os
import re
import subprocess

import pytest
from playwright.sync_api import expect

import generated
from servers import free_port, serving

pytestmark = pytest.mark.product
expect.set_options(timeout=60_000)


def test_mlflows_table_shows_each_answer_and_its_links_stay_among_the_runs(wind, page):
    wind.add_wind(table=generated.fires(50)).run(env="wind")
    port = free_port()
    options = {"cwd": wind.root, "env": os.environ | {"BROWSER": "true"}, "text": True}
    command = ["butfor", "ui", "--env", "wind", "--port", port]
    with serving(command, port, stdout=subprocess.PIPE, **options) as ui:
        page.goto(ui.stdout.readline().split(": ", 1)[1].strip())
        for text in ("withheld", "unsupported", "km/h", "supported"):
            expect(page.get_by_role("gridcell", name=text, exact=True).first).to_be_visible()
        answer = page.get_by_role("gridcell", name="12.2 km/h (11.9 to 12.5)")
        expect(answer).to_have_css("width", "260px")
        page.get_by_role("link", name="all pipelines").first.click()
        expect(page.get_by_text("About this run")).to_be_visible()
        expect(page.get_by_role("link", name="Models")).to_be_visible()
        page.get_by_role("link", name="wind", exact=True).last.click()
        expect(page).to_have_url(re.compile(r"/experiments/\d+/runs(\?|$)"))
        expect(page.get_by_role("link", name="all pipelines").first).to_be_visible()


def test_kedro_viz_shows_the_chosen_studys_rows_and_status_and_each_nodes_source(workspace, page):
    def kedro(*words):
        return workspace.start("kedro", *words).communicate()[0]

    workspace.add_fires("later", table=generated.fires(900))
    (workspace.root / "data/raw/fires.csv").rename(workspace.root / "data/raw/later.csv")
    workspace.add_fires()
    later = generated.study(table="data/raw/later.csv", block_years=5)
    workspace.write_study("later", {"study": later})
    kedro("run", "--env", "fires", "--pipeline", "ingest")
    kedro("run", "--env", "later", "--pipeline", "ingest")
    assert "Too few blocks" in kedro("run", "--env", "later", "--pipeline", "features")
    build = workspace.start("kedro", "viz", "build", env=os.environ | {"KEDRO_ENV": "fires"})
    assert "Success" in build.communicate()[0]

    port = free_port()
    server = ["python", "-m", "http.server", port, "--bind", "127.0.0.1"]
    with serving(server, port, cwd=workspace.root / "build"):
        page.goto(f"http://127.0.0.1:{port}/")
        details = page.locator(".pipeline-metadata")
        page.locator(".pipeline-node--data", has_text="study_table").dispatch_event("click")
        expect(details).to_contain_text("1,500")
        page.locator(".pipeline-node--task", has_text="count_left_out").dispatch_event("click")
        expect(details).to_contain_text("impacts/left_out.py")
        expect(page.locator(".pipeline-metadata-code")).to_contain_text("def count_left_out")
        status = page.request.get(f"http://127.0.0.1:{port}/api/run-status").json()
        assert status["pipeline"]["status"] == "success"
        assert len(status["nodes"]) == 2
