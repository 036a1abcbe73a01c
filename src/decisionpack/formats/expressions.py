"""Regular expressions in rules. They run on RE2, whose matching time is linear in the text."""

from functools import lru_cache
from typing import Any

from decisionpack.errors import MissingLibraryError


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """A pattern for UTF-8 bytes, that matches within a line."""
    try:
        import re2
    except ImportError:
        raise MissingLibraryError("google-re2") from None

    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    try:
        return re2.compile(b"(?m)" + pattern.encode(), options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(
            f"not a usable pattern ({problem}). Use RE2 syntax: no look-around or back-references"
        ) from None
