"""Calls to MLflow, in order and in the background. While its server is away they wait."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

import click

RETRY_SECONDS = 2
PATIENCE_SECONDS = 60


class Outbox:
    def __init__(self) -> None:
        self._waiting = SimpleQueue[Callable[[], object] | None]()
        self._errors: list[Exception] = []
        self._is_away = self._has_given_up = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def send(self, call: Callable[[], object]) -> None:
        self._waiting.put(call)

    def check(self) -> None:
        """Raise what a call has raised. No later call is made."""
        if self._errors:
            raise self._errors.pop()

    def wait(self, until: Callable[[], object], patience: float = 0) -> None:
        """For as long as MLflow answers, and for `patience` seconds when it does not."""
        deadline = time.monotonic() + patience
        while not (until() or (self._is_away and time.monotonic() > deadline)):
            self._thread.join(0.02)
            if not self._thread.is_alive():
                break
        self.check()

    def deliver(self, *, is_patient: bool) -> None:
        """At the end of a run."""
        self._waiting.put(None)
        self.wait(lambda: False, PATIENCE_SECONDS if is_patient else 0)
        self._has_given_up = True
        if self._is_away:
            click.echo(
                "MLflow's store stopped answering, so it lacks part of this run. "
                "The stored results and the ledger are whole.",
                err=True,
            )

    def _work(self) -> None:
        call = self._waiting.get()
        while call and not self._has_given_up:
            try:
                call()
            except ConnectionError:
                self._is_away = True
                time.sleep(RETRY_SECONDS)
            except Exception as error:
                self._errors.append(error)
                return
            else:
                self._is_away = False
                call = self._waiting.get()
