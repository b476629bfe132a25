"""Do a study's stored results follow from its inputs? Each node is run again, and compared."""

from typing import Any

from butfor.graph.running import InMemory
from butfor.graph.steps import FIT
from butfor.graph.stores import Models, Origin, Parts, Source, Stored
from butfor.record.comparing import mismatches
from butfor.record.history import provenance_of
from butfor.record.stored import StoredRun

MOST_SHOWN = 5


def find_faults(stored: StoredRun, *, refit: bool) -> list[str]:
    """Each fault names its file. Later checks rest on earlier ones, so they wait for those."""
    kind = stored.lineage.kind
    if faults := stored.input_faults() or stored.output_faults(list(kind.producers)):
        return faults
    rerun = _Rerun(stored)
    rerun.run(
        n
        for n in kind.pipeline.nodes
        if (refit or FIT not in n.tags) and kind.named("report") not in n.outputs
    )
    return rerun.faults[:MOST_SHOWN]


class _Rerun(InMemory):
    """A node gets its inputs as they are stored, so that differences cannot add up."""

    def __init__(self, stored: StoredRun) -> None:
        self._stored, self._lineage = stored, stored.lineage
        here = self._lineage.run.settings.model_copy(update={"scheduler": None})
        super().__init__(self._lineage.kind, here, {})
        self.faults: list[str] = []

    def load(self, name: str) -> Any:
        store = self.kind.stores.get(name)
        if isinstance(store, Origin):
            return provenance_of(self._lineage)
        return (
            self._lineage.load(name) if isinstance(store, Source | Stored) else super().load(name)
        )

    def save(self, name: str, data: Any) -> None:
        store = self.kind.stores[name]
        if not isinstance(store, Stored):
            super().save(name, data)
        elif not isinstance(store, Models):
            given = self._lineage.load(name)
            if isinstance(store, Parts):
                given = {part: given[part]() for part in data}
            file = self._stored.shown(self._lineage.place(name))
            self.faults += [
                f"{file} has {path.lstrip('.')} = {a}, where butfor finds {b}."
                for path, a, b in mismatches(given, data)
                if not path.startswith((".provenance", ".history"))
            ]
