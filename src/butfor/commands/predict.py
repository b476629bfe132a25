from pathlib import Path

import click

from butfor.commands.options import current_workspace, study_option, trust_option
from butfor.errors import ButforError


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@study_option
@trust_option
@click.option("--design", help="Whose model, in a study with several designs. [default: the first]")
def predict(file: Path, study: str, design: str | None, trust_code: bool) -> None:
    """Print FILE's rows as CSV, each with a probability, a decision and a prediction set."""
    import pandas as pd

    from butfor.kinds import kind_named
    from butfor.kinds.forecast.building import describe_new
    from butfor.kinds.forecast.findings import forecaster_of
    from butfor.messages import about
    from butfor.record.stored import StoredRun
    from butfor.report.spreadsheets import csv_text
    from butfor.schema import parse
    from butfor.sources.fires import read_surroundings
    from butfor.study.events import Study
    from butfor.tables.reading import read_table

    root = current_workspace()
    stored = StoredRun(root, study, kind_named("forecast"), "forecast_models")
    stored.require(stored.code_faults() or stored.output_faults(["forecast_models"]))
    stored.allow_code(trusted=trust_code)
    forecaster = forecaster_of(stored.lineage.load("forecast_models"), design)
    trained_on = parse(Study, forecaster.study)
    table = read_table(file, options=trained_on.other_files)
    fires = forecaster.options.fires
    surroundings = fires and read_surroundings(fires, trained_on, root)
    with about(file.name):
        rows = table
        if surroundings:
            rows = describe_new(table, surroundings, trained_on, *forecaster.options.lead)
        forecasts = forecaster.predict(rows)
        if taken := forecasts.columns.intersection(table.columns).tolist():
            raise ButforError(f"It already has a column '{taken[0]}'. Rename or remove that.")
    click.echo(csv_text(pd.concat([table, forecasts], axis=1)).encode(), nl=False)
    if forecaster.scale == "over-sampled":
        click.echo(
            "Events were over-sampled, so `score` is not a real-world probability.", err=True
        )
