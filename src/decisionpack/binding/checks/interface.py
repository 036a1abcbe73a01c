"""What a check is given, and what it must do."""

import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from decisionpack.formats import syntax
from decisionpack.formats.embedded import code_in
from decisionpack.formats.text import decode

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from decisionpack.model import Rule as Rule
else:

    class Rule(SimpleNamespace):
        """A rule's fields, as the snapshot holds them. Checks take either, so that a hook needn't load Pydantic."""

        __hash__, __eq__ = object.__hash__, object.__eq__


_Derived = TypeVar("_Derived")


class Hit(NamedTuple):
    """`quote` tells it from other hits in its file, wherever its line moves."""

    line: int
    quote: str


class Place(NamedTuple):
    path: str
    line: int
    quote: str


class File:
    """It is read and parsed at most once, and only if a check asks.

    `others` keeps the files that checks look up beside it, such as a `tsconfig.json`. One run's files may share it.
    """

    def __init__(
        self,
        path: str,
        read: Callable[[str], bytes],
        is_there: Callable[[str], bool],
        others: dict[str, "File"] | None = None,
    ) -> None:
        self.path = path
        self._read, self._is_there = read, is_there
        self._others = {} if others is None else others
        self._derived: dict[object, Any] = {}

    @cached_property
    def exists(self) -> bool:
        return self._is_there(self.path)

    @cached_property
    def text(self) -> str:
        return decode(self._read(self.path), self.path).text

    @cached_property
    def code(self) -> str:
        return code_in(self.path, self.text)

    @cached_property
    def tree(self) -> "SgNode":
        return syntax.parse(self.code, syntax.grammar_of(self.path))

    def at(self, path: str) -> "File":
        """Another file, by its path from the root. It has no text unless it is in the project."""
        if path not in self._others:
            self._others[path] = File(posixpath.normpath(path), self._read, self._is_there, self._others)
        return self._others[path]

    def beside(self, name: str) -> "File":
        """A file that this one names."""
        return self.at(posixpath.join(posixpath.dirname(self.path), name))

    def nearest(self, *names: str) -> "File | None":
        """A file with one of these names, in this one's folder or the closest above it."""
        folders = self.path.split("/")[:-1]
        paths = ("/".join([*folders[:depth], name]) for depth in range(len(folders), -1, -1) for name in names)
        return next((file for file in map(self.at, paths) if file.exists), None)

    def derived(self, derive: Callable[["File"], _Derived]) -> _Derived:
        """What several rules of one kind all need."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        result: _Derived = self._derived[derive]
        return result


class Check(Protocol):
    """One rule's way to look at a file."""

    def reads(self, path: str) -> bool:
        """Whether it has anything to say about a file of this name."""

    def hits(self, file: File) -> Iterable[Hit]:
        """Where the file has what the rule names. Raises `InputError` for a file that it can't make sense of."""
