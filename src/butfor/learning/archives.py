"""Zip archives whose bytes follow from their content alone, skops's among them.

skops is imported only when needed, since it takes seconds to list the types that it trusts.
"""

import io
import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from butfor.errors import ButforError

MOST_BYTES = 2**31
_SCHEMA = "schema.json"


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)  # which, unlike a bare name, is not stamped with the time
            entry.create_system = 3  # Unix, on any system
            archive.writestr(entry, content, ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(content: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise ButforError(f"The stored models unpack to over {MOST_BYTES // 2**30} GiB.")
        return {name: archive.read(name) for name in archive.namelist()}


def from_estimator(estimator: Any) -> bytes:
    """In skops's format, with objects and files numbered in order instead of by their address."""
    import skops.io

    files = unzipped(skops.io.dumps(estimator))
    numbers: dict[int, int] = {}
    names: dict[str, str] = {}

    def renumbered(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__loader__") == "JsonNode":
            del node["__id__"]  # whether equal texts are one object depends on where the fit ran
        elif "__loader__" in node:
            if "__id__" in node:
                node["__id__"] = numbers.setdefault(node["__id__"], len(numbers) + 1)
            if file := node.get("file"):
                node["file"] = names.setdefault(file, f"{len(names)}{PurePath(file).suffix}")
        return node

    schema = json.dumps(json.loads(files[_SCHEMA], object_hook=renumbered)).encode()
    return zipped({_SCHEMA: schema} | {new: files[old] for old, new in names.items()})


def untrusted_types(content: bytes) -> list[str]:
    import skops.io

    unzipped(content)  # for its limit on size
    types: list[str] = skops.io.get_untrusted_types(data=content)
    return types


def to_estimator(content: bytes) -> Any:
    import skops.io

    return skops.io.loads(content, trusted=untrusted_types(content))
