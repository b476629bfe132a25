"""The pipelines that `kedro run --pipeline` accepts."""

from importlib import import_module

from kedro.pipeline import Pipeline

ATTRIBUTION = ["ingest", "features", "train", "attribute", "simulate", "diagnose", "report"]


def register_pipelines() -> dict[str, Pipeline]:
    """Each node is tagged with its pipeline's name, which is also the folder of its outputs."""
    pipelines = {
        name: import_module(f"butfor.pipelines.{name}.pipeline").create_pipeline().tag(name)
        for name in ATTRIBUTION
    }
    return pipelines | {"__default__": Pipeline([pipelines[name] for name in ATTRIBUTION])}
