"""Calls to MLflow, in order. While its server is away they wait, and the run goes on."""

import time
from collections import deque
from collections.abc import Callable

import click
from mlflow import MlflowException

RETRY_SECONDS = 30
PATIENCE_SECONDS = 60
OUTAGES = ("INTERNAL_ERROR", "TEMPORARILY_UNAVAILABLE")


class Outbox:
    def __init__(self) -> None:
        self._waiting = deque[Callable[[], object]]()
        self._next_try = 0.0

    def send(self, call: Callable[[], object]) -> None:
        self._waiting.append(call)
        if time.monotonic() >= self._next_try:
            self._try()

    def deliver(self, *, wait: bool) -> None:
        """At the end of a run."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while wait and not self._try() and time.monotonic() < deadline:
            time.sleep(1)
        if self._waiting:
            click.echo(
                "MLflow's store stopped answering, so it lacks part of this run. "
                "The stored results and the ledger are whole.",
                err=True,
            )

    def _try(self) -> bool:
        try:
            while self._waiting:
                self._waiting[0]()
                self._waiting.popleft()
        except (MlflowException, OSError) as error:
            if getattr(error, "error_code", OUTAGES[0]) not in OUTAGES:
                self._waiting.popleft()
                raise
            self._next_try = time.monotonic() + RETRY_SECONDS
        return not self._waiting
