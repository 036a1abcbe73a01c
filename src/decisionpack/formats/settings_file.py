"""Editing `decisionpack.toml`, so that its comments and its layout stay."""

from collections.abc import Sequence
from pathlib import Path

import tomlkit

from decisionpack.formats.edits import edited, newline_of

_HEADING = "# Part of the plan, beside the spec folders that dpack finds by itself.\n"
_EXPORT = "# Write each decision to decisions/ as it is made, for you to commit.\nexport = true\n"


def add_to_plan(file: Path, entries: Sequence[str]) -> None:
    def add(text: str) -> str:
        document = tomlkit.parse(text)
        if "plan" in document:
            listed = document.item("plan")
            assert isinstance(listed, list)
            listed.extend(entries)
            return tomlkit.dumps(document)
        # First in the file, since a key after a table would belong to that table.
        added = _HEADING + tomlkit.dumps({"plan": entries})
        return added.replace("\n", newline_of(text)) + text

    edited(file.parent, file.name, add).save()


def with_export(text: str) -> str:
    """A person's own value stays."""
    return text if "export" in tomlkit.parse(text) else _EXPORT.replace("\n", newline_of(text)) + text


def without_export(text: str) -> str:
    return text.replace(_EXPORT.replace("\n", newline_of(text)), "", 1)
