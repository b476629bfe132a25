"""The figure of skill against lead."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from butfor.report.drawing import NARROW, key, legend, panels
from butfor.report.names import BLUE, GREEN, GREY, INK, ORANGE, PINK, VERMILION, colour_of
from butfor.skill.baselines import COMBINED, RULES, model_label

_LINES = {
    COMBINED: (INK, "-"),
    "forecast": (INK, "-"),
    "base_rate": (GREY, ":"),
    "season": (GREEN, ":"),
    "trend": (GREEN, "--"),
    "local_season": (PINK, ":"),
    "location": (PINK, "--"),
    "persistence": (ORANGE, "--"),
    "fire_history": (VERMILION, "--"),
    RULES: (BLUE, "-."),
}


def line_of(model: str) -> dict[str, Any]:
    colour, style = _LINES.get(model) or (colour_of(model), "-")
    return {"color": colour, "linestyle": style, "linewidth": 1.6 if colour == INK else 1.0}


def name_lines(figure: Figure, models: Any) -> None:
    keys = {model_label(name): key(GREY, marker="") for name in models}
    for line, name in zip(keys.values(), models, strict=True):
        line.set(**line_of(name))
    legend(figure, keys, columns=5)


def skill_by_lead(scores: pd.DataFrame, gains: pd.DataFrame, score: str) -> Figure:
    """By `lead`: each `model`'s `estimate`; and the gain over the best baseline, with limits."""
    titles = [score, "Gain over the hardest baseline"]
    figure, (above, below) = panels(titles, height=1.9, columns=1, width=NARROW, sharex=True)
    for model, rows in scores.sort_values("lead").groupby("model", sort=False):
        above.plot(rows["lead"], rows["estimate"], marker=".", **line_of(model))
    below.axhline(0, color=GREY, linewidth=0.8)
    below.vlines(gains["lead"], gains["lower"], gains["upper"], color=INK, linewidth=1)
    below.plot(gains["lead"], gains["estimate"], "o", color=INK)
    below.set_xticks(gains["lead"].sort_values()[:: 1 + len(gains) // 15])
    below.set_xlabel("Days ahead")
    name_lines(figure, scores["model"].unique())
    return figure
