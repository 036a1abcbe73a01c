"""Running decisions' rules over files. Each file is read once, however many rules cover it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from decisionpack.formats.globs import matcher
from decisionpack.formats.rules import compiled
from decisionpack.formats.text import decode, encoding_of
from decisionpack.model import Entry, Location, Rule

_MOST_PER_FILE = 20
Read = Callable[[str], bytes]


@dataclass
class Outcome:
    """`places` break a `forbid`. `covered` counts the files in the rule's globs."""

    entry: Entry
    rule: Rule
    covered: int = 0
    places: list[Location] = field(default_factory=list)
    is_due: bool = False
    is_met: bool = False

    @property
    def lacks_what_it_requires(self) -> bool:
        return bool(self.rule.require) and self.is_due and not self.is_met


def run_rules(
    decided: Sequence[Entry], files: Collection[str], chosen: Collection[str] | None, read: Read, before: Read | None
) -> list[Outcome]:
    """`chosen` are the files to judge (None for all), deleted ones included. With `before`, only what is new counts.

    A `require` is met by any file, so it looks at all of them, but only once a chosen file is in its globs.
    """
    outcomes = [
        Outcome(entry, rule, is_due=chosen is None)
        for entry in decided
        if entry.decision
        for rule in entry.decision.rules
    ]
    by_globs: dict[tuple[str, ...], list[Outcome]] = {}
    for outcome in outcomes:
        by_globs.setdefault(outcome.rule.paths, []).append(outcome)

    def covering(file: str) -> list[Outcome]:
        name = file.encode(errors="replace").decode()
        return [outcome for globs, some in by_globs.items() if matcher(globs).match_file(name) for outcome in some]

    for file in chosen or ():
        for outcome in covering(file):
            if outcome.rule.require and not outcome.is_due:
                outcome.is_due = not before or bool(compiled(outcome.rule.require).search(_searchable(before(file))))
    for file in files:
        applying = covering(file)
        for outcome in applying:
            outcome.covered += 1
        is_chosen = chosen is None or file in chosen
        if wanted := [one for one in applying if (is_chosen if one.rule.forbid else one.lacks_what_it_requires)]:
            _examine(file, _searchable(read(file)), wanted, before)
    return outcomes


def _examine(file: str, content: bytes, outcomes: list[Outcome], before: Read | None) -> None:
    for outcome in outcomes:
        if outcome.rule.require:
            outcome.is_met = bool(compiled(outcome.rule.require).search(content))
        elif outcome.rule.forbid and (found := list(_matching_lines(outcome.rule.forbid, content))):
            old = (
                Counter(text for _, text in _matching_lines(outcome.rule.forbid, _searchable(before(file))))
                if before
                else Counter()
            )
            new = []
            for line, text in found:
                old[text] -= 1
                new += [Location(path=file.encode(errors="replace").decode(), line=line, quote=text[:200])] * (
                    old[text] < 0
                )
            outcome.places += new[:_MOST_PER_FILE]


def _searchable(content: bytes) -> bytes:
    """UTF-8 with plain line ends. A binary file has no text."""
    if encoding_of(content) != "utf-8" or not content.isascii() or b"\r" in content:
        content = decode(content, "").text.encode()
    return b"" if b"\0" in content[:8000] else content


def _matching_lines(pattern: str, content: bytes) -> Iterator[tuple[int, str]]:
    line, counted_to, position = 1, 0, 0
    while position < len(content) and (match := compiled(pattern).search(content, position)):
        at = (
            match.start() + len(match.group()) - len(match.group().lstrip()) if match.group().strip() else match.start()
        )
        start = content.rfind(b"\n", 0, at) + 1
        end = content.find(b"\n", at) % (len(content) + 1)
        line, counted_to = line + content.count(b"\n", counted_to, start), start
        # A comma that a new last entry adds doesn't make an old line new.
        yield line, content[start:end].decode(errors="replace").strip().rstrip(",")
        position = max(end + 1, match.end())
