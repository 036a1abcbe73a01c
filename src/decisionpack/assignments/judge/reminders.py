"""At the end of a turn: the decisions without a rule that the change touches."""

from collections.abc import Sequence

from decisionpack.assignments.judge.changes import Piece
from decisionpack.binding.cards import COMMONPLACE, Card
from decisionpack.formats.globs import Scope

_SHARED_WORDS_THAT_TOUCH = 2
_FEW_WORDS = 3


def touched(cards: Sequence[Card], pieces: Sequence[Piece]) -> list[Card]:
    """Those that plainly concern a piece which no model has judged for them, the closest first."""
    scored = [(max((_closeness(card, piece) for piece in pieces), default=0), card) for card in cards if not card.rules]
    return [card for closeness, card in sorted(scored, key=lambda pair: -pair[0]) if closeness]


def _closeness(card: Card, piece: Piece) -> float:
    is_named = bool(card.paths) and Scope(card.paths).holds(piece.path)
    if (card.is_limited and not is_named) or piece.digest in card.judged:
        return 0
    words = {word for word in card.words if not word.isdigit()} - COMMONPLACE
    shared = len(words & piece.words)
    enough = 1 if len(words) <= _FEW_WORDS else _SHARED_WORDS_THAT_TOUCH
    return is_named + shared / (len(words) + 1) if is_named or shared >= enough else 0
