"""What a person has said that a running conversation has yet to hear."""

import re

from decisionpack.binding.snapshot import Word
from decisionpack.language.words import counted
from decisionpack.service.context import Context, Notes
from decisionpack.service.workplace import Workplace

_NEWS = "A person has spoken since you last heard. Act on what concerns your work."
_MOST_NEWS = 5


class News:
    """Unless it `marks`, the same is said again the next time."""

    def __init__(self, place: Workplace, context: Context, *, marks: bool = True) -> None:
        self._snapshot, self._context, self._marks = place.snapshot, context, marks
        self._root = str(place.root)
        self._project = Notes(self._root)

    def start_from_now(self, *, is_new: bool) -> str:
        """For a context that gets a brief. A new one takes over the remarks that nobody has responded to."""
        self._context.put("known", self._root, value=self._standing())
        if not is_new:
            return self.answers()
        remarks = [word for word in self._snapshot.words if word.kind == "remark" and word.is_unheard]
        self._hear([word for word in self._snapshot.words if word not in remarks])
        return "" if self._context.parent else self._text(remarks, [])

    def note_reply(self, reply: str) -> None:
        """`ask` or `wait` has given this context that reply, so it cares about the questions in it."""
        ids = {*self._snapshot.waiting, *(word.id for word in self._snapshot.words)}
        named = ids.intersection(re.findall(r"[A-Z]+(?:-[a-z]+)?-\d+(?:-[0-9a-f]{4})?", reply))
        askers = {name: who for name, who in (self._project.get("askers") or {}).items() if name in ids}
        for name in named:
            askers[name] = sorted({*askers.get(name, ()), *self._context.family})
        self._project.put("askers", value=askers)
        collected = (word for word in self._snapshot.words if word.id in named)
        self._hear(
            [word for word in collected if not word.is_unheard or (word.kind == "deferral" and "deferred" in reply)]
        )

    def answers(self, *, only_own: bool = False) -> str:
        """To what this context asked, and unless `only_own`, to what nobody is known to wait for."""
        return self._text(self._words(only_own=only_own), [])

    def everything(self) -> str:
        """The answers, and what else was decided or revoked since this context last heard."""
        known, standing = self._context.get("known", self._root), self._standing()
        if known != standing and self._marks:
            self._context.put("known", self._root, value=standing)
        if known is None:
            return self.answers()
        spoken = {word.card for word in self._snapshot.words}
        cards = [card for card in self._snapshot.cards if known.get(card.fingerprint) != card.key]
        cards = [card for card in cards if card.key not in spoken and card.key not in self._context.told]
        if self._marks:
            self._context.claim(card.key for card in cards[:_MOST_NEWS])
        ended = [said for fingerprint, said in self._snapshot.revoked.items() if fingerprint in known]
        return self._text(self._words(only_own=False), [*ended, *(card.line for card in cards)])

    def _standing(self) -> dict[str, str]:
        return {card.fingerprint: card.key for card in self._snapshot.cards}

    def _words(self, *, only_own: bool) -> list[Word]:
        if not self._snapshot.words:
            return []
        heard, askers = self._context.get("heard") or (), self._project.get("askers") or {}
        takes_strays = not only_own and not self._context.parent
        return [
            word
            for word in self._snapshot.words
            if word.version not in heard
            and (
                self._context.name in askers.get(word.id, ())
                or (takes_strays and word.is_unheard and (word.card or word.id not in askers))
            )
        ]

    def _hear(self, words: list[Word]) -> None:
        """Kept apart from what was told, since a compaction doesn't make old news new."""
        if words:
            self._context.put("heard", value=[*(self._context.get("heard") or ()), *(word.version for word in words)])

    def _text(self, words: list[Word], others: list[str]) -> str:
        said = words[:_MOST_NEWS]
        if self._marks:
            won = self._context.claim(word.version for word in said)
            self._hear(said)
            self._context.claim(word.card for word in said if word.card)
            said = [word for word in said if word.version in won]
        items = [word.text for word in said] + others
        if more := items[_MOST_NEWS:]:
            items[_MOST_NEWS:] = [f"{counted(len(more), 'more decision')}: see `dpack brief`."]
        return "\n".join([_NEWS, *items]) if items else ""
