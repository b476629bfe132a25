"""The pipelines that `kedro run --pipeline` accepts."""

from kedro.framework.project import find_pipelines
from kedro.pipeline import Pipeline

from butfor.workspace.study_run import ATTRIBUTION


def register_pipelines() -> dict[str, Pipeline]:
    """Each node is tagged with its pipeline's name, which is also the folder of its outputs."""
    found = find_pipelines(raise_errors=True)
    pipelines = {name: found[name].tag(name) for name in found if name != "__default__"}
    default = Pipeline([pipelines[name] for name in ATTRIBUTION if name in pipelines])
    return {"__default__": default} | pipelines
