import io
import re
import sys
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

from butfor.errors import ButforError
from butfor.kinds import kind_named
from butfor.kinds.impacts.report.opening import opening_of
from butfor.report.drawing import png
from butfor.report.pages import _environment
from butfor.report.pdf import printed
from report_cases import HISTORY, PROVENANCE, page_of, usual, with_ratio, worded


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def test_the_pdf_is_an_exhibit(copied):
    assert copied.butfor("pdf", "--env", "fires").exit_code == 0
    folder, provenance = copied.root / "data/fires/report", copied.results()["provenance"]
    pages = pages_of((folder / "report.pdf").read_bytes())
    for number, page in enumerate(pages, start=1):
        marks = ["Generated fires", provenance["run"], provenance["time"][:10]]
        assert all(mark in page for mark in [*marks, f"Page {number} of {len(pages)}"])
    assert "how to verify this report" in pages[0]
    assert provenance["code"]["butfor"] in "".join(pages[-2:]).replace(" ", "")
    (listed,) = re.findall(r"The checks behind the verdicts?[ .]*(\d+)", pages[1])
    assert "The checks behind the verdict" in pages[int(listed) - 1]
    assert len(pages) <= 10

    annex = pages_of((folder / "annex.pdf").read_bytes())
    assert all("Annex: Generated fires" in page for page in annex)

    # Nor can it be had from an edited page, or outlive its run.
    page = folder / "report.html"
    page.write_text(page.read_text("utf-8").replace("</h1>", "!</h1>"), "utf-8")
    assert "report.html was changed" in copied.butfor("pdf", "--env", "fires").output
    copied.run("report")
    assert not (folder / "report.pdf").exists()


def test_a_crowded_first_page_is_still_one_page(monkeypatch):
    findings = worded(with_ratio(usual(), "past", 1.25, 0.9, 1.43, verdict="caution"))
    checks = findings.verdicts.checks.assign(status="caution")
    opening = opening_of(replace(findings, verdicts=replace(findings.verdicts, checks=checks)))
    crowded = replace(opening, findings=opening.findings * 10)
    monkeypatch.setitem(vars(kind_named("impacts").report), "opening", lambda _: crowded)
    page = page_of(findings, replace(PROVENANCE, history=replace(HISTORY, gaps=("One is gone.",))))
    (first,) = pages_of(printed(page.partition("<nav")[0]))
    assert "The evidence has 16 more" in first


def test_a_table_that_runs_over_a_page_repeats_its_heading_and_its_warning():
    frame = pd.DataFrame({"World": "Furnace (unsupported)", "Learner": range(120), "RR": "7.77"})
    macros = _environment("butfor.report").get_template("macros.html")
    table = macros.make_module({"most_rows": 150}).table(frame, "Ratios", grouped=True)
    pages = pages_of(printed(str(table)))
    assert len(pages) > 1
    assert all("Ratios Furnace (unsupported) Learner RR" in page for page in pages)


def test_nothing_outside_the_page_is_read(tmp_path):
    (image := tmp_path / "private.png").write_bytes(png(Figure, (1, 1)))
    (text := tmp_path / "private.txt").write_text("private")
    links = f'<link rel="attachment" href="{text.as_uri()}"><img src="{image.as_uri()}">'
    pdf = PdfReader(io.BytesIO(printed(links)))
    assert not pdf.pages[0].images
    assert not pdf.attachments


def test_a_character_that_no_font_has_is_refused():
    with pytest.raises(ButforError, match="No font on this machine has"):
        printed("<p>\U00050000</p>")


def test_without_weasyprint_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "weasyprint", None)
    with pytest.raises(ButforError, match=r"butfor\[pdf\]"):
        printed("")
