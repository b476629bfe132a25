"""Nodes that get the settings which they name, and no others."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any

from kedro.pipeline import Node
from threadpoolctl import threadpool_limits

from butfor.study.run import MACHINE, RunSettings

PARAMS = "params:"


class Step(Node):
    """Shows kedro-viz the function that does the work, not the one that hands it its settings."""

    @property  # type: ignore[misc]
    def func(self) -> Callable[..., Any]:
        return inspect.unwrap(self._func)  # type: ignore[no-any-return]

    def _copy(self, **changes: Any) -> Node:
        copied = super()._copy(**changes)
        copied.__class__ = Step
        return copied


@dataclass(frozen=True)
class Steps:
    model: type[RunSettings]
    prefix: str = ""
    """Of every dataset and node."""
    always: str = ""
    """The settings that every step reads."""

    def __call__(
        self,
        function: Callable[..., Any],
        inputs: str,
        outputs: str,
        reads: str = "",
        *,
        name: str = "",
    ) -> Node:
        """`function(*inputs, settings)`. Names are separated by spaces.

        A setting that is not in `reads` cannot be read, so no dependency can be forgotten.
        """
        datasets, made = ([self.prefix + n for n in each.split()] for each in (inputs, outputs))
        keys = [*read, *MACHINE] if (read := f"{self.always} {reads}".split()) else []

        def call(*values: Any) -> Any:
            settings = [self._only(keys, values[len(datasets) :])] if keys else []
            # Threads would change the order of sums, and they crawl on a busy machine.
            with threadpool_limits(1):
                return function(*values[: len(datasets)], *settings)

        def stream(*values: Any) -> Iterator[Any]:
            yield from call(*values)

        run = stream if inspect.isgeneratorfunction(function) else call
        return Step(
            wraps(function)(run),
            [*datasets, *(PARAMS + key for key in keys)],
            made if len(made) > 1 else made[0],
            name=self.prefix + (name or function.__name__),
        )

    def _only(self, keys: list[str], values: tuple[Any, ...]) -> RunSettings:
        settings = self.model.model_construct(study=None)
        vars(settings).clear()  # of the defaults
        return settings.model_copy(update=dict(zip(keys, values, strict=True)))


def settings_read(node: Node) -> list[str]:
    """Those that can change the node's outputs."""
    keys = (name.removeprefix(PARAMS) for name in node.inputs if name.startswith(PARAMS))
    return [key for key in keys if key not in MACHINE]
