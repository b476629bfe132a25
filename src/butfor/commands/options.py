"""What the subcommands share."""

from pathlib import Path

import click

from butfor.workspace import DEFAULT_STUDY

study_option = click.option(
    "--env", "-e", "study", default=DEFAULT_STUDY, show_default=True, help="The study's name."
)
kind_option = click.option("--kind", help="Only this kind. [default: each that has a report]")
trust_option = click.option(
    "--trust-code", is_flag=True, help="Run the functions and learners that the study names."
)


def current_workspace() -> Path:
    from butfor.migrations import refuse_outdated
    from butfor.workspace.config import find_workspace

    refuse_outdated(root := find_workspace(Path.cwd()))
    return root
