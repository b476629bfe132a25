"""The `forecast` section of a study file."""

from pathlib import Path

from butfor.inputs.schema import Schema


class Forecast(Schema):
    def input_files(self, root: Path) -> dict[str, Path]:
        """The files that this section names, by their paths as written."""
        return {}
