"""The one error that butfor raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


class ButforError(Exception):
    """A mistake that the user can mend. The message names the cause and is shown on its own."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show such a mistake as a message. Kedro and click give any other exception a traceback."""
    try:
        yield
    except ButforError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:  # such as a folder that is read-only, or a disk that is full
        raise click.ClickException(f"{error.strerror or error}: {error.filename}") from None
