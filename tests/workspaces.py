"""A real workspace, driven as users drive it."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import yaml
from click.testing import CliRunner
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
from kedro.runner import SequentialRunner
from mlflow import MlflowClient

import generated
from butfor.commands import main
from butfor.tracking.store import tracking_uri
from butfor.workspace.scaffold import new_workspace

BIN = Path(sys.executable).parent
WIND = {"kind": "mean", "title": "Wind", "time": "date", "column": "wind"}


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def new(cls, root):
        new_workspace(root)
        return cls(root)

    def write_study(self, name, parameters):
        path = self.root / "conf" / name / "parameters.yml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(yaml.safe_dump(parameters, sort_keys=False), encoding="utf-8")

    def add_fires(self, name="fires", *, table=None, study=None, **settings):
        """A small study of generated fires."""
        table = generated.fires() if table is None else table
        table.to_csv(self.root / "data/raw/fires.csv", index=False)
        study = generated.study(table="data/raw/fires.csv", **(study or {}))
        self.write_study(name, {"study": study} | generated.SMALL | settings)
        return self

    def add_wind(self, name="wind", *, table=None, file="wind.csv", study=None, **settings):
        """A study of the kind in tiny_kind.py."""
        table = generated.fires() if table is None else table
        table.to_csv(self.root / "data/raw" / file, index=False)
        study = WIND | {"table": f"data/raw/{file}"} | (study or {})
        self.write_study(name, {"study": study} | settings)
        return self

    def session(self, env, **params):
        with patch.dict(os.environ):  # it would put the workspace on PYTHONPATH for good
            bootstrap_project(self.root)
        return KedroSession.create(self.root, env=env, runtime_params=params)

    def run(self, *pipelines, env="fires", **params):
        """A Kedro session in this process. A user's mistake raises `click.ClickException`."""
        with self.session(env, **params) as session:
            session.run(pipeline_names=list(pipelines), runner=SequentialRunner())

    def load(self, dataset, env="fires"):
        with self.session(env) as session:
            return session.load_context().catalog.load(dataset)

    def results(self, env="fires", stage="report"):
        return json.loads((self.root / "data" / env / stage / "results.json").read_bytes())

    def start(self, program, *arguments, **options):
        """`kedro` or `butfor` in a process of its own."""
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([BIN / program, *arguments], cwd=self.root, **piped | options)

    def butfor(self, *arguments):
        """The command, in this process."""
        with chdir(self.root):
            return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def mlflow_runs(self, env="fires", where=""):
        client = MlflowClient(tracking_uri(self.root))
        return client.search_runs([client.get_experiment_by_name(env).experiment_id], where)
