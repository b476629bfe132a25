"""The `butfor` command. Each subcommand imports its libraries itself, so that help is instant."""

import os
from typing import Any

import click

from butfor import __version__
from butfor.commands.audit import audit
from butfor.commands.bundle import bundle
from butfor.commands.event import event
from butfor.commands.new import new
from butfor.commands.pdf import pdf
from butfor.commands.predict import predict
from butfor.commands.ui import ui
from butfor.commands.upgrade import upgrade
from butfor.commands.verify import verify
from butfor.errors import plain_errors


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Or the processes that we start would import modules from the working folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        with plain_errors():
            return super().invoke(ctx)


@click.group(cls=_Commands, commands=[new, ui, pdf, event, predict, audit, bundle, verify, upgrade])
@click.version_option(__version__)
def main() -> None:
    """But for climate change, how likely was this? Run a study with `kedro run`."""
