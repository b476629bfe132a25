"""Tables for the terminal. Cells are `Text`, so that rich reads no markup in users' names."""

import re

from rich import box
from rich.table import Table
from rich.text import Text

VERDICT_STYLES = {"supported": "green", "caution": "yellow", "unsupported": "red"}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROL_CHARACTERS.sub(" ", text), style=style)


def verdict_text(verdict: str) -> Text:
    return plain(verdict, f"bold {VERDICT_STYLES[verdict]}")


def new_table(*headers: str, title: str) -> Table:
    """Long cells fold onto more lines, and are never cut short."""
    table = Table(
        title=plain(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for header in headers:
        table.add_column(plain(header), overflow="fold")
    return table
