"""The pipelines that `kedro run --pipeline` accepts. A study's own kind has the first say."""

from kedro.pipeline import Pipeline

from butfor.graph.kind import Kind
from butfor.kinds import every_kind


def register_pipelines(own: Kind | None = None) -> dict[str, Pipeline]:
    """Impacts and deaths give their pipelines the same names."""
    kinds = [*([own] if own else []), *every_kind()]
    named = {"__default__": kinds[0].pipeline}
    for kind in kinds:
        named |= {name: each for name, each in kind.pipelines.items() if name not in named}
    return named
