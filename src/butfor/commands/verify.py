import click

from butfor.commands.options import current_workspace, study_option
from butfor.errors import ButforError


@click.command()
@study_option
@click.option("--refit", is_flag=True, help="Also fit and simulate everything again.")
def verify(study: str, refit: bool) -> None:
    """Exit with 0 only if the attribution's results follow from its inputs."""
    from butfor.record.stored import StoredRun
    from butfor.record.verification import find_faults
    from butfor.workspace.config import load_study

    kind = load_study(root := current_workspace(), study, {}).kind
    if faults := find_faults(StoredRun(root, study, kind, kind.named("report")), refit=refit):
        raise ButforError("\n  ".join([f"The results of '{study}' do not verify:", *faults]))
    click.echo("The inputs, the study and the outputs match their hashes.")
    click.echo("The headline follows from the inputs and the stored predictions.")
    if refit:
        click.echo("Fitting everything again gives the same results.")
