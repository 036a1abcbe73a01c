"""Globs, matched as .gitignore patterns are, and in linear time."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pathspec import GitIgnoreSpec

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_EXPANSIONS = 200
# One glob of a list, such as either half of "lib/**, src/*.{ts,tsx}". A comma in braces or brackets belongs to it.
_LISTED = re.compile(r"(?: \\. | \{ (?:[^{}] | \{[^{}]*\})*+ \} | \[ [^][]*+ \] | [^,] )+", re.VERBOSE)
# A slash inside a glob ties it to the root already, as in "/src/**". In "/Makefile" only the first one does.
_NEEDLESS_SLASH = re.compile(r"^(!?)/(?=[^/]+/[^/])")


def split_globs(text: str) -> list[str]:
    """The globs in a text that a person or a host's rule file wrote: "/lib/**, src/**" holds two."""
    return [_NEEDLESS_SLASH.sub(r"\1", glob.strip()) for glob in _LISTED.findall(text) if glob.strip()]


@lru_cache(maxsize=4096)
def is_a_glob(glob: str) -> bool:
    """A range that runs backwards, as in "[a-Z]", can't be compiled."""
    try:
        GitIgnoreSpec.from_lines(_patterns([glob]), backend="simple")
    except (ValueError, re.error):
        return False
    return True


@lru_cache(maxsize=1024)
def matcher(globs: tuple[str, ...]) -> GitIgnoreSpec:
    """`*.{ts,tsx}` works too, since agents write it. What is no glob matches nothing."""
    return GitIgnoreSpec.from_lines(_patterns(filter(is_a_glob, globs)), backend="re2")


def _patterns(globs: Iterable[str]) -> list[str]:
    patterns = [glob.removeprefix("./") if glob != "." else "**" for glob in globs]
    while len(patterns) < _MOST_EXPANSIONS and any(map(_BRACES.search, patterns)):
        patterns = [expanded for pattern in patterns for expanded in _expanded(pattern)]
    return [pattern.rstrip("\\") for pattern in patterns if pattern != "!"]


def _expanded(pattern: str) -> list[str]:
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    return [pattern[: braces.start()] + choice + pattern[braces.end() :] for choice in braces[1].split(",")]
