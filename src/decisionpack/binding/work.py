"""The files that a check looks at: all of them, or what has changed, on disk or in git's index."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from decisionpack.binding.manifests import format_of
from decisionpack.errors import InputError
from decisionpack.formats.file_names import INDEX_NAMES, QUESTION_FILES, RECORD_NAME, RECORDS_FOLDER
from decisionpack.formats.text import decode, encoding_of, is_file_inside, read_bytes
from decisionpack.git.files import Git
from decisionpack.git.history import History

_OUR_OUTPUT = (
    *(f"reconciliation/{node}.json" for node in (*QUESTION_FILES, "decisions")),
    *(f"{RECORDS_FOLDER}/{name}" for name in (*INDEX_NAMES, ".gitattributes")),
    "skills/decisionpack/SKILL.md",
    ".sarif",
)
# As far as git looks to tell a binary file.
_TELLING_BYTES = 8000


class Work:
    """`paths` are relative to `root`. With no `staged`, `since` or `uncommitted`, the work is every file.

    With `whole`, a model reads the files as they are, and not what has changed in them.
    """

    def __init__(
        self,
        root: Path,
        paths: Sequence[str] = (),
        *,
        staged: bool = False,
        since: str | None = None,
        uncommitted: bool = False,
        whole: bool = False,
    ) -> None:
        if whole and (staged or since or not paths):
            raise InputError("--whole takes the files or folders to read, such as `src/`, and no --staged or --since.")
        self.root, self.staged, self.whole = root, staged, whole
        self._git = Git(root)
        self._on_disk: set[str] = set()
        self._paths = [self._inside(path) for path in paths]
        self.base = self._git.fork_point(since) if since else self._git.head() if uncommitted or staged else None
        # Each changed path, and git's letter for it.
        self.changed = self._git.changed(self.base, staged=staged) if self.base else None

    def as_a_change(self) -> "Work":
        return self if self.base else Work(self.root, self._paths, uncommitted=True)

    @property
    def is_everything(self) -> bool:
        return not self._paths and self.changed is None

    def paths_in(self, folder: str) -> list[str]:
        """What of the work lies in a folder at the top."""
        if not self._paths or "." in self._paths:
            return [folder]
        return [path for path in self._paths if f"{path}/".startswith(f"{folder}/")]

    def holds(self, file: str) -> bool:
        named = not self._paths or any(path in (".", file) or file.startswith(f"{path}/") for path in self._paths)
        return named and (self.changed is None or file in self.changed)

    @cached_property
    def all_files(self) -> list[str]:
        """Also those that are no part of the work, or that a sparse checkout has left out."""
        if self.changed is not None:
            # The change names the untracked files, so the folders need not be walked again.
            letters = dict.fromkeys(self._git.tracked(), "") | self.changed
            return sorted(name for name, letter in letters.items() if letter != "D" and not is_ours(name))
        from decisionpack.formats.tree import Tree

        files = Tree(self.root).files()
        self._on_disk = set(files)
        with suppress(InputError):
            unseen = set(self._git.tracked()).difference(files)
            files += (name for name in unseen if not is_ours(name) and self.has(name))
        return sorted(name for name in files if not is_ours(name))

    @cached_property
    def manifests(self) -> list[str]:
        return list(filter(format_of, self.all_files))

    @cached_property
    def left_out(self) -> set[str]:
        with suppress(InputError):
            return set(self._git.left_out())
        return set()

    @cached_property
    def files(self) -> list[str]:
        """Without deleted ones. Of those left out, only changed ones: git might have to download all the others."""
        if self.changed is None:
            return [name for name in self.all_files if self.holds(name) and name not in self.left_out]
        present = (name for name, change in self.changed.items() if change != "D" and self.holds(name))
        return sorted(name for name in present if not is_ours(name) and (self.staged or self.has(name)))

    def has(self, file: str) -> bool:
        return file in self._on_disk or file in self.left_out or is_file_inside(self.root, file)

    def read(self, file: str) -> bytes:
        """A binary file has no text, however large it is."""
        if not self.staged and file not in self.left_out and self.has(file):
            with suppress(OSError), open(f"{self.root}/{file}", "rb") as opened:  # noqa: PTH123 - paths cost time
                start = unless_binary(opened.read(_TELLING_BYTES))
                if len(start) < _TELLING_BYTES:
                    return start
        return unless_binary(self.raw(file))

    def raw(self, file: str) -> bytes:
        if self.staged:
            return self._git.content("", file)
        if file not in self.left_out:
            return read_bytes(self.root / file, file) if self.has(file) else b""
        if (content := self._git.contents("", [file]).get(file)) is None:
            raise InputError.at(file, "", "git could not give it", "Add it to this sparse checkout.")
        return content

    def text_if_any(self, file: str) -> str:
        with suppress(InputError):
            return decode(self.read(file), file).text
        return ""

    def before(self, file: str) -> bytes:
        return unless_binary(self.raw_before(file))

    def raw_before(self, file: str) -> bytes:
        was_there = (self.changed or {}).get(file) != "A"
        return self._git.content(self.base, file) if was_there and self.base else b""

    def ages_of_lines(self, file: str) -> Counter[int]:
        """By line number, and only for comparing: a new line has 0."""
        ages = Counter[int]()
        with suppress(InputError):
            earlier = self.before(file) if self.base else self._git.content("HEAD", file)
            before, now = earlier.splitlines(), self.read(file).splitlines()
            if before != now:
                # An old line still has the neighbours that it had.
                known, pairs = set(pairwise(before)), enumerate(pairwise(now), 1)
                ages.update(number for first, pair in pairs if pair in known for number in (first, first + 1))
            else:
                lines = History(self.root).blame(file)
                latest = max((line.at for line in lines), default=0)
                ages.update({number: latest - line.at + 1 for number, line in enumerate(lines, 1) if line.commit})
        return ages

    def predecessors(self, file: str) -> Iterable[tuple[str, Callable[[str], bytes]]]:
        """Each earlier state that may excuse a violation in the file: its name then, and how files read then."""
        return ()

    def later_names(self, files: Collection[str]) -> dict[str, str]:
        """What each file is called now, by git's renames: committed, staged, and in the folder."""
        names = {file: file for file in files}
        if not files:
            return names
        history = History(self.root)
        with suppress(InputError):
            seen: set[str] = set()
            while not seen.issuperset(names.values()):
                seen.update(names.values())
                names = _renamed(files, history.committed_renames(seen))
            uncommitted = dict(history.renames("HEAD") + history.renames("--cached"))
            names = {file: uncommitted.get(name, name) for file, name in names.items()}
        return names

    def _inside(self, path: str) -> str:
        full = (self.root / path).resolve() if path.isprintable() else None
        if not full or not full.is_relative_to(self.root) or not full.exists():
            raise InputError(f"{path!r} is no file or folder inside the project, {self.root}.")
        return full.relative_to(self.root).as_posix()


def _renamed(files: Collection[str], renames: Sequence[tuple[str, str]]) -> dict[str, str]:
    names = {file: file for file in files}
    for old, new in renames:
        names |= {file: new for file, name in names.items() if name == old}
    return names


def shown(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="replace").decode()


def is_ours(file: str) -> bool:
    """Records, reports and the pack's output quote what they forbid, and the skill has examples of it."""
    return bool(RECORD_NAME.search(file)) or file.endswith(_OUR_OUTPUT)


def unless_binary(content: bytes) -> bytes:
    start = content[:_TELLING_BYTES]
    return b"" if "\0" in start.decode(encoding_of(start), "replace") else content
