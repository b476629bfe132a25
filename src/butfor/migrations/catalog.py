"""A catalog of format 1, which spelled out every dataset with butfor's internal import paths."""

import yaml

from butfor.errors import ButforError
from butfor.graph.stores import Stored
from butfor.kinds import every_kind
from butfor.migrations import FORMAT_1_TYPE

PUBLIC = {"Table": "pandas.ParquetDataset", "Text": "text.TextDataset", "Json": "json.JSONDataset"}


def without_stock_entries(text: str, file: str) -> str:
    """The user's own entries as they were typed, and edited ones in terms of public types."""
    try:
        entries, tree = yaml.safe_load(text), yaml.compose(text)
    except yaml.YAMLError as error:
        raise ButforError(
            f"{file} is not readable YAML. Mend it, and upgrade again.\n{error}"
        ) from None
    assert tree
    lines, kept = text.splitlines(), []
    starts = [_with_comments(lines, key.start_mark.line) for key, _ in tree.value]
    for (name, entry), start, end in zip(entries.items(), starts, [*starts[1:], None], strict=True):
        block = "\n".join(lines[start:end]).strip()
        is_stock_memory = isinstance(entry, dict) and entry.get("copy_mode") and _declared(name)
        if FORMAT_1_TYPE.search(block.encode()) or is_stock_memory:
            block = _translated(name, entry, file)
        kept += [f"\n{block}\n"] if block else []
    return "".join(kept)


def _with_comments(lines: list[str], start: int) -> int:
    return _with_comments(lines, start - 1) if start and lines[start - 1].startswith("#") else start


def _declared(name: str) -> tuple[str | None, str] | None:
    """The `filepath` and the layer that format 1 gave a dataset."""
    example = name.replace("{name}", "")
    for kind in every_kind():
        for known, store in kind.stores.items():
            if known == name or (example != name and known.startswith(example)):
                path = store.path if isinstance(store, Stored) else ""
                path = path.replace(f"/{known.removeprefix(example)}.png", "/{name}.png")
                path = path.replace("models.zip", "models.pkl")
                return f"${{globals:folder}}/{path}", kind.layer_of(known)
    return None


def _translated(name: str, entry: dict[str, object], file: str) -> str:
    public = PUBLIC.get(str(entry["type"]).rpartition(".")[2])
    if not (declared := _declared(name)) and public:
        return yaml.safe_dump({name: entry | {"type": public}}, sort_keys=False).strip()
    if not declared or not str(entry.get("reader", "butfor.")).startswith("butfor."):
        raise ButforError(
            f"The entry '{name}' in {file} is built on a class that butfor no longer has. Give it "
            "one of Kedro's dataset types, or remove it, and upgrade again."
        )
    stock = {"filepath": declared[0], "metadata": {"kedro-viz": {"layer": declared[1]}}}
    edits = {key: entry[key] for key in stock if entry.get(key, stock[key]) != stock[key]}
    ours = {"type": "butfor.datasets.StudyDataset", "name": name, "study": "${study:}"}
    return yaml.safe_dump({name: ours | edits}, sort_keys=False).strip() if edits else ""
