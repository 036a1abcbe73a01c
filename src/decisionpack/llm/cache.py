"""Models' results by the digest of their input. Losing the cache only costs time."""

import os
from contextlib import suppress
from pathlib import Path

from decisionpack.errors import InputError
from decisionpack.formats.text import write_atomically


def cache_file(*parts: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "decisionpack", *parts)


def recall(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""


def remember(file: Path, content: bytes) -> None:
    with suppress(InputError):
        write_atomically(file, content)
