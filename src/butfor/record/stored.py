"""A finished run, opened with the settings that made it. It needs no catalog and no MLflow."""

import os
from pathlib import Path

from butfor.errors import ButforError
from butfor.graph.kind import Kind
from butfor.graph.stores import Stored
from butfor.nested import differences
from butfor.record.lineage import Lineage
from butfor.record.manifest import Making, Manifest
from butfor.schema import parse
from butfor.workspace.config import load_study


class StoredRun:
    def __init__(self, root: Path, study: str, kind: Kind, dataset: str) -> None:
        """As the run that made `dataset` had it: the study file, with that run's `--params`."""
        store, run = kind.stores[dataset], load_study(root, study, {})
        assert isinstance(store, Stored)
        manifest = Manifest.read(run.folder / Path(store.path).parts[0])
        if dataset not in manifest.datasets:
            raise ButforError(
                f"'{study}' has no finished run of the kind `{kind.name}`.\n"
                f"Run: {run.command(kind.stages)}"
            )
        self.making: Making = manifest.makings[manifest.datasets[dataset].by]
        self.lineage = Lineage(load_study(root, study, self.making.overrides), kind)

    def require(self, faults: list[str]) -> None:
        if faults:
            command = self.lineage.run.command(self.lineage.kind.stages)
            raise ButforError(f"{faults[0]}\nRun: {command}")

    def input_faults(self) -> list[str]:
        run, kind = self.lineage.run, self.lineage.kind
        then, now = parse(kind.settings, self.making.settings).stored(), run.settings.stored()
        changed = [key for key in differences(then, now) if key.split(".")[0] in kind.keys]
        if changed:
            return [f"conf/{run.name}/parameters.yml was changed: {', '.join(changed)}."]
        return [
            f"{path} was changed." for path in differences(self.making.inputs, self.lineage.inputs)
        ]

    def output_faults(self, datasets: list[str]) -> list[str]:
        """Those that are missing, edited, or made from others than are stored now."""
        lineage, faults = self.lineage, []
        for name in [each for each in datasets if isinstance(lineage.stores[each], Stored)]:
            faults += [
                f"{self.shown(path)} {'was changed or added' if path.exists() else 'is missing'}."
                for path in lineage.spoilt(name)
            ]
            vouched = lineage.vouched(name)
            for key, digest in vouched.made_from.items() if vouched else []:
                source = key.removeprefix("results.")
                if source in datasets and lineage.digest(source) != digest:
                    here, there = (self.shown(lineage.home(each)) for each in (name, source))
                    faults.append(f"{here} was not made from the `{source}` that {there} holds.")
        return list(dict.fromkeys(faults))

    def shown(self, path: Path) -> str:
        return os.path.relpath(path, self.lineage.run.root)
