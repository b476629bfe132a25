"""What the subcommands share."""

import click

from butfor.workspace import DEFAULT_STUDY

study_option = click.option(
    "--env", "-e", "study", default=DEFAULT_STUDY, show_default=True, help="The study's name."
)
