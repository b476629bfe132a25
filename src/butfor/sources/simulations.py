"""Climate models' netCDF files as they are downloaded: whose each is, and how they join up."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from butfor.errors import ButforError
from butfor.messages import listed
from butfor.sources.netcdf import MEMBERS, Fields, opened

Result = TypeVar("Result")

_PAST = r"hist(orical|-1950)?|highresSST-present"
_FUTURE = r"(hist(orical)?[-+,] ?)?(ssp ?\d-?\d\.?\d|rcp ?\d\.?\d|highres(SST)?-future)"
_OTHER = r"hist-\w+|historical[A-Z]\w+|piControl|evaluation|amip|abrupt.*|1pct.*|ssp534-over"
_RUN = r"r\d+i\d+p\d+(f\d+)?"
# The parts of a file's name that do not name the model.
_NO_NAME = (
    rf"{_PAST}|{_FUTURE}|{_OTHER}|{_RUN}|\d{{4,}}(-\d{{4,}})?|g[nmr]\d?|[A-Z]{{3}}-\d\di?"
    r"|[AE]?(day|mon|yr|year)|daily|monthly|annual|[YM]S|tas(max|min)?|pr|gsat|gmst|global|mean"
)


@dataclass(frozen=True)
class Member:
    """One run of one experiment, or the years of it that one file holds."""

    path: Path
    model: str
    experiment: str
    run: str
    at: Mapping[str, int]
    """Its place along the file's dimensions of models, experiments and runs."""


def members_of(path: Path) -> list[Member]:
    """A dimension says best what a file holds. Tools leave the attributes of their first input."""
    words = path.stem.split("_")
    try:
        with opened([path], dated=False) as fields:
            field = max((each for _, each in fields), key=lambda each: int(each.ndim))
            along = {k: list(field[k].to_numpy().astype(str)) for k in MEMBERS if k in field.dims}
            stated, own = field.attrs["source"], "_".join(dict(fields)).split("_")
    except ButforError:  # it is reported when its model is read
        along, stated, own = {}, {}, []

    def attribute(*keys: str) -> str:
        return str(next((stated[key] for key in keys if key in stated), "")).strip()

    def word(pattern: str) -> str:
        return "+".join(each for each in words if re.fullmatch(pattern, each))

    names = attribute("driving_source_id", "driving_model_id"), attribute("source_id", "model_id")
    rest = [each for each in words if each not in own and not re.fullmatch(_NO_NAME, each)]
    whole = {
        "model": "_".join(dict.fromkeys(filter(None, names))) or "_".join(rest) or path.parent.name,
        "experiment": word(f"{_PAST}|{_FUTURE}|{_OTHER}")
        or attribute("driving_experiment_id", "experiment_id"),
        "run": word(_RUN)
        or attribute("driving_variant_label", "driving_model_ensemble_member", "variant_label"),
    }
    places = (
        dict(zip(along, at, strict=True)) for at in product(*map(range, map(len, along.values())))
    )
    return [Member(path, **whole | {k: along[k][n] for k, n in at.items()}, at=at) for at in places]


def by_model(paths: Iterable[Path]) -> dict[str, list[Member]]:
    models: dict[str, list[Member]] = {}
    for member in (member for path in paths for member in members_of(path)):
        models.setdefault(member.model, []).append(member)
    return models


def same_model(model: str, others: Iterable[str]) -> str | None:
    """The one that it is or that drove it. CORDEX and others put the institute before a name."""
    parts = [model.lower(), *model.lower().replace(".", "-").split("_")]

    def likeness(other: str) -> int:
        names = other.lower(), other.lower().replace(".", "-").split("_")[-1]
        alike = (n for n in names for part in parts if part == n or part.endswith(f"-{n}"))
        return max(map(len, alike), default=0)

    return max(filter(likeness, others), key=likeness, default=None)


def scenarios_of(members: Sequence[Member], wanted: str | None) -> list[str]:
    """Those that could follow the historical years, the warmest first. "" is none."""
    found = {_scenario(each.experiment) for each in members} - {""}
    if wanted and found:
        if _scenario(wanted) not in found:
            raise ButforError(f"It has no run of {wanted}, but of {listed(sorted(found))}.")
        return [_scenario(wanted)]
    return sorted(found, key=lambda name: (name[-2:], name), reverse=True) or [""]


def _scenario(experiment: str) -> str:
    found = re.fullmatch(_FUTURE, experiment, re.IGNORECASE)
    return re.sub(r"\W", "", found[3].lower()) if found else ""


def each_run(
    members: Sequence[Member], scenario: str, read: Callable[[Fields], Result]
) -> dict[str, Result]:
    """`read` of each run's fields, with its historical years joined to the scenario.

    A run that does not fit is passed over with a warning, unless none does.
    """
    usable = [
        each
        for each in members
        if _scenario(each.experiment) in ("", scenario)
        and not re.fullmatch(_OTHER, each.experiment.replace("hist-1950", ""))
    ]
    if not usable:
        raise ButforError(f"{members[0].path.name} is of {members[0].experiment}, not of the past.")
    found, problems = {}, []
    with opened(list(dict.fromkeys(each.path for each in usable))) as fields:
        for run in dict.fromkeys(each.run for each in usable):
            try:
                if joined := _joined([each for each in usable if each.run == run], fields):
                    found[run] = read(joined)
            except ButforError as error:
                problems.append(f"{run}: {error}" if run else str(error))
    if not found:
        raise ButforError([*problems, f"{usable[0].path.name} has no values."][0])
    for problem in problems:
        logging.getLogger(__name__).warning(f"A run of {usable[0].model} is left out. {problem}")
    return found


def _joined(members: Sequence[Member], fields: Fields) -> Fields:
    """Where a scenario repeats the last historical years, these count."""
    joined: Fields = []
    for name in dict(fields):
        parts = [
            (bool(_scenario(member.experiment)), part)
            for member in members
            for known, field in fields
            if known == name and field.attrs["path"] == member.path and "date" in field.dims
            if (part := _part(field, member)).sizes["date"]
        ]
        before, was_future = None, False
        for is_future, part in sorted(parts, key=lambda x: (x[0], x[1].indexes["date"].min())):
            if before is not None:
                dates, last = part.indexes["date"], before.indexes["date"].max()
                if dates.min().year > last.year + 1:
                    raise ButforError(
                        f"There is a gap from {last.year + 1} to {dates.min().year - 1}, between "
                        f"{before.attrs['file']} and {part.attrs['file']}."
                    )
                part = part.isel(date=dates > last) if is_future and not was_future else part
            if part.sizes["date"]:
                joined.append((name, part))
                before, was_future = part, is_future
    return joined


def _part(field: Any, member: Member) -> Any:
    """Experiments that share a time axis are blank outside their own years."""
    part = field.isel(member.at, missing_dims="ignore", drop=True)
    if "experiment" not in member.at:
        return part
    values = part.variable.compute().transpose("date", ...).to_numpy()
    known = np.flatnonzero(~np.isnan(values.reshape(len(values), -1)).all(axis=1))
    return part.isel(date=slice(known[0], known[-1] + 1) if len(known) else slice(0))
