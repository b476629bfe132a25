"""The one error that butfor raises on purpose, and the faults of a machine in plain words."""

import errno
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Compiled libraries, the loader and threads each have their own way to say it.
NO_MEMORY = re.compile(r"bad_alloc|failed to map segment|start new thread|allocate memory")


class ButforError(Exception):
    """A mistake that the user can mend. The message names the cause and is shown on its own."""


def in_plain_words(error: BaseException) -> str | None:
    """The cause and its cure. None for a fault of butfor's own, which deserves its traceback."""
    if isinstance(error, ButforError):
        return str(error)
    if isinstance(error, MemoryError) or NO_MEMORY.search(str(error)):
        return (
            "The run ran out of memory: allow it more, or give it fewer `workers`, rows or "
            "`worlds`, and run it again."
        )
    if not isinstance(error, OSError):
        return None
    if error.errno in NO_ROOM:
        return (
            f"There is no room to write {error.filename or 'a file'} ({error.strerror}): "
            "free some space, and give the same command again."
        )
    return ": ".join(map(str, filter(None, [error.strerror or error, error.filename])))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Kedro and click give any other exception a traceback."""
    try:
        yield
    except Exception as error:
        if message := in_plain_words(error):
            raise click.ClickException(message) from None
        raise


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """An error in the middle of a write does not say which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def refuse_first(faults: Mapping[str, object], error: type[Exception] = ButforError) -> None:
    """Of the messages whose conditions hold. A validator of settings raises `ValueError`."""
    for message in filter(faults.get, faults):
        raise error(message)
