"""Globs, matched as .gitignore patterns are, and in linear time wherever RE2 is installed."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_EXPANSIONS = 200
# One glob of a list, such as either half of "lib/**, src/*.{ts,tsx}". A comma in braces or brackets belongs to it.
_LISTED = re.compile(r"(?: \\. | \{ (?:[^{}] | \{[^{}]*\})*+ \} | \[ [^][]*+ \] | [^,] )+", re.VERBOSE)
# A slash inside a glob ties it to the root already, as in "/src/**". In "/Makefile" only the first one does.
_NEEDLESS_SLASH = re.compile(r"^(!?)/(?=[^/]+/[^/])")
# What in a glob is not matched letter for letter: "src/*.{ts,tsx}" leaves "src/" and ".".
WILD = re.compile(r"[{\[\\].* | [*?]", re.VERBOSE)
# The commonest glob, such as "src/routes/**".
_WHOLE_FOLDER = re.compile(r"(?:\w[\w.-]*/)+\*\*", re.ASCII)

# Python would print a warning about "app/[[...slug]]/**", though only RE2 matches it.
warnings.filterwarnings("ignore", "Possible ", FutureWarning, "pathspec")


class Scope:
    """With no glob, or only exclusions, all other files are in. Compiling globs is slow, so it is the last resort."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._globs = tuple(globs)
        self._wanted = [glob for glob in self._globs if not glob.startswith("!")]

    @property
    def _matcher(self) -> "GitIgnoreSpec":
        return matcher(self._globs if self._wanted else ("**", *self._globs))

    def holds(self, path: str) -> bool:
        return bool(list(Scope.among(self, [path])))

    def among(self, paths: Sequence[str]) -> Iterator[str]:
        """`paths` must be sorted."""
        if not self._globs:
            return iter(paths)
        if all(map(_WHOLE_FOLDER.fullmatch, self._globs)):
            folders = [glob.removesuffix("/**") for glob in self._globs]
            # "0" is the character after the slash.
            runs = (paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] for folder in folders)
            return iter(dict.fromkeys(chain.from_iterable(runs)))
        # A path must hold the longest plain piece of some glob.
        pieces = {max((piece.strip("/. ") for piece in WILD.split(glob)), key=len) for glob in self._wanted}
        if pieces and all(pieces):
            paths = list(dict.fromkeys([path for piece in sorted(pieces) for path in paths if piece in path]))
        # A file's name need not be UTF-8.
        return (path for path in paths if self._matcher.match_file(path.encode(errors="replace").decode()))


def split_globs(text: str) -> list[str]:
    """The globs in a text that a person or a host's rule file wrote: "/lib/**, src/**" holds two."""
    return [_NEEDLESS_SLASH.sub(r"\1", glob.strip()) for glob in _LISTED.findall(text) if glob.strip()]


@lru_cache(maxsize=4096)
def is_a_glob(glob: str) -> bool:
    """A range that runs backwards, as in "[a-Z]", can't be compiled. Nor can "[[:alpha:]]", or dozens of braces."""
    return can_be_compiled([glob])


def can_be_compiled(globs: Sequence[str]) -> bool:
    """RE2 also limits their size together."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines(_patterns(globs), backend="best")
    except Exception:  # Each backend has an error of its own, and RE2 may not be installed.
        return False
    return True


@lru_cache(maxsize=1024)
def matcher(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    """`*.{ts,tsx}` works too, since agents write it. What is no glob matches nothing."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(_patterns(filter(is_a_glob, globs)), backend="best")


def _patterns(globs: Iterable[str]) -> list[str]:
    patterns = [glob.removeprefix("./") if glob != "." else "**" for glob in globs]
    while len(patterns) < _MOST_EXPANSIONS and any(map(_BRACES.search, patterns)):
        patterns = [expanded for pattern in patterns for expanded in _expanded(pattern)]
    return [reading.rstrip("\\") for pattern in patterns if pattern != "!" for reading in _readings(pattern)]


def _readings(pattern: str) -> list[str]:
    """Web frameworks name files so: "app/[slug]/**" also means that very folder."""
    if "[" not in pattern or "\\" in pattern:
        return [pattern]
    return [pattern, re.sub(r"[][]", r"\\\g<0>", pattern)]


def _expanded(pattern: str) -> list[str]:
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    return [pattern[: braces.start()] + choice + pattern[braces.end() :] for choice in braces[1].split(",")]
