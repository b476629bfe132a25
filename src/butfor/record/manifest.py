"""A folder's `manifest.json`: what each dataset in it was made from, and its files' hashes."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, model_validator

from butfor.graph.files import write_whole
from butfor.report.provenance import hash_of

FORMAT = 2
NAME = "manifest.json"


class Making(BaseModel):
    """The run that made a dataset."""

    run: str | None
    """Its id in the ledger."""
    settings: dict[str, Any]
    overrides: dict[str, Any]
    """Those settings that came from `--params`, not from the study file."""
    inputs: dict[str, str]
    code: dict[str, str]
    """The user's own."""
    software: dict[str, str]
    catalog: list[str] = []


class Vouched(BaseModel):
    by: int
    """Which of the manifest's `makings`."""
    made_from: dict[str, Any]
    """By dotted key: `results.<dataset>`, `inputs.<file>`, `settings.<key>`, `versions.<name>`."""
    files: dict[str, str]

    @property
    def digest(self) -> str:
        return hash_of(sorted(self.files.items()))


class Manifest(BaseModel):
    format: int = FORMAT
    makings: list[Making] = []
    datasets: dict[str, Vouched] = {}

    @model_validator(mode="after")
    def _whole(self) -> "Manifest":
        if any(vouched.by not in range(len(self.makings)) for vouched in self.datasets.values()):
            raise ValueError("a dataset names no making")
        return self

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Empty where there is none, or none that can be read: the stage must then run again."""
        try:
            return cls.model_validate_json((folder / NAME).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return cls()

    def vouch(
        self, name: str, making: Making, made_from: dict[str, Any], files: dict[str, str]
    ) -> None:
        # These files may replace those of another kind, or of a dataset that a release dropped.
        self.datasets = {n: d for n, d in self.datasets.items() if files.keys().isdisjoint(d.files)}
        makings = {other: self.makings[each.by] for other, each in self.datasets.items()}
        self.datasets[name] = Vouched(by=0, made_from=made_from, files=files)
        self.makings = []
        for other, each in (makings | {name: making}).items():
            if each not in self.makings:
                self.makings.append(each)
            self.datasets[other].by = self.makings.index(each)

    def write(self, folder: Path) -> None:
        write_whole(folder / NAME, self.model_dump_json(indent=1).encode())
