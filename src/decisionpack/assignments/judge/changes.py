"""A change in pieces: what a model reads, and what its verdicts are remembered by."""

import re
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from decisionpack.binding.work import Work, is_ours
from decisionpack.digests import digest
from decisionpack.formats.text import decode
from decisionpack.language.words import shortened, terms

_STATUSES = {"A": "added", "D": "deleted"}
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
        return shortened(self.text, 200)


class Piece:
    def __init__(self, path: str, status: str, lines: tuple[DiffLine, ...]) -> None:
        self.path, self.status, self.lines = path, status, lines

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
            digest(self.path, line.mark, line.text)[:16]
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
    work = work.as_a_change()
    present = set(work.files)
    pieces: list[Piece] = []
    for path, letter in sorted((work.changed or {}).items()):
        is_work = path in present or (letter == "D" and work.holds(path) and not is_ours(path))
        if is_work and (only is None or path in only):
            before = decode(work.before(path), path).text
            after = "" if letter == "D" else work.text_if_any(path)
            pieces += pieces_of(
                path.encode(errors="replace").decode(), _STATUSES.get(letter, "modified"), before, after
            )
    return pieces


def pieces_of(path: str, status: str, before: str, after: str) -> Iterator[Piece]:
    """`status` is added, modified or deleted. A file without text is one line that names it."""
    if _GENERATED.search(path) or not (before or after):
        yield Piece(
            path, status, (DiffLine("-" if status == "deleted" else "+", 1, f"{path} is {status} (not shown)"),)
        )
        return
    lines: list[DiffLine] = []
    size = 0
    for line in _diff(_lines(before), _lines(after)):
        if size > _PIECE_CHARACTERS:
            yield Piece(path, status, tuple(lines))
            lines, size = [DiffLine("@", line.number, "")], 0
        lines.append(line)
        size += len(line.text) + 2
    if lines:
        yield Piece(path, status, tuple(lines))


def _lines(text: str) -> list[str]:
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
