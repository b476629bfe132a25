"""A kind's pipeline in memory, with no workspace and no catalog."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kedro.pipeline import Node, Pipeline

from butfor.graph.kind import Kind
from butfor.graph.steps import PARAMS
from butfor.graph.stores import Finished, Parts, Stored
from butfor.report.provenance import Provenance
from butfor.study.run import RunSettings


class InMemory:
    """Holds every dataset in `values`, starting from those that are given."""

    def __init__(
        self, kind: Kind, settings: RunSettings, given: dict[str, Any], *, keep: bool = True
    ) -> None:
        """Unless it must `keep` them, it lets each go once its last reader has run."""
        self.kind, self._settings, self._keep = kind, settings, keep
        self.values = {PARAMS + key: value for key, value in settings.parameters().items()} | given

    def make(self, *datasets: str) -> None:
        """Run the nodes that these need, and no others."""
        self.run({self.kind.producers[n] for n in self.kind.upstream(datasets, known=self.values)})

    def report(self, provenance: Provenance) -> dict[str, Any]:
        """The report's datasets, from the findings. Each figure is drawn only once."""
        kind, cited = self.kind, self.kind.named("provenance")
        stores = kind.report.layers()["report"]
        self.make(*(name for name in stores if cited not in kind.producers[name].inputs))
        citing = InMemory(kind, self._settings, self.values | {cited: provenance})
        citing.run(node for node in kind.pipeline.nodes if cited in node.inputs)
        return {name: citing.values[name] for name in stores}

    def write_report(self, folder: Path, provenance: Provenance) -> None:
        for name, data in self.report(provenance).items():
            store = self.kind.stores[name]
            assert isinstance(store, Stored)
            store.save(folder / Path(store.path).relative_to(self.kind.report.folder), data)

    def run(self, nodes: Iterable[Node]) -> None:
        pipeline = Pipeline(nodes)
        last_readers = {name: node for node in pipeline.nodes for name in node.inputs}
        passing = set() if self._keep else pipeline.all_outputs()
        for node in pipeline.nodes:
            self._run_node(node)
            for name in passing.intersection(node.inputs):
                if last_readers[name] is node:
                    del self.values[name]

    def _run_node(self, node: Node) -> None:
        logger = logging.getLogger(Node.__module__)
        was_off, logger.disabled = logger.disabled, True  # it logs each step, and each error
        try:
            made = node.run({name: self.load(name) for name in node.inputs})
        finally:
            logger.disabled = was_off
        for name, data in made.items():
            for part in data if isinstance(data, Iterator) else [data]:
                self.save(name, part)

    def load(self, name: str) -> Any:
        return set() if isinstance(self.kind.stores.get(name), Finished) else self.values[name]

    def save(self, name: str, data: Any) -> None:
        if isinstance(self.kind.stores[name], Parts):
            data = self.values.get(name, {}) | {part: table.copy for part, table in data.items()}
        self.values[name] = data
