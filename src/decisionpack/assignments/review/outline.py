"""What a part is told of the rest of its plan: lines that can be quoted, so that a conflict across parts is found."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import pairwise

from decisionpack.formats.json_text import json_bytes
from decisionpack.language.words import terms
from decisionpack.plans.sources import PlanDocument

_LONGEST_LINE = 240
_TITLE = re.compile(r"#{1,2} +\S")
# A number by itself, and not that of a requirement or of a list's item.
_AMOUNT = re.compile(r"(?<=[ (<>=≤≥$€])\d")
_SHARE_OF_TITLES = 0.3


class Outliner:
    def __init__(self, documents: Mapping[str, PlanDocument]) -> None:
        self._documents = documents
        self._lines_of = cache(self._read)

    def without(self, paths: Collection[str], room: int) -> dict[str, list[str]]:
        """Each other document's title, and the lines that have most in common with those of `paths`, within `room`."""
        own = [line for path in paths for line in self._lines_of(path)]
        phrases = frozenset().union(*(phrases for _, _, phrases in own))
        # A line that both have is a template's, or agrees.
        seen = {text for _, text, _ in own}
        titles, ranked = [], []
        for path in (path for path in self._documents if path not in paths):
            lines = self._lines_of(path)
            titles += [(path, number, text) for number, text, _ in lines if _TITLE.match(text)][:1]
            for number, text, theirs in lines:
                if (shared := len(theirs & phrases)) and text not in seen:
                    seen.add(text)
                    ranked.append(((bool(_AMOUNT.search(text)), shared), (path, number, text)))
        ranked.sort(key=lambda pair: pair[0], reverse=True)
        first = list(_fitting(titles, int(room * _SHARE_OF_TITLES)))
        outline: dict[str, list[str]] = {}
        for path, number, text in sorted(set(_fitting([*first, *(line for _, line in ranked)], room))):
            outline.setdefault(path, []).append(f"{number}: {text}")
        return outline

    def _read(self, path: str) -> list[tuple[int, str, frozenset[tuple[str, str]]]]:
        """Each line's number, its beginning, and its pairs of neighbouring words."""
        lines = enumerate((line.strip()[:_LONGEST_LINE] for line in self._documents[path].text.split("\n")), 1)
        return [(number, text, frozenset(pairwise(terms(text)))) for number, text in lines if text]


def _fitting(lines: list[tuple[str, int, str]], room: int) -> Iterator[tuple[str, int, str]]:
    named = set()
    for path, number, text in lines:
        room -= len(json_bytes(f"{number}: {text}", indent=None)) + 2
        if path not in named:
            named.add(path)
            room -= len(json_bytes({path: []}, indent=None))
        if room < 0:
            return
        yield path, number, text
