"""Text that stays text in GitHub-flavoured Markdown, outside a table.

GitHub finds mentions, references and emoji after it has parsed the Markdown, so a backslash doesn't stop them. A code
span does, and leaves the words as they can be copied.
"""

import re
from itertools import count, groupby

from decisionpack.formats.text import printable_line
from decisionpack.language.words import shortened

# What has a meaning anywhere in a line.
_MARKUP = re.compile(
    r"""[\\`*_~\[\]<>&|@#$]
    | :. | www\.                # :tada:, https://example.com, www.example.com
    | gh-\d | [0-9a-f]{7}       # an issue, a commit""",
    re.VERBOSE | re.IGNORECASE,
)
# What begins a list or a rule at the start of a line, such as "-" and "1.".
_BLOCK_MARK = re.compile(r"[-+=]+|\d+[.)]")
# A word, or the writer's own `code` with the marks around it.
_WORD = re.compile(r"""[("“]? (?P<code>`[^`]+`) [)"”.,;]* :? (?!\S) | \S+""", re.VERBOSE)


def code(text: str, most: int) -> str:
    """One span, of at most `most` characters."""
    return _span(shortened(printable_line(text), most) or "…")


def prose(text: str, most: int) -> str:
    """One line of at most `most` characters, in which each word that could be markup is code."""
    words = _WORD.finditer(shortened(printable_line(text), most))
    parts: list[str] = []
    for is_markup, run in groupby(words, _could_be_markup):
        said = " ".join(word[0] for word in run)
        if is_markup:
            inside = said.rstrip(".,;")
            said = _span(inside) + said[len(inside) :]
        parts.append(said)
    return " ".join(parts)


def _could_be_markup(word: re.Match[str]) -> bool:
    if word["code"]:
        return False
    return bool(_MARKUP.search(word[0]) or (word.start() == 0 and _BLOCK_MARK.fullmatch(word[0])))


def _span(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    taken = set(re.findall("`+", text))
    fence = next("`" * length for length in count(1) if "`" * length not in taken)
    return f"{fence} {text} {fence}"
