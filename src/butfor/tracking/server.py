"""MLflow's interface on a workspace's store."""

import os
import socket
import warnings
from pathlib import Path

# Or any link would lead to the pages for tracing language models, beside a chat.
CHOICES = """<script>
localStorage["mlflow.workflowType_v1"] = '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] = "true";
</script>"""


def serve(uri: str, listener: socket.socket) -> None:
    """Until Ctrl-C."""
    # Its job runners serve features that butfor does not use, and take gigabytes.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    warnings.filterwarnings("ignore", "starlette.middleware.wsgi is deprecated")
    import uvicorn
    from mlflow.server import app
    from mlflow.server.assistant.api import assistant_router
    from mlflow.server.constants import ARTIFACT_ROOT_ENV_VAR, BACKEND_STORE_URI_ENV_VAR
    from mlflow.server.fastapi_app import create_fastapi_app

    assistant_router.routes.clear()  # it would send a study's results to a language model
    os.environ |= {BACKEND_STORE_URI_ENV_VAR: uri, ARTIFACT_ROOT_ENV_VAR: "mlruns"}
    page = Path(str(app.static_folder), "index.html").read_text(encoding="utf-8")
    app.view_functions["serve"] = lambda: page.replace("<head>", f"<head>{CHOICES}", 1)
    uvicorn.Server(uvicorn.Config(create_fastapi_app(), log_level="warning")).run([listener])
