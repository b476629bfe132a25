import click

from butfor.commands.options import current_workspace, study_option


@click.command()
@study_option
def audit(study: str) -> None:
    """List every run ever made on the study's table, under any study name."""
    from butfor.record.audit import audit_trail
    from butfor.record.lineage import Lineage
    from butfor.workspace.config import load_study

    run = load_study(current_workspace(), study, {})
    click.echo(audit_trail(Lineage(run, run.kind)))
