"""Globs, matched as .gitignore patterns are, and in linear time."""

import re
from functools import lru_cache

from pathspec import GitIgnoreSpec

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_EXPANSIONS = 200


@lru_cache(maxsize=1024)
def matcher(globs: tuple[str, ...]) -> GitIgnoreSpec:
    """`*.{ts,tsx}` works too, since agents write it."""
    patterns = [glob.removeprefix("./") if glob != "." else "**" for glob in globs]
    while len(patterns) < _MOST_EXPANSIONS and any(map(_BRACES.search, patterns)):
        patterns = [expanded for pattern in patterns for expanded in _expanded(pattern)]
    return GitIgnoreSpec.from_lines([pattern.rstrip("\\") for pattern in patterns if pattern != "!"], backend="re2")


def _expanded(pattern: str) -> list[str]:
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    return [pattern[: braces.start()] + choice + pattern[braces.end() :] for choice in braces[1].split(",")]
