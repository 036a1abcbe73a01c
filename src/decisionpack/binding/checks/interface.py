"""What a check is given, and what it must do."""

import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from decisionpack.formats import syntax
from decisionpack.formats.text import decode

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_Derived = TypeVar("_Derived")


class Hit(NamedTuple):
    """`quote` tells it from other hits in its file, wherever its line moves."""

    line: int
    quote: str


class File:
    """It is read and parsed at most once, and only if a check asks."""

    def __init__(self, path: str, read: Callable[[str], bytes], is_there: Callable[[str], bool]) -> None:
        self.path = path
        self._read, self._is_there = read, is_there
        self._derived: dict[object, Any] = {}

    @property
    def exists(self) -> bool:
        return self._is_there(self.path)

    @cached_property
    def text(self) -> str:
        return decode(self._read(self.path), self.path).text

    @cached_property
    def tree(self) -> "SgNode":
        return syntax.parse(syntax.code_in(self.path, self.text), syntax.grammar_of(self.path))

    def beside(self, name: str) -> "File":
        """A file that this one names. It has no text unless it is in the project."""
        return File(posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name)), self._read, self._is_there)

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
