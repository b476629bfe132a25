"""The report and its annex, for every kind. Every value is escaped, so users' text stays text.

A kind gives its `Opening`, and its sections in `templates/evidence.html` and `appendix.html`.
"""

import base64
import html
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup, escape

from butfor.report import names, numbers, words
from butfor.report.opening import Opening
from butfor.report.provenance import Provenance, hash_of
from butfor.report.terms import TERMS, terms_in
from butfor.study.checks import gravest_first

if TYPE_CHECKING:
    from jinja2 import Environment

MOST_INPUTS = 5
MOST_ROWS = 150  # of a table
NARROW_PIXELS = 800  # a figure up to this wide can be read whole on a phone

_BLOCK = re.compile(r"<(p|ul|dl|figure|article)\b.*?</\1>", re.DOTALL)
_SECTION = re.compile(r'<section id="(\w+)">\s*<h2>(.*?)</h2>', re.DOTALL)
_ADDRESS = re.compile(r"(https?://|doi:|arXiv:)(\S*[\w/])")
_RESOLVERS = {"doi:": "https://doi.org/", "arXiv:": "https://arxiv.org/abs/"}


class Pages(NamedTuple):
    report: str
    annex: str


@dataclass(frozen=True)
class Drawn:
    """A figure, with what `drawing.png` wrote into it."""

    address: str
    is_wide: bool
    description: str = ""
    key: Mapping[str, str] | None = None
    notice: str = ""
    """Why there is nothing to show, if so."""

    @classmethod
    def of(cls, png: bytes) -> "Drawn":
        from PIL import Image

        image = Image.open(io.BytesIO(png))
        address = "data:image/png;base64," + base64.b64encode(png).decode()
        return cls(address, image.width > NARROW_PIXELS, **json.loads(image.info["Comment"]))


def render(
    package: str,
    opening: Opening,
    findings: Any,
    provenance: Provenance,
    figures: Mapping[str, bytes],
    /,
    **context: Any,
) -> Pages:
    """`context` is for the package's own templates."""
    context |= {"figures": {name: Drawn.of(png) for name, png in figures.items()}}
    report, annex = (
        filled(package, name, opening, findings, provenance, context)
        for name in ("page.html", "annex.html")
    )
    return Pages(_leading_to("annex.html", report), _leading_to("report.html", annex))


def filled(
    package: str,
    template: str,
    opening: Opening,
    findings: Any,
    provenance: Provenance,
    context: Mapping[str, Any],
) -> str:
    settings = findings.settings
    shared = {
        "title": settings.study.title,
        "opening": opening,
        "findings": findings,
        "settings": settings,
        "study": settings.study,
        "level": numbers.level(settings.confidence),
        "provenance": _shortened(provenance),
        "most_rows": MOST_ROWS,
    }
    page = _environment(package).get_template(template).render(shared | dict(context))
    # WeasyPrint breaks a line after its first word if only a last space does not fit.
    return re.sub(r"\s+(?=</(?:p|figcaption|td)>)", "", page)


def _environment(package: str) -> "Environment":
    # Imported here, since every command loads this module and few make a page.
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("butfor.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": numbers.number,
        "count": numbers.count,
        "counted": numbers.counted,
        "percent": numbers.percent,
        "ratio": numbers.ratio,
        "roughly": numbers.roughly,
        "label": names.label_of,
        "joined": words.joined,
        "gravest_first": gravest_first,
        "css_text": _css_text,
        "linked": _linked,
        "sections": lambda part: {id_: Markup(title) for id_, title in _SECTION.findall(part)},
        "defined": _Definitions(),
    }
    return environment


def _leading_to(other: str, page: str) -> str:
    """A link to a part that this page lacks leads to the other page."""
    own = set(re.findall(r' id="([^"]*)"', page))
    return re.sub(r'(?<=href=")#([^"]*)', lambda to: ("" if to[1] in own else other) + to[0], page)


def _linked(citation: str) -> Markup:
    """Its web addresses, DOIs and arXiv numbers as links."""
    link = '<a href="{}{}">{}</a>'
    text = str(escape(citation))
    return Markup(_ADDRESS.sub(lambda a: link.format(_RESOLVERS.get(a[1], a[1]), a[2], a[0]), text))


class _Definitions:
    """Puts a term's definition under the first paragraph, table or figure that uses it."""

    def __init__(self) -> None:
        self._known = {"interval"}  # the first page explains it in words of its own

    def __call__(self, part: Markup) -> Markup:
        return Markup(_BLOCK.sub(lambda block: block[0] + self._new_in(block[0]), part))

    def _new_in(self, block: str) -> str:
        text = html.unescape(
            re.sub(r'<code>.*?</code>|<img alt="([^"]*)"[^>]*>|<[^>]+>', r" \1 ", block)
        )
        terms = terms_in(text, self._known)
        self._known.update(terms)
        line = Markup("<li><dfn>{}</dfn>: {}</li>")
        lines = "".join(line.format(words.capital(term), TERMS[term]) for term in terms)
        return lines and f'\n<ul class="terms">{lines}</ul>'


def _css_text(text: str) -> Markup:
    """A CSS string that no character can end."""
    return Markup('"{}"'.format(re.sub(r"[^\w ,.]", lambda each: f"\\{ord(each[0]):x} ", text)))


def _shortened(provenance: Provenance) -> Provenance:
    """Data can come in thousands of files."""
    inputs = provenance.inputs
    if len(inputs) <= MOST_INPUTS:
        return provenance
    label = f"{len(inputs):,} files, whose hashes results.json lists. Of that list:"
    return replace(provenance, inputs={label: hash_of(inputs)})
