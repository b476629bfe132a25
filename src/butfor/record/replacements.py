"""Entries of the workspace's catalog that take the place of butfor's own datasets."""

from collections.abc import Container

from kedro.io import DataCatalog, MemoryDataset
from kedro.pipeline import Pipeline

from butfor.errors import ButforError
from butfor.graph.stores import Memory
from butfor.record.lineage import Lineage


def note_replacements(
    lineage: Lineage, served: Container[str], catalog: DataCatalog, pipeline: Pipeline
) -> None:
    """A replaced source counts by what it really gives. Any other must be made by this run."""
    for name in lineage.kind.stores:
        catalog.get(name)  # one of ours then enters `served`
        if name in served:
            continue
        lineage.replaced.add(name)
        if name in lineage.kind.sources:
            lineage.given[name] = catalog.load(name)
            catalog[name] = MemoryDataset(lineage.given[name], copy_mode="assign")
        elif name in pipeline.inputs():
            raise ButforError(
                f"The catalog replaces `{name}`, so nothing shows what it was made from.\n"
                "Remove that entry, or run the pipeline that makes it too."
            )
        else:
            lineage.stores[name] = Memory()
