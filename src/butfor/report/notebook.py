"""The report's first page by itself, as a notebook's output."""

import re
from pathlib import Path
from typing import Any

from markupsafe import Markup

from butfor.report.opening import Opening
from butfor.report.pages import filled
from butfor.report.provenance import Provenance


def as_html(opening: Opening, findings: Any, provenance: Provenance) -> str:
    """Its style is nested in one element, or it would restyle the notebook."""
    whole = (Path(__file__).with_name("templates") / "style.css").read_text(encoding="utf-8")
    style = Markup(re.sub(r"^(:root|html|body) ", "& ", whole, flags=re.MULTILINE))
    page = filled(__package__, "notebook.html", opening, findings, provenance, {"style": style})
    return re.sub(r'<a href="#[^"]+">(.*?)</a>', r"\1", page)  # they lead to the other pages
