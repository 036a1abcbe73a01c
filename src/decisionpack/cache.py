"""Results by the digest of all that they depend on. A missing, damaged or unwritable cache only costs time."""

import hashlib
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from decisionpack.digests import digest

_Result = TypeVar("_Result")
_DAY = 86_400
_KEPT_FOR = 30 * _DAY
# What a result may depend on, beside its inputs.
_LIBRARIES = ("markdown_it", "yaml", "snowballstemmer", "pathspec", "re2", "ast_grep_py")


def cache_file(*parts: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "decisionpack", *parts).expanduser()


def recall(file: Path, key: str = "") -> bytes:
    """Empty unless the file is whole, and was remembered under `key`."""
    try:
        seal, _, content = file.read_bytes().partition(b"\n")
    except OSError:
        return b""
    return content if seal == _seal(key, content) else b""


def remember(file: Path, content: bytes, key: str = "") -> None:
    # A torn write breaks the seal, so this needs no lock and no sync. The draft spares a reader at the same moment.
    draft = file.with_name(f"{file.name}.{os.urandom(4).hex()}")
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(_seal(key, content) + b"\n" + content)
        draft.replace(file)
    _sweep(file.parent)


def remembered(shape: type[_Result], compute: Callable[[], _Result], *inputs: object, slot: str = "") -> _Result:
    """`compute()`, which must depend on nothing but `inputs`. A result replaces the earlier one in its `slot`."""
    from pydantic_core import to_json

    try:
        key = hashlib.sha256(to_json([_code_version(), str(shape), inputs])).hexdigest()
        file = cache_file("plans", hashlib.sha256(os.fsencode(slot)).hexdigest() if slot else key)
    except (ValueError, RuntimeError):  # A name that is not Unicode, or no home folder.
        return compute()
    adapter = _adapter(shape)  # type: ignore[arg-type]
    if content := recall(file, key):
        known: _Result = adapter.validate_json(content)
        return known
    result = compute()
    with suppress(ValueError):
        remember(file, adapter.dump_json(result, exclude_defaults=True), key)
    return result


def stamp_of(file: Path | str) -> str:
    """It changes with the file, and is empty if there is none."""
    with suppress(OSError, ValueError):
        status = os.lstat(file)
        return f"{status.st_size}-{status.st_mtime_ns}"
    return ""


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()


@cache
def _adapter(shape: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


@cache
def _code_version() -> str:
    """Changes with any edit to this package, and not only with a release."""
    from importlib.util import find_spec

    ours = (
        Path(folder, name)
        for folder, _, names in os.walk(Path(__file__).parent)
        for name in names
        if not folder.endswith("__pycache__")
    )
    theirs = (Path(spec.origin) for spec in map(find_spec, _LIBRARIES) if spec and spec.origin)
    stamps = [(status.st_mtime_ns, status.st_size) for status in map(Path.stat, [*sorted(ours), *theirs])]
    return digest(sys.version, stamps)


@cache
def _sweep(folder: Path) -> None:
    """Once a day, remove what was written long ago."""
    marker = folder / "swept"
    with suppress(OSError):
        if not marker.exists() or marker.stat().st_mtime < time.time() - _DAY:
            marker.touch()
            for file in folder.iterdir():
                if file.stat().st_mtime < time.time() - _KEPT_FOR:
                    file.unlink()
