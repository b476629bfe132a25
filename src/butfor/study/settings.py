"""A study file for a table of events, which attribution and forecasting share."""

from pathlib import Path

from butfor.sources.study_files import input_files
from butfor.study.events import Study
from butfor.study.forecast import Forecast
from butfor.study.run import RunSettings


class Settings(RunSettings):
    study: Study
    forecast: Forecast = Forecast()

    def input_files(self, root: Path) -> dict[str, Path]:
        return input_files(self.study, root) | self.forecast.input_files(root)

    def table_files(self, root: Path) -> dict[str, Path]:
        bare = self.study.model_copy(update={"worlds": {}, "derived": {}, "predictions": {}})
        return input_files(bare, root) or self.forecast.input_files(root)
