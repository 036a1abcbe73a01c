"""A remark added at the end of a line leaves its code as it was. This is quick, and sure only of the plain cases."""

import re

from decisionpack.formats.syntax import language_of

_WITH_A_HASH = ("python", "ruby", "bash", "elixir", "yaml")
_WITH_NEITHER = ("", "css", "html", "lua")
# One with a quotation mark may be inside a string.
_AFTER_A_HASH, _AFTER_SLASHES = (re.compile(rf"(?<=\S)[ \t]++{sign}[^\"'`]*+\Z") for sign in ("#", "//"))


def without_remark(path: str, line: str) -> str:
    language = language_of(path)
    if language in _WITH_NEITHER:
        return line
    remark = _AFTER_A_HASH if language in _WITH_A_HASH else _AFTER_SLASHES
    return remark.sub("", line)
