"""The things that users look at. Screenshots are left in pytest's temporary folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from servers import free_port, serving

pytestmark = pytest.mark.product
expect.set_options(timeout=60_000)


@pytest.mark.parametrize(("name", "figures"), [("report.html", 2), ("annex.html", 10)])
def test_each_page_stands_alone_and_prints(alberta, page, tmp_path, name, figures):
    alone = shutil.copy(alberta.root / "data/alberta/report" / name, tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"file://{alone}")
    assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]
    expect(page.locator("h1")).to_contain_text("Large wildfires in Alberta")
    ratio = alberta.results("alberta")["worlds"]["preindustrial"]["risk_ratio"]["estimate"]
    if name == "report.html":
        expect(page.get_by_text(f"{ratio:.2f}").first).to_be_in_viewport()
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) >= figures
    assert min(widths) > 500
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    assert page.pdf(path=tmp_path / "report.pdf").startswith(b"%PDF")


def test_the_report_fits_a_phone(alberta, page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((alberta.root / "data/alberta/report/report.html").as_uri())
    right = "all => Math.max(...all.map(each => each.getBoundingClientRect().right))"
    assert page.locator("td, p, svg, .evidence img").evaluate_all(right) <= 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    # Text of 8 points, drawn at 160 dots an inch, must come to 9 pixels or more.
    scale = "all => Math.min(...all.map(each => each.width / each.naturalWidth))"
    assert page.locator("img").evaluate_all(scale) * 8 * 160 / 72 >= 9
    assert all(page.locator("img").evaluate_all("all => all.map(each => each.alt.length > 40)"))


def test_mlflow_opens_on_the_runs_and_compares_the_candidates(alberta, page, tmp_path):
    port = free_port()
    options = {"cwd": alberta.root, "env": os.environ | {"BROWSER": "true"}, "text": True}
    with serving(["butfor", "ui", "--port", port], port, stdout=subprocess.PIPE, **options) as ui:
        runs, comparison = (ui.stdout.readline().split(": ", 1)[1].strip() for _ in range(2))
        page.goto(runs)
        expect(page.get_by_role("link", name="all pipelines").first).to_be_visible()
        page.screenshot(path=tmp_path / "runs.png")

        page.goto(comparison)
        expect(page.get_by_text("Comparing 10 Runs").first).to_be_visible()
        page.get_by_role("tab", name="Scatter Plot").click()
        for axis, metric in enumerate(["auc", "risk_ratio.ssp585_2090.paper"]):
            page.get_by_role("tabpanel").get_by_role("combobox").nth(axis).click()
            page.get_by_role("option", name=metric, exact=True).click()
        expect(page.locator(".xtitle")).to_have_text("auc")
        expect(page.locator(".ytitle")).to_have_text(metric)
        ratios = page.locator(".js-plotly-plot").last.evaluate("p => p.data.flatMap(t => t.y)")
        assert len(ratios) == 10
        assert 1 < min(ratios) < max(ratios) / 1.2


def test_kedro_viz_shows_layers_named_nodes_and_previews(alberta, page, tmp_path):
    build = alberta.start("kedro", "viz", "build", "--include-previews")
    output = build.communicate()[0]
    assert build.returncode == 0, output
    said = re.sub(r"\.\.\.Creating your build/deploy Kedro-Viz \(\d+s\)", "", output).strip()
    assert said.startswith("✨ Success!"), output
    port = free_port()
    server = ["python", "-m", "http.server", port, "--bind", "127.0.0.1"]
    with serving(server, port, cwd=alberta.root / "build"):
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator(".pipeline-node", has_text="estimate_ratios")).to_be_attached()
        layers = ["inputs", "observations", "features", "models", "evidence", "findings", "report"]
        expect(page.locator(".pipeline-layer-name")).to_have_text(layers)
        page.screenshot(path=tmp_path / "lineage.png")

        page.locator(".pipeline-node--data[data-id]", has_text="attribution").dispatch_event(
            "click"
        )
        expect(
            page.locator(".pipeline-metadata").get_by_text("preindustrial").first
        ).to_be_visible()
        page.screenshot(path=tmp_path / "table.png")
        page.locator(".pipeline-node--data", has_text="study_table").dispatch_event("click")
        expect(page.locator(".pipeline-metadata")).to_contain_text("data/raw/alberta_wildfires.csv")

        page.goto(f"http://127.0.0.1:{port}/?expandAllPipelines=true")
        page.locator(".pipeline-node--data", has_text="figure_").first.dispatch_event("click")
        figure = page.locator(".pipeline-metadata img[src^='data:image/png']")
        expect(figure).to_be_visible()
        stretch = "i => i.clientWidth / i.clientHeight / (i.naturalWidth / i.naturalHeight)"
        assert figure.evaluate(stretch) == pytest.approx(1, abs=0.01)
        page.get_by_text("Expand preview").dispatch_event("click")
        expect(page.locator(".pipeline-metadata__plot-image--expanded")).to_be_in_viewport(ratio=1)


def test_the_manual_opens_from_the_disk_and_asks_for_nothing_else(page, tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path / "site"]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"file://{tmp_path}/site/index.html")
    assert page.locator("article img").evaluate("image => image.naturalWidth") > 500
    page.locator("article").get_by_role("link", name="Attribute your own events").click()
    expect(page.locator("h1")).to_contain_text("Attribute your own events")
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
