"""A kind of study: all that the commands, the record and the Python interface know of it."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.pipeline import Node, Pipeline

from butfor.graph.reporting import Report
from butfor.graph.steps import settings_read
from butfor.graph.stores import Linked, Source, Store
from butfor.report.provenance import Provenance
from butfor.report.results import enveloped
from butfor.study.run import MACHINE, RunSettings
from butfor.tables.reading import ReadOptions


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    settings: type[RunSettings]
    stages: Mapping[str, list[Node]]
    """Its pipelines, in running order. The report's nodes join the last."""
    datasets: Mapping[str, Mapping[str, Store]]
    """By layer in kedro-viz, then by name."""
    report: Report
    table: str
    """The source that holds the observations. The audit follows it."""
    fitted: str
    """The dataset whose making counts as an analysis tried."""
    check: Callable[[Any], None] = lambda settings: None
    """Refuses settings that are valid, but that this kind cannot answer."""
    loggers: Mapping[str, Callable[[Any, Any], None]] = field(default_factory=dict)
    """By dataset, what MLflow gets as it is saved. Each takes `Runs` and the data."""
    draft: Callable[[Path, str, ReadOptions], str] | None = None
    """A first study file, from a user's file, its path in the workspace, and how to read it."""

    @cached_property
    def pipelines(self) -> dict[str, Pipeline]:
        *_, last = self.stages
        stages = {**self.stages, last: [*self.stages[last], *self.report.nodes(self.results_of)]}
        return {name: Pipeline(nodes, tags=name) for name, nodes in stages.items()}

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.pipelines.values())

    @cached_property
    def producers(self) -> dict[str, Node]:
        """By dataset, in running order."""
        return {name: node for node in self.pipeline.nodes for name in node.outputs}

    @cached_property
    def stores(self) -> dict[str, Store]:
        return {name: store for _, stores in self._layers for name, store in stores.items()}

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {name: store for name, store in self.stores.items() if isinstance(store, Source)}

    @cached_property
    def links(self) -> dict[str, Linked]:
        return {name: store for name, store in self.stores.items() if isinstance(store, Linked)}

    def upstream(self, datasets: Iterable[str], *, known: Container[str] = ()) -> list[str]:
        """In running order, what must be made for these, themselves included."""
        wanted = set(datasets)
        for name, node in reversed(self.producers.items()):
            if name in wanted and name not in known:
                wanted.update(node.inputs)
        return [name for name in self.producers if name in wanted and name not in known]

    def stages_of(self, datasets: Iterable[str]) -> list[str]:
        tags = {tag for name in datasets for tag in self.producers[name].tags}
        return [stage for stage in self.stages if stage in tags]

    def layer_of(self, dataset: str) -> str:
        return next(layer for layer, stores in self._layers if dataset in stores)

    def named(self, part: str) -> str:
        """The dataset of its `findings`, `provenance`, `tables`, `results` or `report`."""
        return self.report.prefix + part

    @cached_property
    def keys(self) -> set[str]:
        """The settings that it uses."""
        read = {key for node in self.pipeline.nodes for key in settings_read(node)}
        return read | {"study", "effort", *MACHINE}

    def results_of(self, findings: Any, provenance: Provenance) -> dict[str, Any]:
        own = {"title": findings.settings.study.title} | self.report.results(findings)
        own["answers"] = [each.row() for each in findings.answers]
        return enveloped(self.name, own, provenance)

    @cached_property
    def _layers(self) -> list[tuple[str, Mapping[str, Store]]]:
        return [*self.datasets.items(), *self.report.layers().items()]
