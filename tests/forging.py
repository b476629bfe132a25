"""What a determined forger would do after an edit."""

import json

from butfor.graph.stores import Parts, Stored
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage
from butfor.record.manifest import Manifest
from butfor.workspace.config import load_study


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())


def mend_manifests(root, study="fires"):
    """Make every hash agree with the files as they are now."""
    run = load_study(root, study, {})
    lineage = Lineage(run, run.kind)
    for name in run.kind.producers:
        if isinstance(store := lineage.stores[name], Parts):
            (folder,) = (run.folder / store.path).iterdir()
            folder.rename(lineage.place(name))
        if isinstance(store, Stored):
            lineage.run_id = Manifest.read(lineage.home(name)).makings[0].run
            lineage._vouch(name, lineage.files(name))


def rewrite_ledger(root, change):
    """With `change` applied to each line's facts, and a chain that holds."""
    ledger = Ledger(root)
    lines = [json.loads(line) for line in ledger.path.read_bytes().splitlines()]
    ledger.path.unlink()
    for facts in filter(None, map(change, lines)):
        ledger.append(**facts)
