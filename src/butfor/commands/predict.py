from pathlib import Path
from typing import TYPE_CHECKING

import click

from butfor.commands.options import study_option
from butfor.errors import ButforError

if TYPE_CHECKING:
    from butfor.kinds.forecast.forecaster import Forecaster


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@study_option
@click.option("--design", help="Whose model, in a study with several designs. [default: the first]")
def predict(file: Path, study: str, design: str | None) -> None:
    """Print FILE's rows as CSV, each with a probability, a decision and a prediction set."""
    import pandas as pd

    from butfor.kinds.forecast.analysis import forecaster_of
    from butfor.kinds.forecast.building import describe_new
    from butfor.messages import about
    from butfor.report.spreadsheets import csv_text
    from butfor.schema import parse
    from butfor.sources.fires import read_surroundings
    from butfor.study.events import Study
    from butfor.tables.reading import read_table
    from butfor.workspace.config import find_workspace

    root = find_workspace(Path.cwd())
    forecaster = forecaster_of(_stored_forecasters(root, study), design)
    trained_on = parse(Study, forecaster.study)
    table = read_table(file, options=trained_on.read.model_copy(update={"sheet": None}))
    fires = forecaster.options.fires
    surroundings = fires and read_surroundings(fires, trained_on, root)
    with about(file.name):
        rows = describe_new(table, surroundings, trained_on) if surroundings else table
        forecasts = forecaster.predict(rows)
        if taken := forecasts.columns.intersection(table.columns).tolist():
            raise ButforError(f"It already has a column '{taken[0]}'. Rename or remove that.")
    click.echo(csv_text(pd.concat([table, forecasts], axis=1)).encode(), nl=False)
    if forecaster.scale == "over-sampled":
        click.echo(
            "Events were over-sampled, so `score` is not a real-world probability.", err=True
        )


def _stored_forecasters(root: Path, study: str) -> "list[Forecaster]":
    """As the last run left them. They carry the settings that they were fitted with."""
    from butfor.record.manifest import read_manifest
    from butfor.workspace.config import study_file
    from butfor.workspace.datasets import Models
    from butfor.workspace.files import sha256

    study_file(root, study)
    path = root / "data" / study / "forecast" / "models.pkl"
    manifest = read_manifest(path.parent)
    if not (manifest and path.exists() and manifest.files.get(path.name) == sha256(path)):
        raise ButforError(
            f"'{study}' has no stored forecast model, or it was changed.\n"
            f"Run: kedro run --env {study} --pipeline forecast"
        )
    return Models(filepath=str(path), holds="butfor.kinds.forecast.forecaster.Forecaster").load()
