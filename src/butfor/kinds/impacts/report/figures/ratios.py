"""Risk ratios with their intervals."""

import numpy as np
from matplotlib.figure import Figure

from butfor.frames import where
from butfor.kinds.impacts.estimate import NO_LEARNER, RATIO, SAMPLING
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import model_label
from butfor.report import marks
from butfor.report.drawing import NARROW, notice
from butfor.report.forest import forest, rows, symbol
from butfor.report.names import GREY, colour_of
from butfor.report.numbers import level


def headline(findings: Findings) -> Figure:
    """It may travel alone, so an unsupported world has no mark and no say in the scale."""
    is_shown = findings.headline["verdict"] != "unsupported"
    if not is_shown.any():
        return notice("Every world is unsupported, so there is no headline to draw.")
    shown = findings.headline.where(is_shown, axis=0)
    labels = list(map(marks.two_lines, findings.sides(flagged=False).values()))
    remarks = np.where(is_shown, "", "unsupported")
    keys = {
        f"Headline, {level(findings.settings.confidence)} interval": symbol("answer"),
        "Sampling and learners alone": symbol("thick"),
    }
    figure = forest(
        {"": ""},
        [
            rows(shown, SAMPLING, labels, "thick", panel=""),
            rows(shown, RATIO, labels, "answer", panel="", remark=remarks),
        ],
        keys=keys,
        frame=lambda axes, ratios: marks.ratio_axis(axes, np.append(ratios, 2), most=4),
        spacing=2,
        width=NARROW,
    )
    (axes,) = figure.axes
    axes.axvline(2, color=GREY, linewidth=0.8, linestyle="--")
    for mark, said in {1: "No change", 2: "Doubled"}.items():
        axes.text(mark, 1.01, said, transform=axes.get_xaxis_transform(), ha="center")
    return figure


def learners(findings: Findings) -> Figure:
    """Each learner by our estimator and by the paper's, over the headline's interval."""
    drawn = []
    for estimator, style, shift in [("targeted", "plain", -0.16), ("paper", "hollow", 0.16)]:
        own = where(findings.with_no_learner, estimator=estimator)
        colours = [GREY if name == NO_LEARNER else colour_of(name) for name in own["learner"]]
        labels = list(map(model_label, own["learner"]))
        drawn.append(rows(own, RATIO, labels, style, colour=colours, shift=shift))
    keys = {
        "Targeted estimator": symbol("plain"),
        "The paper's estimator": symbol("hollow"),
        "The headline's sampling interval": symbol("band"),
    }
    bands = findings.headline[SAMPLING[1:]]
    return forest(findings.sides(), drawn, keys=keys, bands=bands, spacing=1.6)


def leave_out(findings: Findings) -> Figure:
    whole, parts = findings.headline, findings.sensitivity
    remarks = np.where(parts["risk_ratio"].isna(), "cannot be fitted", "")
    drawn = [
        rows(whole.reset_index(), SAMPLING, "All rows"),
        rows(parts, RATIO, "Without " + parts["left_out"], remark=remarks),
    ]
    return forest(findings.sides(), drawn, bands=whole[SAMPLING[1:]])


def levels(findings: Findings) -> Figure:
    """Each column's levels under its name, over the whole table's interval."""
    shown = where(findings.levels, question="by").query("verdict != 'unsupported'")
    if shown.empty:
        return notice("No level of a `by` column has a ratio to draw.")
    titles = {w: title for w, title in findings.sides().items() if w in set(shown["world"])}
    drawn = rows(
        shown, RATIO, shown["level"], heading="By " + shown["name"].map(findings.words.name)
    )
    joint = f"{level(findings.settings.confidence)} intervals, holding jointly"
    keys = {joint: symbol("plain"), "The whole table's": symbol("band")}
    bands = findings.headline[RATIO[1:]]
    return forest(titles, [drawn], keys=keys, bands=bands, spacing=0.9, width=NARROW)
