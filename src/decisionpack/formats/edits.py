"""A change to a user's file that keeps its encoding and every byte that is not meant to change."""

import codecs
import difflib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from decisionpack.errors import RefusedError
from decisionpack.formats.text import decode, encoding_of, read_bytes, write_atomically


@dataclass(frozen=True)
class Edit:
    path: Path
    name: str
    before: bytes
    after: bytes
    goes_if_empty: bool = False

    @property
    def changes(self) -> bool:
        return self.before != self.after

    def diff(self) -> str:
        old, new = (decode(content, self.name).text.splitlines() for content in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, f"a/{self.name}", f"b/{self.name}", lineterm=""))

    def save(self) -> None:
        if _content(self.path, self.name) != self.before:
            raise RefusedError(f"{self.name} changed meanwhile, so it was left alone. Run the command again.")
        if not self.after and self.goes_if_empty and not self.path.is_symlink():
            self.path.unlink()
            with suppress(OSError):
                for folder in self.path.parents[: self.name.count("/")]:
                    folder.rmdir()
            return
        # A link to a shared file stays a link.
        write_atomically(self.path.resolve(), self.after)


def edited(root: Path, name: str, *changes: Callable[[str], str]) -> Edit:
    """Each change gets the text with its own line ends, and without a byte order mark. A missing file is empty."""
    before = _content(root / name, name)
    encoding = encoding_of(before)
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if before.startswith(codecs.BOM_UTF16_LE) else "-be"
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = before.decode(encoding, errors)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    changed = text.removeprefix(mark)
    for change in changes:
        changed = change(changed)
    changed = mark + changed
    return Edit(root / name, name, before, before if changed == text else changed.encode(encoding, errors))


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def appended(text: str, block: str) -> str:
    """With an empty line between the two."""
    if not text:
        return block
    newline = newline_of(text)
    return text.removesuffix(newline) + newline + newline + block


def _content(path: Path, name: str) -> bytes:
    return read_bytes(path, name) if path.exists() else b""
