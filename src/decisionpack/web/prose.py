"""Emphasis and code in a question's words. Nothing else of Markdown is on: no HTML, link or image."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks"])
_FENCED = re.compile(r"(^ *```.*?^ *```)", re.MULTILINE | re.DOTALL)
# The stars of src/*/x/*.py, **/tests/** and 2*3*4 are no emphasis: these stand before and after the first of them.
_IN_CODE_BEFORE = re.compile(r"[A-Za-z0-9/.]$")
_IN_CODE_AFTER = ("/", ".", ",", ")", "”")


def prose(text: str) -> Markup:
    """A block of code stays as it was written."""
    pieces = _FENCED.split(text)
    return Markup().join(escape(piece) if at % 2 else _inline(piece) for at, piece in enumerate(pieces))


def _inline(text: str) -> Markup:
    (line,) = _MARKDOWN.parseInline(text)
    tokens = line.children or []
    opened = []
    for at, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(_is_code(tokens, at))
        if token.nesting and (opened[-1] if token.nesting > 0 else opened.pop()):
            token.type, token.content = "text", token.markup
    return Markup(_MARKDOWN.renderer.renderInline(tokens, _MARKDOWN.options, {}))  # type: ignore[attr-defined]


def _is_code(tokens: Sequence[Token], at: int) -> bool:
    before = tokens[at - 1].content[-1:] if at else ""
    after = next((token.content for token in tokens[at : at + 5] if token.content), "")
    is_a_name = "__" in (tokens[at].markup, tokens[at + 1].markup)  # __init__.py, or a blank to fill in
    return is_a_name or bool(_IN_CODE_BEFORE.search(before)) or after.startswith(_IN_CODE_AFTER)
