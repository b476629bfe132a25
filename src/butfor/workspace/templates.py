"""The files of a new workspace."""

from importlib.resources import files
from pathlib import Path

# Listed one by one, so that nothing private in a checkout can reach a wheel or a workspace.
# pyproject.toml packs the same files.
TEMPLATES = [
    ".telemetry",
    "conf/logging.yml",
    "conf/base/catalog.yml",
    "conf/alberta/parameters.yml",
    "conf/alberta_area/parameters.yml",
    "conf/california/parameters.yml",
    "conf/chicago/parameters.yml",
    "conf/chicago_heat/parameters.yml",
    "conf/fort_collins/parameters.yml",
    "conf/italy/parameters.yml",
    "conf/us_heat/parameters.yml",
    "conf/morocco/parameters.yml",
    "conf/morocco_kaggle/parameters.yml",
    "conf/heatwave/parameters.yml",
    "conf/synthetic/parameters.yml",
    "conf/pacific_northwest/parameters.yml",
    "conf/phoenix/parameters.yml",
    "data/raw/README.md",
    "data/raw/alberta_wildfires.csv",
    "data/raw/chicago_deaths.csv",
    "data/raw/chicago_summers.csv.gz",
    "data/raw/fort_collins.csv",
    "data/raw/italy_weekly.csv.gz",
    "data/raw/us_summer_maxima.csv.gz",
    "mlruns/README.md",
    "notebooks/attribute_a_data_frame.ipynb",
    "notebooks/explore_results.ipynb",
]


def template(name: str) -> bytes:
    """A wheel carries the templates in the package. In a checkout they are the checkout's own."""
    package = Path(str(files("butfor")))
    folder = package / "templates" if (package / "templates").is_dir() else package.parents[1]
    return (folder / name).read_bytes()
