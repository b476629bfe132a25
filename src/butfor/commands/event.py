import click

from butfor.commands.options import current_workspace, study_option


@click.command()
@click.argument("identifier", metavar="ID")
@study_option
def event(identifier: str, study: str) -> None:
    """Show the range of risk ratios that equally good models give one event."""
    from butfor.kinds import kind_named
    from butfor.kinds.impacts.report.event import describe_event
    from butfor.record.stored import StoredRun

    stored = StoredRun(current_workspace(), study, kind_named("impacts"), "results")
    stored.require(stored.input_faults() or stored.output_faults(["claims", "results"]))
    claims, results = map(stored.lineage.load, ("claims", "results"))
    click.echo(describe_event(claims.row_claims, results["worlds"], identifier))
