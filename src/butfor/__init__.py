"""But for climate change, how likely was this? `butfor.api` holds the Python interface."""

import os

from butfor.memory import require_room_to_start

__version__ = "0.3.0"

# Kedro and MLflow report usage by default, and MLflow's server fetches a model catalogue.
# Both read these on import, and this package is imported before either starts work.
os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")

# With a tracking server, MLflow prints two lines a run, and waits minutes for one that is down.
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")

require_room_to_start()
