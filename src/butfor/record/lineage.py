"""A study's stored datasets, and what each follows from. All of that is read off the graph."""

import os
from collections.abc import Mapping
from functools import cache, partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from butfor.errors import ButforError
from butfor.graph.files import sha256
from butfor.graph.kind import Kind
from butfor.graph.steps import settings_read
from butfor.graph.stores import CsvFolder, Finished, Linked, Models, Parts, Reader, Source, Stored
from butfor.kinds import every_kind
from butfor.nested import differences, flatten
from butfor.record.code import code_hashes, drawing_versions, software
from butfor.record.content import content_hash
from butfor.record.manifest import Making, Manifest, Vouched
from butfor.report.provenance import hash_of
from butfor.workspace.study_run import StudyRun


class Lineage:
    def __init__(
        self, run: StudyRun, kind: Kind, given: Mapping[str, Any] = {}, *, trusted: bool = True
    ) -> None:
        """`given` holds sources that come from no file of the study: from Python, or a catalog."""
        self.run, self.kind, self.given, self.trusted = run, kind, dict(given), trusted
        self.software = software()
        self.replaced = set[str]()
        """The datasets that the workspace's catalog took over."""
        self.run_id: str | None = None
        self.stores = dict(kind.stores)
        self.inputs_of = cache(self._inputs_of)
        self.linked = cache(lambda name: _links().linked_runs(self, kind.links[name]))
        self._code_of = cache(self._code_named_by)
        self._hashes: dict[Path, str] = {}

    def load(self, name: str) -> Any:
        if isinstance(store := self.stores[name], Source):
            return self.given[name] if name in self.given else self._read(name, store.read)
        if isinstance(store, Linked):
            return {study: _links().stored_answers(e) for study, e in self.linked(name).items()}
        try:
            return self._load_stored(name)
        except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
            raise ButforError(
                f"{os.path.relpath(self.place(name), self.run.root)} is missing, damaged or "
                f"stale.\nRun: {self.run.command(self.kind.stages)}"
            ) from error

    def _load_stored(self, name: str) -> Any:
        match self.stores[name]:
            case Models() as models:
                return models.load(self.place(name), trusted=self.trusted)
            case Finished(of):
                return set(self.load(of))
            case Parts() as store:
                kept = set(self.files(name)) - set(self.spoilt(name))
                return {path.stem: partial(store.load, path) for path in kept}
        return self._stored(name).load(self.place(name))

    def _read(self, name: str, read: Reader) -> Any:
        hashes, data = self.inputs_of(name), read(self.run.settings, self.run.root)
        if changed := differences(hashes, self._inputs_of(name)):
            raise ButforError(f"{next(iter(changed))} changed during the run. Start it again.")
        return data

    def save(self, name: str, data: Any) -> None:
        store, at = self._stored(name), self.place(name)
        if isinstance(store, Parts):
            tables = {at / f"{part}.parquet": table for part, table in data.items()}
            for path, table in tables.items():
                store.save(path, table)
            self._vouch(name, list(tables))
        else:
            earlier = self.files(name)
            store.save(at, data)
            saved = [at / f"{n}.csv" for n in data] if isinstance(store, CsvFolder) else earlier
            for path in set(earlier) - set(saved):
                path.unlink(missing_ok=True)
            self._vouch(name, saved)

    def _vouch(self, name: str, saved: list[Path]) -> None:
        home, run = self.home(name), self.run
        manifest = Manifest.read(home)
        self._hashes |= {path: sha256(path) for path in saved}
        files = {os.path.relpath(path, home): self._hashes[path] for path in saved}
        if isinstance(self.stores[name], Parts) and name in manifest.datasets:
            files = manifest.datasets[name].files | files
        making = Making(
            run=self.run_id,
            settings=run.settings.stored(),
            overrides=run.passed,
            inputs=self.inputs,
            code=self.code,
            software=self.software | drawing_versions(),
            catalog=sorted(self.replaced),
        )
        if name in self.kind.report.layers()["report"]:
            self._clear_other_exhibits(manifest, home, saved)
        manifest.vouch(name, making, self.made_from(name), files)
        manifest.write(home)

    def _clear_other_exhibits(self, manifest: Manifest, home: Path, saved: list[Path]) -> None:
        """Another kind's or release's figures and tables would pass for this report's."""
        for name in manifest.datasets.keys() - self.stores.keys():
            paths = {home / each for each in manifest.datasets[name].files}
            if paths <= {*home.glob("figures/*.png"), *home.glob("tables/*.csv")}:
                del manifest.datasets[name]
                for path in paths - set(saved):
                    path.unlink()

    def place(self, name: str) -> Path:
        """Parts lie in a folder named for what they follow from, so no run destroys another's."""
        store = self._stored(name)
        key = hash_of(self.made_from(name))[:16] if isinstance(store, Parts) else ""
        return self.run.folder / store.path / key

    def home(self, name: str) -> Path:
        """The folder of its manifest."""
        declared = self.kind.stores[name]
        assert isinstance(declared, Stored)
        is_parts = isinstance(declared, Parts)
        return self.place(name) if is_parts else self.run.folder / Path(declared.path).parts[0]

    def files(self, name: str) -> list[Path]:
        store, at = self._stored(name), self.place(name)
        if isinstance(store, Parts):
            return [at / f"{part}.parquet" for part in store.wanted(self.run.settings)]
        if isinstance(store, CsvFolder):  # any other file there is the user's
            vouched = self.vouched(name)
            names = [Path(each).name for each in vouched.files] if vouched else []
            return [at / each for each in names]
        return store.files(at)

    def vouched(self, name: str) -> Vouched | None:
        return Manifest.read(self.home(name)).datasets.get(name)

    def spoilt(self, name: str) -> list[Path]:
        """Its files that are missing, or not as the manifest has them."""
        home, vouched, paths = self.home(name), self.vouched(name), self.files(name)
        known = vouched.files if vouched else {}
        self._hashes |= {p: sha256(p) for p in paths if p not in self._hashes and p.is_file()}
        return [p for p in paths if self._hashes.get(p, "") != known.get(os.path.relpath(p, home))]

    def made_from(self, name: str, *, deep: bool = False) -> dict[str, Any]:
        """All that a dataset follows from. It is current while this stays the same.

        Stored inputs count by their hashes or, if `deep`, by what they follow from in turn.
        """
        store = self.stores[name]
        if isinstance(store, Source):
            hashes = flatten({"inputs": self.inputs_of(name)})
            return hashes | self._settings(store.reads.split())
        if isinstance(store, Linked):
            digests = {
                f"results.answers of {study}": each.lineage.digest(
                    each.lineage.kind.named("answers")
                )
                for study, each in ({} if deep else self.linked(name)).items()
            }
            return flatten({"inputs": self.inputs_of(name)}) | digests
        if not (node := self.kind.producers.get(name)):
            return {}
        keys = [
            k for k in settings_read(node) if not (isinstance(store, Parts) and k == store.count)
        ]
        found = flatten({"versions": self.software}) | self._settings(keys)
        for each in filter(self.stores.__contains__, node.inputs):
            if isinstance(self.stores[each], Stored) and not deep:
                found[f"results.{each}"] = self.digest(each)
            else:
                found |= self.made_from(each, deep=deep)
        return found

    @property
    def inputs(self) -> dict[str, str]:
        """The hash of all that the kind reads."""
        names = [*self.kind.sources, *self.kind.links]
        return {k: v for name in names for k, v in self.inputs_of(name).items()}

    @property
    def code(self) -> dict[str, str]:
        """The hash of each of the user's modules."""
        keys = self.run.settings.import_paths()
        return {written: digest for key in keys for written, digest in self._code_of(key).items()}

    def linked_runs(self) -> dict[str, Any]:
        """By name, the `StoredRun` of each study whose answers this one takes up."""
        return {study: run for name in self.kind.links for study, run in self.linked(name).items()}

    def input_files(self, name: str) -> dict[str, Path]:
        source = self.kind.sources[name]
        return {} if name in self.given else source.files(self.run.settings, self.run.root)

    def _inputs_of(self, name: str) -> dict[str, str]:
        if name in self.kind.links:
            return {f"study '{s}'": _links().follows_from(e) for s, e in self.linked(name).items()}
        given = flatten({name: self.given.get(name)})
        hashes = {label: content_hash(data) for label, data in given.items() if data is not None}
        return hashes | {written: sha256(path) for written, path in self.input_files(name).items()}

    def _code_named_by(self, key: str) -> dict[str, str]:
        return code_hashes(self.run.settings.import_paths().get(key, []), self.run.root)

    def _settings(self, keys: list[str]) -> dict[str, Any]:
        """A section counts by its hash, and the code that it names with it."""
        parameters, found = self.run.settings.parameters(), {}
        for key in keys:
            given = parameters[key] if key in parameters else attrgetter(key)(self.run.settings)
            value = given.stored() if key == "settings" else to_jsonable_python(given)
            found[f"settings.{key}"] = hash_of(value) if isinstance(value, dict) else value
            found |= flatten({"inputs": self._code_of(key)})
        return found

    def digest(self, name: str) -> str | None:
        if not (vouched := self.vouched(name)):
            return None
        if isinstance(self.stores[name], Parts):  # a longer run may have left more
            vouched.files = {p.name: vouched.files.get(p.name, "") for p in self.files(name)}
        return vouched.digest

    def _stored(self, name: str) -> Stored:
        store = self.stores[name]
        assert isinstance(store, Stored)
        return store


def _links() -> Any:
    """Imported late, since a linked study has a lineage of its own."""
    return import_module("butfor.record.links")


class Lineages:
    """Of one run, for whichever kinds its pipelines belong to."""

    def __init__(self, run: StudyRun) -> None:
        self.run, self.of = run, cache(partial(Lineage, run))
        self.served = set[str]()
        """The datasets that the catalog has left to butfor."""

    def __deepcopy__(self, memo: object) -> "Lineages":
        """Kedro copies each dataset's configuration, but all datasets must share one record."""
        return self

    def holding(self, dataset: str) -> Lineage | None:
        kinds = every_kind(self.run.kind)
        return next((self.of(kind) for kind in kinds if dataset in kind.stores), None)
