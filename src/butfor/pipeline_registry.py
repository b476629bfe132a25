"""The pipelines that `kedro run --pipeline` accepts."""

from collections.abc import Iterator, Mapping

from kedro.pipeline import Pipeline

from butfor.graph.kind import Kind
from butfor.kinds import every_kind


class _Pipelines(Mapping[str, Pipeline]):
    """Those of the study's `own` kind come first, and no other kind is loaded to find them."""

    own: Kind | None = None

    def __getitem__(self, name: str) -> Pipeline:
        for kind in every_kind(self.own):
            if name in (named := {"__default__": kind.pipeline} | kind.pipelines):
                return named[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        names = (name for kind in every_kind(self.own) for name in kind.pipelines)
        return iter(dict.fromkeys(["__default__", *names]))

    def __len__(self) -> int:
        return len([*iter(self)])


PIPELINES = _Pipelines()


def register_pipelines() -> Mapping[str, Pipeline]:
    return PIPELINES
