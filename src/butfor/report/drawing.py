"""One look for every figure. Nothing here uses pyplot, so a notebook's own figures are safe."""

import io
import json
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from butfor.report.names import GREY, INK, VERMILION, colour_of, label_of

WIDTH = 7.5  # inches: the width of the page's text
NARROW = 4.0  # inches: what a phone shows whole, as it must the figures of the evidence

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


def _mark_undrawable(figure: Figure) -> dict[str, str]:
    """Put a mark in place of each name that the font lacks, and return the key for the page."""
    marks: dict[str, str] = {}

    def marked(text: str) -> str:
        if text.isascii() or not (lacking := [n for n, c in enumerate(text) if not _is_drawn(c)]):
            return text
        name = text[lacking[0] : lacking[-1] + 1]
        return text.replace(name, marks.setdefault(name, f"[{len(marks) + 1}]"))

    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        names = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
        if names != (drawn := list(map(marked, names))):
            axis.set_ticks(axis.get_majorticklocs(), drawn)
    for text in figure.findobj(Text):
        text.set_text(marked(text.get_text()))
    return {mark: name for name, mark in marks.items()}


@cache
def _is_drawn(character: str) -> bool:
    """Only matplotlib's own font is used, so that every machine draws the same picture."""
    fonts = (get_font(findfont(f"DejaVu Sans:{weight}")) for weight in ("normal", "bold"))
    return character == "\n" or all(font.get_char_index(ord(character)) for font in fonts)


def png(draw: Callable[..., Figure], *arguments: Any, stamp: str = "") -> bytes:
    """Call `draw` in our style, whatever the user's own, and save the figure that it returns.

    The file's comment holds what `pages.Drawn` needs: its words, its key, or why it is empty.
    """
    with matplotlib.style.context(["default", STYLE]):
        figure = draw(*arguments)
        figure.text(0.005, 0.005, stamp, va="bottom", color=VERMILION, weight="bold", size=7)
        about: dict[str, Any] = {"description": _described(figure), "notice": figure.get_label()}
        about["key"] = _mark_undrawable(figure)
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()  # `savefig` would draw twice
    # A palette makes the file a third of the size. It turns shades paler than #f0f0f0 white.
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 248] = 255  # averaging left the background off-white
    image.putpalette(palette.ravel().tolist())
    buffer, comment = io.BytesIO(), PngInfo()
    comment.add_text("Comment", json.dumps(about))
    image.save(buffer, format="png", pnginfo=comment, compress_level=3)
    return buffer.getvalue()


def _described(figure: Figure) -> str:
    """For a reader who cannot see it."""
    parts = {
        "Panels": [axes.get_title("left") for axes in figure.axes],
        "Across": [figure.get_supxlabel(), *(axes.get_xlabel() for axes in figure.axes)],
        "Up": [figure.get_supylabel(), *(axes.get_ylabel() for axes in figure.axes)],
        "Marks": [text.get_text() for each in figure.legends for text in each.get_texts()],
    }
    said = {part: "; ".join(dict.fromkeys(filter(None, texts))) for part, texts in parts.items()}
    return " ".join(" ".join(f"{part}: {text}." for part, text in said.items() if text).split())


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def panels(
    titles: Iterable[str], *, height: float, columns: int = 3, width: float = WIDTH, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A titled panel for each title, in rows of this height. `shared` goes to `subplots`."""
    titles = list(titles)
    rows = math.ceil(len(titles) / columns)
    columns = math.ceil(len(titles) / rows)
    figure = new_figure(rows * height + 0.5, width)
    grid = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for axes, title in zip(grid, titles, strict=False):
        title_panel(axes, title, columns=columns * WIDTH / width)
    for place in range(len(titles), len(grid)):
        grid[place].remove()
        grid[place - columns].tick_params(labelbottom=True)
    return figure, grid[: len(titles)]


def title_panel(axes: Axes, title: str, *, columns: float) -> None:
    """A title that stays within its panel's share of the width."""
    axes.set_title(wrapped(title, int(78 / columns)), fontsize=9 if columns == 1 else 7.8)


def notice(reason: str) -> Figure:
    """What stands in for a figure that does not apply."""
    figure = Figure(figsize=(WIDTH, 0.9))
    figure.set_label(reason)
    figure.text(0.5, 0.5, wrapped(reason, 100), ha="center", va="center", color=GREY)
    return figure


def legend(figure: Figure, keys: Mapping[str, Artist], *, columns: int = 7) -> None:
    """One legend above all panels."""
    labels = [wrapped(label, 40) for label in keys]
    room = int(125 * figure.get_figwidth() / WIDTH)  # characters
    if len(labels) > columns or sum(len(label) + 7 for label in labels) > room:
        columns = max(1, min(columns, room // (max(map(len, labels)) + 7)))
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
