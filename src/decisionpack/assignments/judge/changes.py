"""A change in pieces: what a model reads, and what its verdicts are remembered by."""

import re
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from decisionpack.binding.work import Work, is_ours, shown
from decisionpack.digests import digest
from decisionpack.formats.text import decode
from decisionpack.language.words import shortened, terms

if TYPE_CHECKING:
    from decisionpack.model import Location

_STATUSES = {"A": "added", "D": "deleted"}
# The status of a file that is read whole, and of the lines around a break that was committed.
EXISTING = "existing"
_LINES_AROUND = 12
_LONGEST_LINE = 2000
_PIECE_CHARACTERS = 60_000
_LONGEST_COMPARED = 20_000
# That such a file came or went may matter. Its lines don't.
_GENERATED = re.compile(r"(?:\.lockb?|[-.]lock\.(?:json|yaml)|(?:^|/)go\.sum|\.min\.(?:js|css)|\.map|\.snap)\Z")


class DiffLine(NamedTuple):
    """`mark` is "+", "-" or a space, or "@" where lines are left out. `number` is its line in the file as it is now."""

    mark: str
    number: int
    text: str

    @property
    def quote(self) -> str:
        return quote_of(self.text)


def quote_of(text: str) -> str:
    return shortened(text, 200)


def line_digest(path: str, mark: str, text: str) -> str:
    return digest(path, mark, text)[:16]


class Piece:
    """`before` and `after` are all of its file's lines."""

    def __init__(
        self, path: str, status: str, lines: Sequence[DiffLine], before: Sequence[str] = (), after: Sequence[str] = ()
    ) -> None:
        self.path, self.status, self.lines = path, status, lines
        self.before, self.after = before, after

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Piece) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def changed(self) -> list[DiffLine]:
        return [line for line in self.lines if line.mark in "+-"]

    @cached_property
    def digest(self) -> str:
        """The same whether it is staged or committed, and wherever its lines move."""
        return digest(self.path, [(line.mark, line.text) for line in self.changed])[:16]

    def line_digests(self, only: tuple[int, str] | None = None) -> list[str]:
        """One for each changed line, or `only` for the one with this number and quote."""
        return [
            line_digest(self.path, line.mark, line.text)
            for line in self.changed
            if not only or (line.number, line.quote) == only
        ]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(terms(" ".join([self.path, *(line.text for line in self.changed)])))

    @cached_property
    def diff(self) -> str:
        return "\n".join(f"@@ line {line.number}" if line.mark == "@" else line.mark + line.text for line in self.lines)


def change_in(work: Work, only: Container[str] | None = None) -> list[Piece]:
    if work.whole:
        texts = ((shown(path), work.text_if_any(path)) for path in work.files if not _GENERATED.search(path))
        return [piece for path, text in texts if text for piece in pieces_of(path, EXISTING, "", text)]
    work = work.as_a_change()
    present = set(work.files)
    pieces: list[Piece] = []
    for path, letter in sorted((work.changed or {}).items()):
        is_work = path in present or (letter == "D" and work.holds(path) and not is_ours(path))
        if is_work and (only is None or path in only):
            before = decode(work.before(path), path).text
            after = "" if letter == "D" else work.text_if_any(path)
            pieces += pieces_of(shown(path), _STATUSES.get(letter, "modified"), before, after)
    return pieces


def pieces_of(path: str, status: str, before: str, after: str) -> Iterator[Piece]:
    """`status` is added, modified, deleted or existing. A file without text is one line that names it."""
    if _GENERATED.search(path) or not (before or after):
        yield Piece(path, status, [DiffLine("-" if status == "deleted" else "+", 1, unshown(path, status))])
        return
    old, new = lines_of(before), lines_of(after)
    lines: list[DiffLine] = []
    size = 0
    for line in _diff(old, new):
        if size > _PIECE_CHARACTERS:
            yield Piece(path, status, lines, old, new)
            lines, size = [DiffLine("@", line.number, "")], 0
        lines.append(line)
        size += len(line.text) + 2
    if lines:
        yield Piece(path, status, lines, old, new)


def unshown(path: str, status: str) -> str:
    return f"{path} is {status} (not shown)"


def excerpt(place: "Location", lines: Sequence[str], *, was_removed: bool) -> Piece:
    """The file's `lines` around one that was added or removed at that place."""
    first = max(place.line - _LINES_AROUND, 1)
    around = [DiffLine(" ", *pair) for pair in enumerate(lines[first - 1 : place.line + _LINES_AROUND], first)]
    above, below = around[: place.line - first], around[place.line - first :]
    changed = DiffLine("-" if was_removed else "+", place.line, place.quote)
    if not was_removed and below and below[0].quote == place.quote:
        changed = below.pop(0)._replace(mark="+")
    piece = Piece(place.path, EXISTING, [DiffLine("@", first, ""), *above, changed, *below])
    # It must not pass for the change that made the break.
    piece.digest = digest(EXISTING, piece.digest)[:16]
    return piece


def lines_of(text: str) -> list[str]:
    return [line[:_LONGEST_LINE] for line in text.removesuffix("\n").split("\n")] if text else []


def _diff(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        # Matching takes quadratic time at worst, so here a line that only moves is not seen.
        had, has = set(old), set(new)
        yield from (DiffLine("-", 1, text) for text in old if text not in has)
        yield from (DiffLine("+", number, text) for number, text in enumerate(new, 1) if text not in had)
        return
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_LINES_AROUND):
        yield DiffLine("@", group[0][3] + 1, "")
        for operation, old_start, old_end, start, end in group:
            if operation != "equal":
                yield from (DiffLine("-", min(start + 1, len(new)) or 1, text) for text in old[old_start:old_end])
            mark = " " if operation == "equal" else "+"
            yield from (DiffLine(mark, number, text) for number, text in enumerate(new[start:end], start + 1))
