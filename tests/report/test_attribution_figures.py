import re
from dataclasses import replace
from math import inf, nan
from pkgutil import resolve_name

import pandas as pd
import pytest

from butfor.kinds.impacts import report
from butfor.report.drawing import png
from butfor.report.pages import Drawn
from report_cases import bare, drawn, usual, with_ratio, with_replicates

FIGURES = {name: resolve_name(path) for name, path in report.FIGURES.items()}

# Matplotlib only warns of a layout that collapsed, or of a value that a log scale cannot hold.
# MLflow warns of its own type hints on import, which may happen here.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*Any type hint")


@pytest.mark.parametrize(
    ("findings", "absent"),
    [
        (lambda: with_replicates(usual(), 25), set()),
        (
            bare,
            {"headline", "coverage", "components", "temperatures", "temperature_calibration"}
            | {"event_fractions", "event_differences", "one_event"}
            | {name for name in FIGURES if "error" in name or name == "out_of_sample"},
        ),
    ],
)
def test_every_name_gets_an_image(findings, absent):
    figures = drawn(findings)
    assert list(figures) == list(FIGURES)
    assert all(image.startswith(b"\x89PNG") for image in figures.values())
    assert all(re.fullmatch("[a-z_]+", name) for name in figures)
    read = {name: Drawn.of(image) for name, image in figures.items()}
    assert {name for name in read if read[name].notice} == absent | {"levels", "map"}
    assert all(each.notice or "Across: " in each.description for each in read.values())


def test_the_opening_figure_does_not_depend_on_an_unsupported_ratio():
    def images(verdict):
        return {
            png(FIGURES["headline"], with_ratio(usual(), "furnace", *ratio, verdict=verdict))
            for ratio in [(1.5, 1.2, 1.9), (40, 20, 80)]
        }

    assert (len(images("unsupported")), len(images("caution"))) == (1, 2)


@pytest.mark.parametrize(
    ("events", "labels"), [([0.01, 654_321.5], ["0.010", "80", "654,000"]), ([1, 3], ["1", "3"])]
)
def test_the_maps_colour_bar_is_labelled_at_both_ends(events, labels):
    cells = pd.DataFrame({"latitude": [50, 51], "longitude": [-115, -114], "events": events})
    cells = cells.assign(size=1, risk_ratio=1.2).merge(
        pd.Series(list(usual().sides()), name="world"), how="cross"
    )
    figure = FIGURES["map"](replace(usual(), cells=cells))
    [bar] = [axes for axes in figure.axes if axes.get_xlabel().endswith("in a cell")]
    assert [label.get_text() for label in bar.get_xticklabels()] == labels


def test_the_learners_figure_puts_each_estimate_in_its_row():
    figure = FIGURES["learners"](usual())
    past = figure.axes[0]
    rows = [label.get_text() for label in past.get_yticklabels()]
    points = [line.get_xydata()[0] for line in past.lines if line.get_marker() == "o"]
    estimates = usual().attribution.estimates.query("scenario == 'past' and learner == 'logistic'")
    wanted = estimates.set_index("estimator").loc[["targeted", "paper"], "risk_ratio"]
    assert [x for x, y in points if rows[round(y)] == "Logistic regression"] == list(wanted)


@pytest.mark.parametrize(("ratio", "arrows"), [((inf, 0, inf), {"<", ">"}), ((nan,) * 3, set())])
def test_an_interval_without_bounds_ends_in_arrows(ratio, arrows):
    findings = with_ratio(usual(), "past", *ratio)
    for name in ("headline", "learners", "leave_out"):
        markers = {line.get_marker() for line in FIGURES[name](findings).axes[0].lines}
        assert markers & {"<", ">"} == arrows


def test_a_simulation_figure_says_when_replicates_are_too_few():
    assert "too few" in FIGURES["errors"](usual()).get_supxlabel()
    assert "too few" not in FIGURES["errors"](with_replicates(usual(), 20)).get_supxlabel()
