"""The pipelines that `kedro run --pipeline` accepts. A study resets the default to its kind's."""

from kedro.pipeline import Pipeline

from butfor.kinds import every_kind


def register_pipelines() -> dict[str, Pipeline]:
    kinds = list(every_kind())
    named = {name: pipeline for kind in kinds for name, pipeline in kind.pipelines.items()}
    return {"__default__": kinds[0].pipeline} | named
