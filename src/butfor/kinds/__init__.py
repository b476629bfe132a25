"""The kinds of study. Each is a package whose `kind.py` declares a `KIND`."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from butfor.errors import ButforError
from butfor.memory import uncollected

if TYPE_CHECKING:
    from butfor.graph.kind import Kind

DEFAULT = "impacts"
KINDS = {
    "impacts": "butfor.kinds.impacts.kind",
    "deaths": "butfor.kinds.deaths.kind",
    "extremes": "butfor.kinds.extremes.kind",
    "forecast": "butfor.kinds.forecast.kind",
    "precursors": "butfor.kinds.precursors.kind",
}


def kind_named(name: str) -> "Kind":
    """Imported on demand, so that a study does not wait for the libraries of other kinds."""
    from butfor.messages import nearest, shown

    if name not in KINDS:
        raise ButforError(f"There is no kind of study {shown(name)}. {nearest(name, KINDS)}")
    with uncollected():
        kind: Kind = import_module(KINDS[name]).KIND
    return kind


def every_kind(first: "Kind | None" = None) -> Iterator["Kind"]:
    """Each is imported only when it is reached."""
    yield from [first] if first else []
    yield from (kind for kind in map(kind_named, KINDS) if kind is not first)
