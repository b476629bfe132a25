"""Which kind a study is of, and whether a kind can answer it as it is written."""

from collections.abc import Iterable, Mapping
from typing import Any

from butfor.errors import ButforError
from butfor.graph.kind import Kind
from butfor.kinds import DEFAULT, every_kind, kind_named
from butfor.messages import shown
from butfor.schema import parse
from butfor.study.run import RunSettings


def parse_settings(written: Any, kind: str | None = None) -> tuple[Kind, RunSettings]:
    """A study that names no `kind` is of `impacts`, or of `precursors` if it has a `panel`."""
    if isinstance(written, Mapping) and isinstance(study := written.get("study"), Mapping):
        kind = kind or study.get("kind") or ("precursors" if "panel" in study else DEFAULT)
        if kind == "impacts" and _is_of_deaths(study):
            kind = "deaths"
        written = {**written, "study": {key: study[key] for key in study if key != "kind"}}
    found = kind_named(str(kind or DEFAULT))
    return found, parse(found.settings, written)


def _is_of_deaths(study: Mapping[str, Any]) -> bool:
    """An outcome of heat or cold, or any count with lags but that of fires, which follow rain."""
    outcome, hazard = study.get("outcome"), str(study.get("hazard")).strip().casefold()
    if not (isinstance(outcome, Mapping) and study.get("weather")) or hazard == "wildfire":
        return False
    is_series = any(study.get(key) for key in ("lags", "episodes", "fit", "curves"))
    return hazard in ("heat", "cold") or (outcome.get("kind") == "count" and is_series)


def check_answerable(
    kinds: list[Kind], settings: RunSettings, *, written: Iterable[str], passed: Iterable[str] = ()
) -> None:
    """Also refuses a setting that would be ignored. One in the file may be for another kind."""
    for kind in kinds:
        kind.check(settings)
    used = {key for kind in kinds for key in kind.keys}
    unused = [key for key in passed if key not in used]
    unused += [key for key in written if key not in used and not is_used(key, settings)]
    if unused:
        raise ButforError(
            f"The kind `{kinds[0].name}` does not use the setting {shown(unused[0])}. Remove it."
        )


def is_used(key: str, settings: RunSettings) -> bool:
    """By any kind that can answer the study."""
    return any(key in kind.keys and _serves(kind, settings) for kind in every_kind())


def _serves(kind: Kind, settings: RunSettings) -> bool:
    try:
        if fits := isinstance(settings, kind.settings):
            kind.check(settings)
    except ButforError:
        return False
    return fits
