"""Finding a model's quote in the plan. White space, emphasis and typographic marks don't count."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import Protocol

from decisionpack.errors import InputError
from decisionpack.model import Location
from decisionpack.plans.sources import paths_that_may_be

# The ">" of a block quote, white space, emphasis, escapes and invisible marks. An underscore inside a name counts.
_IGNORED = re.compile(r"^[ \t>]*>|[\s*`\\\u200b-\u200d\ufe0f\ufeff]+|(?<![^\W_])_+|_++(?![^\W_])", re.MULTILINE)
_ALIKE = {
    **dict.fromkeys(map(ord, "'‘’‚‛“”„‟«»"), '"'),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
}
_SHORTEST = 3
_DOCUMENTS_KEPT = 500
_MOST_OCCURRENCES = 2000
# How far off a line number may be, where it has to tell several occurrences apart.
_A_LITTLE_OFF = 10


class Quotable(Protocol):
    @property
    def text(self) -> str: ...


@dataclass(frozen=True)
class Quote:
    """`place` holds the document's own words. `lines` identify the lines that they touch, wherever those move."""

    place: Location
    lines: frozenset[tuple[str, str]]
    span: range


def squeezed(text: str) -> str:
    # The same result, many times quicker, for most lines.
    if text.isascii() and "_" not in text and ">" not in text:
        return "".join(text.split()).replace("*", "").replace("`", "").replace("\\", "").replace("'", '"')
    return _IGNORED.sub("", unicodedata.normalize("NFC", text)).translate(_ALIKE)


class _Searchable:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = unicodedata.normalize("NFC", text).split("\n")
        self._squeezed = list(map(squeezed, self._lines))
        self._starts = [0, *accumulate(map(len, self._squeezed))]
        self._whole = "".join(self._squeezed)

    def occurrences(self, wanted: str) -> Iterator[range]:
        for match in islice(re.finditer(re.escape(wanted), self._whole), _MOST_OCCURRENCES):
            # "4 days" is not in "14 days".
            if not (self._is_inside_a_number(match.start()) or self._is_inside_a_number(match.end())):
                yield range(*match.span())

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def quote(self, span: range) -> Quote:
        first, last = self.line_at(span[0]), self.line_at(span[-1])
        lines = self._lines[first - 1 : last]
        lines[-1] = lines[-1][: self._column(span[-1]) + 1]
        lines[0] = lines[0][self._column(span[0]) :]
        words = " ".join(
            " ".join(re.sub(r"^[ \t>]*>", "", line) if at else line for at, line in enumerate(lines)).split()
        )
        # A mark whose partner lies outside the quote would only be noise.
        tidy = words.replace("**", "").replace("`", "" if words.count("`") % 2 else "`")
        # It must be found again, so a leading ">" is escaped.
        forms = (tidy, words, f"\\{words}")
        words = next((form for form in forms if squeezed(form) == self._whole[span.start : span.stop]), words)
        touched = frozenset((self.path, name) for name in self._line_names[first - 1 : last] if name)
        return Quote(Location(path=self.path, line=first, quote=words), touched, span)

    def line_name(self, line: int) -> str:
        return self._line_names[line - 1] if line <= len(self._line_names) else ""

    @cached_property
    def _line_names(self) -> list[str]:
        """A line's words, and which of the lines with those words it is."""
        seen: Counter[str] = Counter()
        names = []
        for line in self._squeezed:
            seen[line] += 1
            names.append(line and f"{line} {seen[line]}")
        return names

    def _column(self, offset: int) -> int:
        line = self.line_at(offset) - 1
        column = offset - self._starts[line]
        for ignored in _IGNORED.finditer(self._lines[line]):
            if ignored.start() > column:
                break
            column += len(ignored[0])
        return column

    def _is_inside_a_number(self, offset: int) -> bool:
        if not offset or not re.fullmatch(r"\d\d", self._whole[offset - 1 : offset + 1]):
            return False
        return self.line_at(offset - 1) == self.line_at(offset) and self._column(offset - 1) + 1 == self._column(offset)


# One reply is verified and then run, by two finders.
_searchable = lru_cache(maxsize=_DOCUMENTS_KEPT)(_Searchable)


class QuoteFinder:
    def __init__(self, documents: Mapping[str, Quotable], whose: str = "the plan") -> None:
        self.documents, self._whose = documents, whose

    def verified(self, path: str, line: int | None, words: str) -> Quote:
        """Raises `InputError` with what the model should do about it."""
        if path not in self.documents:
            raise InputError(f"{path} is not a document of {self._whose}. Cite only those, by their listed path")
        if len(wanted := squeezed(words)) < _SHORTEST:
            raise InputError(f"the quote from {path} is too short to find. Quote a few whole words")
        document = self._open(path)
        spans = self._nearest_first(document, wanted, line or 1)
        if not spans:
            elsewhere = next((other for other in self.documents if any(self._open(other).occurrences(wanted))), None)
            cure = (
                f"It is in {elsewhere}"
                if elsewhere
                else "Copy one unbroken stretch exactly, with no ellipsis or translation"
            )
            raise InputError(f"“{words[:80]}” is not in {path}. {cure}")
        distances = {at: abs(at - (line or 1)) for at in (document.line_at(span[0]) for span in spans)}
        nearest, *others = distances.values()
        if others and (line is None or nearest > _A_LITTLE_OFF or nearest == others[0]):
            lines = ", ".join(map(str, sorted(distances)[:8]))
            raise InputError(f"“{words[:80]}” is in {path} at lines {lines}. Give the line that you mean")
        return document.quote(spans[0])

    def found_again(self, place: Location) -> Quote | None:
        """Where a quote that was verified stands now. If its file is gone, one of that name may be it, moved."""
        found = [
            self._open(path).quote(spans[0])
            for path in paths_that_may_be(place.path, self.documents)
            if (spans := self._nearest_first(self._open(path), squeezed(place.quote), place.line))
        ]
        return found[0] if len(found) == 1 else None

    def copies_of(self, place: Location) -> int:
        return len(list(self._open(place.path).occurrences(squeezed(place.quote))))

    def line_at(self, place: Location) -> tuple[str, str]:
        """In the form of `Quote.lines`."""
        return place.path, self._open(place.path).line_name(place.line) if place.path in self.documents else ""

    def _open(self, path: str) -> _Searchable:
        return _searchable(path, self.documents[path].text)

    @staticmethod
    def _nearest_first(document: _Searchable, wanted: str, line: int) -> list[range]:
        spans = document.occurrences(wanted) if wanted else ()
        return sorted(spans, key=lambda span: abs(document.line_at(span[0]) - line))
