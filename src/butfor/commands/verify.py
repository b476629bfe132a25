from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from butfor.commands.options import current_workspace, kind_option, study_option, trust_option
from butfor.errors import ButforError

if TYPE_CHECKING:
    from butfor.record.ledger import Ledger
    from butfor.record.stored import StoredRun

REFITTED = "Fitting and simulating everything again gives the same results."
NOT_REFITTED = (
    "Only --refit can show that the stored fits, and any replicates that were not drawn for "
    "checking, come from the inputs."
)


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@study_option
@kind_option
@click.option("--refit", is_flag=True, help="Also fit and simulate everything again.")
@trust_option
def verify(file: Path | None, study: str, kind: str | None, refit: bool, trust_code: bool) -> None:
    """Exit with 0 only if the results follow from the inputs. FILE is a bundle."""
    from butfor.graph.files import sha256
    from butfor.record.bundle import opened_bundle
    from butfor.record.ledger import Ledger
    from butfor.record.stored import finished_runs

    if file:
        click.echo(f"{file.name}: SHA-256 {sha256(file)}")
    with (
        opened_bundle(file, kind)
        if file
        else nullcontext(finished_runs(current_workspace(), study, kind))
    ) as runs:
        for stored in runs:
            stored.allow_code(trusted=trust_code)
            _verify(stored, Ledger(stored.lineage.run.root, is_extract=bool(file)), refit)
    click.echo(REFITTED if refit else NOT_REFITTED)


def _verify(stored: "StoredRun", ledger: "Ledger", refit: bool) -> None:
    from butfor.record.verification import find_faults, remarks

    subject = f"'{stored.lineage.run.name}' ({stored.lineage.kind.name})"
    for remark in remarks(stored, ledger):
        click.echo(remark)
    if faults := find_faults(stored, ledger, refit=refit):
        raise ButforError("\n  ".join([f"The results of {subject} do not verify:", *faults]))
    click.echo(
        f"The report of {subject} follows from the inputs and the stored fits: its page, figures, "
        "tables and results.json were made again, and agree."
    )
