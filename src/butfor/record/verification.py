"""Do a study's stored results follow from its inputs? Each node is run again, and compared."""

from collections.abc import Iterator
from itertools import islice
from random import SystemRandom
from typing import Any

from butfor import __version__
from butfor.graph.running import InMemory
from butfor.graph.steps import FIT
from butfor.graph.stores import Finished, Models, Origin, Parts, Source, Stored
from butfor.learning import storing
from butfor.learning.archives import unzipped
from butfor.nested import differences
from butfor.record.code import source_hash
from butfor.record.comparing import mismatches
from butfor.record.history import on_table, provenance_of
from butfor.record.ledger import PATH, Ledger
from butfor.record.stored import StoredRun
from butfor.report.numbers import counted
from butfor.report.provenance import versions

MOST_SHOWN = 5
SAMPLED = 3


def find_faults(stored: StoredRun, ledger: Ledger, *, refit: bool) -> list[str]:
    """Each fault names its file. Later checks rest on earlier ones, so they wait for those."""
    kind = stored.lineage.kind
    faults = _source_faults(stored) or stored.input_faults()
    faults = faults or stored.output_faults(list(kind.producers)) or _ledger_faults(stored, ledger)
    if not faults:
        rerun = _Rerun(stored, ledger, refit=refit)
        sampled = {kind.producers[n] for n, s in kind.stores.items() if isinstance(s, Parts)}
        try:
            rerun.run(n for n in kind.pipeline.nodes if refit or FIT not in n.tags or n in sampled)
        except _MismatchError as found:
            faults = list(found.args)
    return faults[:MOST_SHOWN]


def remarks(stored: StoredRun, ledger: Ledger) -> Iterator[str]:
    """What a reader should know, whether or not the results verify."""
    then = {name: version for name, version in stored.making.software.items() if name != "source"}
    if other := differences(then, versions()):
        listed = ", ".join(f"{name} {old} (here {new})" for name, (old, new) in other.items())
        yield f"The run used other software: {listed}."
    if stored.lineage.given:
        yield "The table was passed from Python, so the study names no file for it."
    entries = ledger.entries()
    if own := next((entry for entry in entries if entry.run == stored.making.run), None):
        known = {entry.run for entry in ledger.entries(own.run)}
        if later := [entry for entry in on_table(entries, own) if entry.run not in known]:
            yield f"The report does not count {counted(len(later), 'later run')} on its table."


def _source_faults(stored: StoredRun) -> list[str]:
    software = stored.making.software
    if software.get("source") == source_hash():
        return []
    return [
        f"They were made by butfor {software.get('butfor')} with other source than this butfor "
        f"{__version__}. Verify them with the butfor that made them, or run the study again."
    ]


def _ledger_faults(stored: StoredRun, ledger: Ledger) -> list[str]:
    making, run = stored.making, stored.lineage.run
    if broken := sorted(set(ledger.broken_lines()) - set(ledger.broken_lines(making.run))):
        return [f"{PATH} was altered at or just before line {broken[0]}."]
    own = next((entry for entry in ledger.entries() if entry.run == making.run), None)
    if not own or (own.settings, own.inputs) != (making.settings, making.inputs | making.code):
        return [f"{PATH} lacks the run that made data/{run.name}'s report."]
    return []


class _MismatchError(Exception):
    """Ends the run at the first dataset that differs."""


class _Rerun(InMemory):
    """A node gets its inputs as they are stored, so that differences cannot add up."""

    def __init__(self, stored: StoredRun, ledger: Ledger, *, refit: bool) -> None:
        self._stored, self._lineage, self._ledger, self._refit = (
            stored,
            stored.lineage,
            ledger,
            refit,
        )
        # The sender's scheduler is never contacted: it could answer with code.
        here = self._lineage.run.settings.model_copy(update={"scheduler": None})
        super().__init__(self._lineage.kind, here, {})

    def load(self, name: str) -> Any:
        store = self.kind.stores.get(name)
        if isinstance(store, Origin):
            return provenance_of(self._lineage, self._ledger)
        if isinstance(store, Finished) and not self._refit:
            parts = sorted(self._lineage.load(name))
            return set(SystemRandom().sample(parts, max(0, len(parts) - SAMPLED)))
        return (
            self._lineage.load(name) if isinstance(store, Source | Stored) else super().load(name)
        )

    def save(self, name: str, data: Any) -> None:
        store = self.kind.stores[name]
        if not isinstance(store, Stored):
            super().save(name, data)
            return
        place = self._lineage.place(name)
        given: Any
        if isinstance(store, Models):
            archives = (place.read_bytes(), storing.dumps([vars(model) for model in data]))
            given, data = (
                {n: b.decode("latin-1") for n, b in unzipped(a).items()} for a in archives
            )
        else:
            given = self._lineage.load(name)
        if isinstance(store, Parts):
            given = {part: given[part]() for part in data}
        file = self._stored.shown(place)
        faults = [
            f"{file} has{path.replace('.', ' ', 1)} {a}, where butfor finds {b}."
            for path, a, b in islice(mismatches(given, data), MOST_SHOWN)
        ]
        if faults:
            raise _MismatchError(*faults)
