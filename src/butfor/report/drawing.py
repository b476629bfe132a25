"""One look for every figure. Nothing here uses pyplot, so a notebook's own figures are safe."""

import io
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from butfor.report.names import GREY, INK, colour_of, label_of

WIDTH = 7.5  # inches: the width of the page's text

STYLE = {
    "text.parse_math": False,  # a $ in a user's name stays a $; so set formatters on log axes
    "text.color": INK,
    "text.hinting": "no_hinting",
    "font.size": 8.5,
    "figure.dpi": 160,
    "figure.labelsize": 8.5,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # saves measuring each panel to place its title
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8ebee",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.4,
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}


def png(draw: Callable[..., Figure], *arguments: Any) -> bytes:
    """Call `draw` in our style, whatever the user's own, and save the figure that it returns."""
    with matplotlib.style.context(["default", STYLE]):
        canvas: Any = FigureCanvasAgg(draw(*arguments))
        canvas.draw()  # `savefig` would draw twice
    # A palette makes the file a third of the size. It turns shades paler than #f0f0f0 white.
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 248] = 255  # averaging left the background off-white
    image.putpalette(palette.ravel().tolist())
    buffer = io.BytesIO()
    image.save(buffer, format="png")
    return buffer.getvalue()


def new_figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")


def panels(
    titles: Iterable[str], *, height: float, columns: int = 3, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A titled panel for each title, in rows of this height. `shared` goes to `subplots`."""
    titles = list(titles)
    rows = math.ceil(len(titles) / columns)
    columns = math.ceil(len(titles) / rows)
    figure = new_figure(rows * height + 0.5)
    grid = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for axes, title in zip(grid, titles, strict=False):
        title_panel(axes, title, columns=columns)
    for place in range(len(titles), len(grid)):
        grid[place].remove()
        grid[place - columns].tick_params(labelbottom=True)
    return figure, grid[: len(titles)]


def title_panel(axes: Axes, title: str, *, columns: int) -> None:
    """A title that stays within its panel's share of the width."""
    axes.set_title(wrapped(title, 78 // columns), fontsize=9 if columns == 1 else 7.8)


def notice(reason: str) -> Figure:
    """What stands in for a figure that does not apply."""
    figure = Figure(figsize=(WIDTH, 0.9))
    figure.text(0.5, 0.5, wrapped(reason, 100), ha="center", va="center", color=GREY)
    return figure


def legend(figure: Figure, keys: Mapping[str, Artist], *, columns: int = 7) -> None:
    """One legend above all panels."""
    labels = [wrapped(label, 40) for label in keys]
    if len(labels) > columns or sum(len(label) + 7 for label in labels) > 125:
        columns = max(1, min(columns, 125 // (max(map(len, labels)) + 7)))
    figure.legend(list(keys.values()), labels, loc="outside upper center", ncols=columns)


def key(colour: str, **style: Any) -> Line2D:
    """A legend's symbol: a dot, unless `style` says otherwise."""
    return Line2D([], [], color=colour, **{"marker": "o", "linestyle": "", **style})


def learner_keys(learners: Iterable[str]) -> dict[str, Artist]:
    return {label_of(learner): key(colour_of(learner)) for learner in learners}


def wrapped(text: str, width: int) -> str:
    """At most three lines for each given, so that no name can squeeze a figure's panels out."""
    options: dict[str, Any] = {"max_lines": 3, "placeholder": "\N{HORIZONTAL ELLIPSIS}"}
    return "\n".join(textwrap.fill(line, width, **options) for line in text.split("\n"))
