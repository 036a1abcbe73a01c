"""A file's text without its comments: by the syntax tree where there is a grammar, and else by Pygments."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from decisionpack.formats.embedded import blank
from decisionpack.formats.syntax import grammar_of, is_a_component, is_a_kind, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_KINDS = ("comment", "line_comment", "block_comment", "multiline_comment", "documentation_comment", "js_comment")
_DOCSTRING = {"kind": "string", "inside": {"kind": "expression_statement"}}
_INSIDE_HTML = {"script_element": "typescript", "style_element": "css"}
# Pygments has several lexers for these endings, or none of their own.
_LEXERS = {".sql": "sql", ".prisma": "protobuf", ".env": "bash", ".csproj": "xml", ".razor": "html", ".cshtml": "html"}
_Span = tuple[int, int]


def has_own_grammar(path: str) -> bool:
    """Whether places in its syntax tree are places in its text."""
    return bool(grammar_of(path)) and not path.casefold().endswith((".ipynb", ".razor", ".cshtml"))


def without_parsed_comments(path: str, text: str, tree: "SgNode") -> str:
    """Python's docstrings count as comments. Every line keeps its number."""
    spans = list(_comments(tree, grammar_of(path)))
    if is_a_component(path):
        code = tree.text().rjust(tree.range().end.index)
        in_markup = _comments(parse(text, "html"), "html")
        spans += [(start, end) for start, end in in_markup if not code[start:end].strip()]
    return _without(text, spans)


def without_lexed_comments(path: str, text: str) -> str:
    """A file of an unknown kind is left as it is."""
    from pygments.token import Comment

    if not (lexer := _lexer(PurePosixPath(path).name)):
        return text
    spans, position = [], 0
    for _, token, words in lexer.get_tokens_unprocessed(text + "\n"):
        if token in Comment and token not in (Comment.Preproc, Comment.PreprocFile):
            spans.append((position, position + len(words)))
        position += len(words)
    return _without(text, spans)


def _comments(tree: "SgNode", grammar: str, offset: int = 0) -> Iterator[_Span]:
    rules: list[Any] = [{"kind": kind} for kind in _KINDS if is_a_kind(kind, grammar)]
    if grammar == "python":
        rules.append(_DOCSTRING)
    for node in tree.find_all(any=rules):
        yield offset + node.range().start.index, offset + node.range().end.index
    if grammar == "html":
        for element, inner in _INSIDE_HTML.items():
            for node in tree.find_all(kind="raw_text", inside={"kind": element}):
                yield from _comments(parse(node.text(), inner), inner, node.range().start.index)


@lru_cache(maxsize=1024)
def _lexer(name: str) -> Any:
    from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name

    ending = ".env" if name.startswith(".env") else PurePosixPath(name).suffix.casefold()
    if alias := _LEXERS.get(ending):
        return get_lexer_by_name(alias)
    lexer = find_lexer_class_for_filename(name)
    return lexer() if lexer else None


def _without(text: str, spans: list[_Span]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            parts += [text[position:start], blank(text[max(start, position) : end])]
            position = end
    return "\n".join(line.rstrip() for line in "".join([*parts, text[position:]]).split("\n"))
