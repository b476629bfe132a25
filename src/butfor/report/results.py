"""results.json: the envelope that every kind shares, in values that any JSON parser accepts."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from butfor.report.provenance import Provenance

FORMAT = 2


def enveloped(kind: str, own: Mapping[str, Any], provenance: Provenance) -> dict[str, Any]:
    """Only `provenance` and `history` can differ between two runs of one study on one table."""
    cited, history = asdict(replace(provenance, history=None)), provenance.history
    results = {
        **{"format": FORMAT, "kind": kind, "study": provenance.name, **own},
        "provenance": {key: cited[key] for key in cited if key not in ("name", "history")},
        "history": history
        and {
            "runs": history.runs,
            "variants": history.variants,
            "intact": history.is_intact,
            "gaps": history.gaps,
            "other_runs": history.other_runs,
            "worlds": {each.world: vars(each) for each in reversed(history.ranges)},
            "questions": list(map(vars, history.ranges)),
            "linked": {
                name: {"variants": each.variants, "questions": list(map(vars, each.ranges))}
                for name, each in history.linked.items()
            },
        },
    }
    return dict(strict(results))


def strict(value: Any) -> Any:
    """Null for a number that is undefined or unbounded. An object names its unbounded nulls."""
    if isinstance(value, Mapping):
        infinite = {k: v for k, v in value.items() if isinstance(v, float) and math.isinf(v)}
        sides = {key: "above" if inner > 0 else "below" for key, inner in infinite.items()}
        plain = {str(key): strict(inner) for key, inner in value.items()}
        return plain | {"unbounded": sides} if sides else plain
    if isinstance(value, list | tuple):
        return [strict(inner) for inner in value]
    if isinstance(value, np.generic):
        return strict(value.item())
    return None if isinstance(value, float) and not math.isfinite(value) else value
