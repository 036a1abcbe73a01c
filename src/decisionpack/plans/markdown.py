"""A Markdown file as a list of blocks, each with its lines, its headings and its place in a list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from decisionpack.model import Location
from decisionpack.plans.vocabulary import MARKER

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_WHOLE_FILE_FENCE = re.compile(r"\A\s*(`{3,}) ?(?:markdown|md)[ \t]*\n(.*\n)\1`*\s*\Z", re.DOTALL)
# A comment, or the code in which "<!--" is only text.
_COMMENT_OR_CODE = re.compile(
    r"(?P<code>^[ \t]*+(?P<fence>```|~~~).*?(?:\n[ \t]*+(?P=fence)|\Z)|`[^`\n]++`)|<!--(?:(?!<!--|-->).)*+-->",
    re.DOTALL | re.MULTILINE,
)
_TABLE_LINE = re.compile(r"^[ \t>]*+\|.*`.*", re.MULTILINE)
_YAML_KEY = re.compile(r"\s*(?:#.*\n\s*)*[\w\"'-]+:")
# "[FEATURE NAME]", "{short title}" or "<Project name>".
_PLACEHOLDER_TITLE = re.compile(
    r"(?<![\w`/])[\[{<](?:FEATURE|PROJECT|[\w ]{0,30}(?:name|title)\b[^\]}>]{0,80})[\]}>](?!\()", re.I
)
_CHECKBOX = re.compile(r"\[([ xX~-])\]\*?\s+")
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,500}\)")
_EMPHASIS = re.compile(
    # The look-ahead lets ordinary characters fail at once.
    r"(?=[*_~])(?:\*\*|(?<!\w)__(?=[^\W_])|(?<=[^\W_])__(?!\w)|(?<![\w*])\*(?=\S)|(?<=\S)\*(?![\w*])|"
    r"^_(?!_)|(?<!_)_$|~~)"
)


@dataclass(eq=False)
class Block:
    """`text` is the source without list and heading marks. A list item's own text is its first paragraph."""

    kind: Literal["heading", "paragraph", "item", "row", "header", "code"]
    line: int
    text: str = ""
    headings: tuple["Block", ...] = ()
    parent: "Block | None" = None
    children: list["Block"] = field(default_factory=list)
    # A heading's level, an item's typed number, a fence's language.
    level: int = 0
    number: str = ""
    language: str = ""
    checked: bool | None = None
    cells: dict[str, str] = field(default_factory=dict)

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text.split("\n"), self.line)

    def descendants(self) -> Iterator["Block"]:
        for child in self.children:
            yield child
            yield from child.descendants()


@dataclass
class Document:
    path: str
    module: str
    source: str
    front_matter: str
    blocks: list[Block]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].casefold()

    @cached_property
    def has_markers(self) -> bool:
        """One search of the whole text spares two of every block."""
        return bool(re.search(MARKER, re.sub(r"\n[\s>]*|\u00a0", " ", self.source), re.IGNORECASE))

    @property
    def is_a_template(self) -> bool:
        """Its title was never filled in."""
        title = next((block.text[:300] for block in self.blocks if block.kind == "heading"), "")
        return bool(_PLACEHOLDER_TITLE.search(title))

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    def at(self, line: int, quote: str = "") -> Location:
        return Location(path=self.path, line=line, quote=quote)

    def section(self, heading: Block) -> list[Block]:
        return [block for block in self.blocks if heading in block.headings]


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """One line, without emphasis and link targets."""
    text = _LINK.sub(r"\1", text.strip()) if "](" in text else text.strip()
    return " ".join(_EMPHASIS.sub("", text).split())


def parse_markdown(path: str, module: str, text: str) -> Document:
    if fenced := _WHOLE_FILE_FENCE.match(text):
        text = "\n" * text.count("\n", 0, fenced.start(2)) + fenced[2]
    front = _FRONT_MATTER.match(text)
    # Two rules with text between them are no front matter.
    if front and (not _YAML_KEY.match(front[1]) or re.search(MARKER, front[1], re.IGNORECASE)):
        text, front = text.replace(front[0], f"***\n{front[1]}***\n", 1), None
    body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
    if "<!--" in body:
        body = _COMMENT_OR_CODE.sub(lambda found: found["code"] or "\n" * found[0].count("\n"), body)
    body = _TABLE_LINE.sub(_with_escaped_pipes, body).replace("\u00a0", " ")
    return Document(path, module, text, front[1] if front else "", _Outline().read(_parser().parse(body)))


def _with_escaped_pipes(row: re.Match[str]) -> str:
    """Authors mean a pipe in a code span as text, though CommonMark would end the cell there."""
    return re.sub(r"`[^`]++`", lambda code: re.sub(r"(?<!\\)\|", r"\\|", code[0]), row[0])


@cache
def _parser() -> MarkdownIt:
    # Only blocks are needed. HTML is left off so that Markdown inside <details> is still read.
    return MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).enable("table").disable("inline")


class _Outline:
    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._headings: tuple[Block, ...] = ()
        self._items: list[Block] = []
        self._columns: list[str] = []

    def read(self, tokens: list[Token]) -> list[Block]:
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else 0
            if token.type == "heading_open":
                self._heading(line, int(token.tag[1]), tokens[index + 1].content)
            elif token.type == "paragraph_open":
                self._paragraph(line, tokens[index + 1].content)
            elif token.type == "list_item_open":
                self._items.append(self._add(Block("item", line, number=token.info)))
            elif token.type == "list_item_close":
                self._items.pop()
            elif token.type == "tr_open":
                end = next(at for at in range(index, len(tokens)) if tokens[at].type == "tr_close")
                cells = [cell.content for cell in tokens[index:end] if cell.type == "inline"]
                self._row(line, cells, is_header=tokens[index - 1].type == "thead_open")
            elif token.type in ("fence", "code_block"):
                start = line + (token.type == "fence")
                self._add(Block("code", start, token.content, language=token.info.strip().casefold()))
        return self._blocks

    def _add(self, block: Block) -> Block:
        block.headings = self._headings
        if self._items:
            block.parent = self._items[-1]
            block.parent.children.append(block)
        self._blocks.append(block)
        return block

    def _heading(self, line: int, level: int, text: str) -> None:
        self._headings = tuple(heading for heading in self._headings if heading.level < level)
        self._headings += (self._add(Block("heading", line, text, level=level)),)

    def _paragraph(self, line: int, text: str) -> None:
        item = self._items[-1] if self._items else None
        if not item or item.text or item.children:
            self._add(Block("paragraph", line, text))
            return
        box = _CHECKBOX.match(text)
        item.line, item.text = line, text[box.end() :] if box else text
        item.checked = box[1] in "xX" if box else None

    def _row(self, line: int, cells: list[str], *, is_header: bool) -> None:
        if is_header:
            self._columns = [plain(cell).casefold() or f"column {at}" for at, cell in enumerate(cells)]
            self._add(Block("header", line, " | ".join(cells)))
        else:
            self._add(Block("row", line, " | ".join(cells), cells=dict(zip(self._columns, cells, strict=False))))
