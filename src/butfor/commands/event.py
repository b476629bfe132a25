from pathlib import Path

import click

from butfor.commands.options import study_option


@click.command()
@click.argument("identifier", metavar="ID")
@study_option
def event(identifier: str, study: str) -> None:
    """Show the range of risk ratios that equally good models give one event."""
    from butfor.kinds.impacts.report.event import describe_event
    from butfor.record.stored import StoredReport
    from butfor.workspace.config import find_workspace

    findings = StoredReport.open(find_workspace(Path.cwd()), study).checked_findings()
    click.echo(describe_event(findings, identifier))
