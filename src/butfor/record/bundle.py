"""One archive with all that another machine needs to verify a study, and nothing else."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile
from zipfile import Path as ZipPath

import pandas as pd
from packaging.requirements import Requirement
from pydantic import BaseModel

from butfor.errors import ButforError
from butfor.graph.files import replacing, sha256
from butfor.graph.stores import Stored
from butfor.kinds import kind_named
from butfor.record.code import code_files
from butfor.record.content import storable
from butfor.record.history import on_table
from butfor.record.ledger import PATH, Ledger
from butfor.record.lineage import Lineage
from butfor.record.manifest import NAME
from butfor.record.stored import StoredRun
from butfor.workspace.config import study_file

FORMAT = 1
INDEX = "bundle.json"
MOST_BYTES, MOST_FILES = 8 * 2**30, 100_000


class Index(BaseModel):
    format: int = FORMAT
    study: str
    kinds: list[str]
    given: dict[str, str | dict[str, str] | None]
    """By source, the members that hold the data frames which Python passed."""


def write_bundle(runs: list[StoredRun], path: Path) -> str:
    """The runs are of one study. Returns the archive's SHA-256."""
    if path.exists() and not (is_zipfile(path) and ZipPath(path, INDEX).exists()):
        raise ButforError(f"{path} exists, and is not a bundle. Choose another name.")
    run, members = runs[0].lineage.run, dict[str, Path | bytes]()
    for stored in runs:
        kind = stored.lineage.kind
        stored.require(stored.input_faults() or stored.output_faults(list(kind.producers)))
        members |= {stored.shown(file): file for file in _files(stored.lineage)}
    given = {name: _enclose(data, members) for name, data in runs[0].lineage.given.items()}
    index = Index(study=run.name, kinds=[each.lineage.kind.name for each in runs], given=given)
    members |= {INDEX: index.model_dump_json(indent=1).encode(), PATH: _ledger_extract(runs)}
    members["requirements.txt"] = _pins(runs[0].making.software).encode()
    _check_size([len(m) if isinstance(m, bytes) else m.stat().st_size for m in members.values()])
    with (
        replacing(path) as partial,
        ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name, member in sorted(members.items()):
            if isinstance(member, bytes):
                archive.writestr(name, member)
            else:
                archive.write(member, name)
    return sha256(path)


@contextmanager
def opened_bundle(path: Path, only: str | None) -> Iterator[list[StoredRun]]:
    """Unpacked into a folder of its own, which is removed afterwards."""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        index = _unpack(path, root)
        given = {name: _given(member, root) for name, member in index.given.items()}
        kinds = map(kind_named, [only] if only else index.kinds)
        runs = [StoredRun(root, index.study, kind, kind.named("report"), given) for kind in kinds]
        for stored in runs:
            _input_files(stored.lineage)
        yield runs


def _files(lineage: Lineage) -> list[Path]:
    run = lineage.run
    own = code_files(run.settings.own_code, run.root)
    files = [study_file(run.root, run.name), *_input_files(lineage)]
    files += [path for written, path in own.items() if written.endswith(".py")]
    for name in lineage.kind.producers:
        if isinstance(lineage.stores[name], Stored):
            files += [*lineage.files(name), lineage.home(name) / NAME]
    return files


def _input_files(lineage: Lineage) -> list[Path]:
    """Those that the study names by a path. Any other comes with butfor."""
    files = []
    for source in lineage.kind.sources:
        for written, path in lineage.input_files(source).items():
            if not _stays_inside(written):
                raise ButforError(
                    f"The study names {written}, but a bundle holds only files inside the "
                    "workspace. Put the file in data/raw/, name it so, and run the study again."
                )
            files += [path] if path == lineage.run.root / written else []
    return files


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/"))
    return not (path.is_absolute() or ".." in path.parts or os.path.splitdrive(name)[0])


def _enclose(data: Any, members: dict[str, Path | bytes]) -> Any:
    if isinstance(data, Mapping):
        return {name: _enclose(table, members) for name, table in data.items()}
    if data is None:
        return None
    members[name := f"given/{len(members)}.parquet"] = storable(data).to_parquet()
    return name


def _given(member: Any, root: Path) -> Any:
    if isinstance(member, Mapping):
        return {name: _given(each, root) for name, each in member.items()}
    return member and pd.read_parquet(root / "given" / Path(member).name)


def _ledger_extract(runs: list[StoredRun]) -> bytes:
    ledger = Ledger(runs[0].lineage.run.root)
    entries, ours = ledger.entries(), {stored.making.run for stored in runs}
    linked = [on_table(entries, entry) for entry in entries if entry.run in ours]
    return ledger.extract({entry.run for each in linked for entry in each})


def _pins(software: Mapping[str, str]) -> str:
    """All that butfor needs, as installed here. The run's own versions take precedence."""
    pins, wanted = dict[str, str](), ["butfor"]
    for name in wanted:  # grows as it goes
        with suppress(PackageNotFoundError):
            if (package := distribution(name)).name.lower() not in pins:
                pins[package.name.lower()] = software.get(name, package.version)
                needs = map(Requirement, package.requires or [])
                wanted += [
                    n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})
                ]
    heading = f"# For butfor {pins.pop('butfor')} on Python {software['python']}.\n"
    return heading + "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))


def _check_size(sizes: list[int]) -> None:
    if sum(sizes) > MOST_BYTES or len(sizes) > MOST_FILES:
        raise ButforError(
            f"A bundle holds at most {MOST_BYTES // 2**30} GiB in {MOST_FILES:,} files, unpacked."
        )


def _unpack(path: Path, root: Path) -> Index:
    try:
        with ZipFile(path) as archive:
            _check_size([member.file_size for member in archive.infolist()])
            if stray := [name for name in archive.namelist() if not _stays_inside(name)]:
                raise ButforError(f"{path.name} would unpack {stray[0]!r} outside its folder.")
            if len({name.casefold() for name in archive.namelist()}) < len(archive.namelist()):
                raise ButforError(f"{path.name} holds two files of one name.")
            index = Index.model_validate_json(archive.read(INDEX))
            archive.extractall(root)
    except (BadZipFile, KeyError, ValueError, RuntimeError, zlib.error) as error:
        raise ButforError(f"{path.name} is not a butfor bundle, or it is damaged.") from error
    if index.format > FORMAT or not index.kinds:
        raise ButforError(f"{path.name} needs another version of butfor.")
    return index
