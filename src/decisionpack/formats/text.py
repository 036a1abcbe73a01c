"""Reading text as editors and shells really save it, and writing it atomically."""

import codecs
import os
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from decisionpack.errors import InputError
from decisionpack.git.folders import git_folder
from decisionpack.limits import MAX_FILE_BYTES, MAX_RETRIES

# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Text(NamedTuple):
    """A file's text with `\\n` line ends. `name` is how messages refer to the file."""

    name: str
    text: str
    warnings: tuple[str, ...] = ()


def read_bytes(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise InputError.at(name, "", "this is a folder", "Name a file.")
        with path.open("rb") as file:
            return within_limit(file.read(limit + 1), name, limit)
    except FileNotFoundError:
        raise InputError.at(name, "", "no such file", "Check the path, or create the file.") from None
    except OSError as error:
        raise InputError.at(name, "", f"can't be read: {error.strerror}", "Check its path and permissions.") from None


def is_file_inside(root: Path, name: str) -> bool:
    """`root` must be resolved. A link that loops or leads outside is no file of ours."""
    target = Path(os.path.realpath(root / name))
    return target.is_relative_to(root) and os.path.isfile(target)  # noqa: PTH113 - never raises


def within_limit(content: bytes, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    if len(content) > limit:
        raise InputError.at(name, "", f"too large: the limit is {limit // 2**20} MiB", "Split it into smaller files.")
    return content


def read_text(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> Text:
    return decode(read_bytes(path, name, limit), name)


def encoding_of(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 still shows: the ASCII that our formats begin with has a zero beside each byte.
    start = content[:4]
    if len(start) == 4 and start.count(0) == 2:
        if start[1] == start[3] == 0:
            return "utf-16-le"
        if start[0] == start[2] == 0:
            return "utf-16-be"
    return "utf-8"


def decode(content: bytes, name: str) -> Text:
    encoding = encoding_of(content)
    warnings: tuple[str, ...] = ()
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        text = content.decode(encoding, "dpack-windows" if encoding == "utf-8" else "replace")
        line = content[: error.start].count(b"\n") + 1
        warnings = (f"{name}:{line}: invalid {encoding.upper()} was repaired. Save the file as UTF-8.",)
    return Text(name, text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), warnings)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Stray bytes in UTF-8 are nearly always Windows-1252: a pasted quote, dash or accented letter."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("dpack-windows", _as_windows_1252)


def printable_line(text: str) -> str:
    """With one space for each run of spaces, line ends and control characters."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def relative_name(path: Path | str, start: Path | str = ".") -> str:
    """With forward slashes on every system. On Windows, a path on another drive stays whole."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:
        path = str(path)
    return path.replace(os.path.sep, "/")


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, also after a crash."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A killed process leaves its draft, and git's own folder is the one place from which nobody commits it.
        # That folder may be read-only, or on another disk.
        with suppress(OSError, InputError):
            if hidden := next(filter(None, map(git_folder, path.absolute().parents)), None):
                _write_through(hidden, path, content)
                return
        _write_through(path.parent, path, content)
    except OSError as error:
        cure = "Check the folder's permissions and free space; the earlier file is unchanged."
        raise InputError.at(str(path), "", f"can't be written: {error.strerror}", cure) from None


def _write_through(folder: Path, path: Path, content: bytes) -> None:
    draft = folder / f".dpack-{os.urandom(4).hex()}.tmp"
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for retries_left in reversed(range(MAX_RETRIES + 1)):
        try:
            draft.replace(path)
            return
        except PermissionError:
            # Windows refuses while a reader or a virus scanner has the file open.
            if not retries_left:
                raise
            time.sleep(0.1)
