from typing import Any

import click

from butfor.commands.options import current_workspace, study_option


@click.command()
@click.argument("identifier", metavar="ID")
@study_option
def event(identifier: str, study: str) -> None:
    """Show the risk ratio for events like this one, or in a study of deaths for this date."""
    from butfor.kinds import kind_named
    from butfor.record.stored import StoredRun
    from butfor.workspace.config import load_study

    root = current_workspace()
    is_of_deaths = load_study(root, study, {}).kind.name == "deaths"
    kind = kind_named("deaths" if is_of_deaths else "impacts")
    stored = StoredRun(root, study, kind, kind.named("results"))
    stored.require(stored.report_faults())
    (_day if is_of_deaths else _event)(identifier, stored)


def _day(identifier: str, stored: Any) -> None:
    from butfor.kinds.deaths.event import NEEDED, describe_day

    if not stored.lineage.vouched("deaths_results"):
        stored.require(["These results are from before butfor had a method of its own for deaths."])
    stored.require(stored.output_faults([*NEEDED, "deaths_results"]))
    click.echo(describe_day(identifier, stored.lineage.run.settings, stored.lineage.load))


def _event(identifier: str, stored: Any) -> None:
    from butfor.kinds.impacts.focus import NEEDED, class_of
    from butfor.kinds.impacts.partitions import UnknownSeverityError
    from butfor.kinds.impacts.report.event import describe_class, describe_event

    stored.require(stored.output_faults(["claims", "results"]))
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
