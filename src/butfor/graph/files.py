"""Files that are whole or absent, never half-written."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from butfor.errors import writing


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once the writing has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with writing(path):
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def set_aside(path: Path) -> None:
    """Keep a file that may have been filed in court, under a name with its date and digest."""
    if path.exists():
        written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        path.replace(path.with_stem(f"{path.stem}-earlier-{written:%Y-%m-%d}-{sha256(path)[:8]}"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
