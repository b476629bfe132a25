"""The findings in a few lines of a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from butfor.kinds.extremes.report.wording import RATIO
from butfor.report.console import plain, verdict_text


def summary(results: Mapping[str, Any]) -> RenderableType:
    """From results.json."""
    lines: list[RenderableType] = [plain(results["title"], "bold")]
    for world in results["worlds"].values():
        ratio = f"{RATIO}, by observations: {world['risk_ratio']['text']}."
        details = [world["question"], world["statement"], *[ratio] * bool(world["answer"])]
        lines.append(Text.assemble(plain(f"\n{world['title']}: "), verdict_text(world["verdict"])))
        lines += [Padding.indent(plain(line), 2) for line in [*details, *world["reasons"]]]
    return Group(*lines)
