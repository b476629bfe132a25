"""What a determined forger would do after an edit."""

import json
import zipfile

from butfor.graph.files import sha256
from butfor.record.code import source_hash
from butfor.record.ledger import Ledger


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())


def mend_manifests(root, **software):
    """Make every hash agree with the files as they are now, and claim this software."""
    for path in root.glob("data/*/report/*.*") if "source" in software else []:
        path.write_bytes(
            path.read_bytes().replace(source_hash().encode(), software["source"].encode())
        )
    for path in root.glob("data/*/**/manifest.json"):
        manifest = json.loads(path.read_bytes())
        for dataset in manifest["datasets"].values():
            dataset["files"] = {name: sha256(path.parent / name) for name in dataset["files"]}
        for making in manifest["makings"]:
            making["software"] |= software
        path.write_text(json.dumps(manifest))


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def rewrite_ledger(root, change):
    """With `change` applied to each line's facts, and a chain that holds."""
    ledger = Ledger(root)
    lines = [json.loads(line) for line in ledger.path.read_bytes().splitlines()]
    ledger.path.unlink()
    for facts in filter(None, map(change, lines)):
        ledger.append(**facts)
