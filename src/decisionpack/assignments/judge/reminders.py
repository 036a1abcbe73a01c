"""At the end of a turn: the decisions without a rule that the change touches, and whether it may hold a choice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from decisionpack.assignments.judge.changes import Piece
from decisionpack.binding.cards import COMMONPLACE, Card
from decisionpack.binding.manifests import format_of
from decisionpack.formats.globs import Scope

_SHARED_WORDS_THAT_TOUCH = 2
_FEW_WORDS = 3
# Less new code than this is a trivial edit.
_FEWEST_LINES, _FEWEST_WORDS = 3, 5
_COMMENT = re.compile(r"\s*(?:#(?![\[!]|include|define)|//|/?\*|--\s|<!--)")
_WORD = re.compile(r"\w+")
_PROSE = (".txt", ".rst", ".adoc")
_TEST = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$")


def touched(cards: Sequence[Card], pieces: Sequence[Piece]) -> list[Card]:
    """Those that plainly concern a piece which no model has judged for them, the closest first."""
    pieces = [piece for piece in pieces if not all(_is_idle(line.text) for line in piece.changed)]
    scored = [(max((_closeness(card, piece) for piece in pieces), default=0), card) for card in cards if not card.rules]
    return [card for closeness, card in sorted(scored, key=lambda pair: -pair[0]) if closeness]


def _is_idle(line: str) -> bool:
    return not line.strip() or bool(_COMMENT.match(line))


def _closeness(card: Card, piece: Piece) -> float:
    is_named = bool(card.paths) and Scope(card.paths).holds(piece.path)
    if (card.is_limited and not is_named) or piece.digest in card.judged:
        return 0
    words = {word for word in card.words if not word.isdigit()} - COMMONPLACE
    shared = len(words & piece.words)
    enough = 1 if len(words) <= _FEW_WORDS else _SHARED_WORDS_THAT_TOUCH
    return is_named + shared / (len(words) + 1) if is_named or shared >= enough else 0


def new_code(pieces: Sequence[Piece]) -> Iterator[tuple[str, list[str]]]:
    """For each added line that isn't only moved, wrapped or indented: its file, and its words that are new."""
    code = [
        (piece.path, line)
        for piece in pieces
        if not _TEST.search(piece.path) and (format_of(piece.path) or not piece.path.casefold().endswith(_PROSE))
        for line in piece.changed
        if not line.text.endswith("(not shown)")
    ]
    code = [(path, line) for path, line in code if not _is_idle(line.text)]
    removed = Counter(word for _, line in code if line.mark == "-" for word in _WORD.findall(line.text))
    for path, line in code:
        if line.mark == "+":
            words = _WORD.findall(line.text)
            if fresh := [word for word in words if removed[word] <= 0]:
                yield path, fresh
            removed.subtract(words)


def may_hold_a_choice(lines: Sequence[tuple[str, list[str]]]) -> bool:
    """A new dependency takes only one line."""
    if any(format_of(path) and any(map(str.isalpha, words)) for path, words in lines):
        return True
    return len(lines) >= _FEWEST_LINES and len({word for _, words in lines for word in words}) >= _FEWEST_WORDS
