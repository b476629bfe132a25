from typing import Any

import click

from butfor.commands.options import current_workspace, study_option


@click.command()
@click.argument("identifier", metavar="ID")
@study_option
def event(identifier: str, study: str) -> None:
    """Show the risk ratio for events like this one, and the range that models give it alone."""
    from butfor.kinds import kind_named
    from butfor.kinds.impacts.focus import NEEDED, class_of
    from butfor.kinds.impacts.partitions import UnknownSeverityError
    from butfor.kinds.impacts.report.event import describe_class, describe_event
    from butfor.record.stored import StoredRun

    stored = StoredRun(current_workspace(), study, kind_named("impacts"), "results")
    stored.require(stored.report_faults() or stored.output_faults(["claims", "results"]))
    claims, results = map(stored.lineage.load, ("claims", "results"))
    click.echo(describe_event(claims.row_claims, results["worlds"], identifier))
    if not stored.is_by_this_source:
        click.echo("For the ratio of events like it, run the study again with this release.")
        return
    stored.require(stored.output_faults(NEEDED))
    settings: Any = stored.lineage.run.settings
    datasets = {name: stored.lineage.load(name) for name in NEEDED}
    try:
        answer = describe_class(class_of(identifier, settings, datasets), results)
    except UnknownSeverityError as error:
        answer = str(error)
    click.echo(f"\n{answer}")
