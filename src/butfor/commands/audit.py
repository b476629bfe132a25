from pathlib import Path

import click

from butfor.commands.options import study_option


@click.command()
@study_option
def audit(study: str) -> None:
    """List every run ever made on the study's table, under any study name."""
    from butfor.record.history import audit_trail
    from butfor.workspace.config import find_workspace, load_study

    click.echo(audit_trail(load_study(find_workspace(Path.cwd()), study, {})))
