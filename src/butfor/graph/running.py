"""A kind's pipeline on Kedro's runner, with no workspace and no catalog file."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DataCatalog, DatasetError
from kedro.pipeline import Node, Pipeline

from butfor.graph.kind import Kind
from butfor.graph.steps import PARAMS
from butfor.graph.stores import Finished, Parts, Stored
from butfor.report.provenance import Provenance
from butfor.study.run import RunSettings

# On import, Kedro would replace the caller's logging by that of the working folder.
_ours = str(Path(__file__).with_name("no_logging.yml"))
_theirs, os.environ["KEDRO_LOGGING_CONFIG"] = os.environ.get("KEDRO_LOGGING_CONFIG", ""), _ours
from kedro.runner import SequentialRunner  # noqa: E402

os.environ["KEDRO_LOGGING_CONFIG"] = _theirs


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
        pipeline, logger = Pipeline(nodes), logging.getLogger("kedro")
        datasets: dict[str, AbstractDataset[Any, Any]] = {
            name: _Calls(self, name) for name in pipeline.datasets()
        }
        level = logger.level
        logger.setLevel(logging.CRITICAL)  # it logs each step, and each error that it raises
        try:
            SequentialRunner().run(pipeline, DataCatalog(datasets))
        except DatasetError as error:
            raise cause_of(error) from None
        finally:
            logger.setLevel(level)

    def load(self, name: str) -> Any:
        return set() if isinstance(self.kind.stores.get(name), Finished) else self.values[name]

    def save(self, name: str, data: Any) -> None:
        if isinstance(self.kind.stores[name], Parts):
            data = self.values.get(name, {}) | {part: table.copy for part, table in data.items()}
        self.values[name] = data

    def release(self, name: str) -> None:
        if not self._keep:
            self.values.pop(name, None)


def cause_of(error: BaseException) -> BaseException:
    """Kedro wraps whatever a dataset raises, and more than once."""
    return (
        cause_of(error.__cause__) if isinstance(error, DatasetError) and error.__cause__ else error
    )


class _Calls(AbstractDataset[Any, Any]):
    def __init__(self, run: InMemory, name: str) -> None:
        self._run, self._name = run, name

    def load(self) -> Any:
        return self._run.load(self._name)

    def save(self, data: Any) -> None:
        self._run.save(self._name, data)

    def _release(self) -> None:
        self._run.release(self._name)

    def _describe(self) -> dict[str, Any]:
        return {}
