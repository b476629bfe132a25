"""What the subcommands share."""

from pathlib import Path

import click

from butfor.workspace import DEFAULT_STUDY

study_option = click.option(
    "--env", "-e", "study", default=DEFAULT_STUDY, show_default=True, help="The study's name."
)


def current_workspace() -> Path:
    from butfor.migrations import refuse_outdated
    from butfor.workspace.config import find_workspace

    refuse_outdated(root := find_workspace(Path.cwd()))
    return root
