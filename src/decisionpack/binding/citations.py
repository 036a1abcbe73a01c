"""Code that cites a decision by its id, though that decision has since been revoked or changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from decisionpack.binding.view import LedgerView
from decisionpack.binding.work import is_ours, shown
from decisionpack.cache import remembered, stamp_of
from decisionpack.errors import InputError
from decisionpack.formats.file_names import DATA, MARKDOWN
from decisionpack.git.files import Git
from decisionpack.git.history import History
from decisionpack.language.words import joined
from decisionpack.model import Entry, Location, unique

# A whole id: DEC-001, DEC-platform-001 or DEC-001-3f9a, but no part of SPEC-DEC-001.
_ID = re.compile(r"(?<!\w) (?<!\w-) ([A-Z]+ (?:-[a-z]+)? -[0-9]{3,9}) (?:-[0-9a-f]{4,20})? (?!\w)", re.VERBOSE)
_PLACES_NAMED = 20


def stale_citations(ledger: LedgerView, entries: Sequence[Entry]) -> Iterator[str]:
    """One warning for each of these decisions that has any."""
    changes = {entry.uid: _changed_at(ledger, entry) for entry in entries}
    for entry, places in _citations(ledger.root, [entry for entry in entries if changes[entry.uid]]):
        what, cure = "revoked", "Take the id out, and see whether the code should stay."
        if entry.status != "revoked":
            what, cure = "superseded", "See that the code follows the new decision, and update the line."
            places = [place for place in places if _is_older(ledger.root, place, changes[entry.uid])]
        if places:
            named = joined((shown(str(place)) for place in places), most=_PLACES_NAMED)
            yield f"Warning: {entry.id} was {what}, but is cited at {named}. {cure}"


def _citations(root: Path, entries: Sequence[Entry]) -> list[tuple[Entry, list[Location]]]:
    by_alias: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_alias[entry.alias].append(entry)
    series = unique(alias.rpartition("-")[0] for alias in by_alias)
    found: dict[str, list[Location]] = defaultdict(list)
    with suppress(InputError):  # Nothing matches, or there is no git.
        for path, number, text in Git(root).grep([f"{name}-" for name in series]) if series else ():
            for match in _ID.finditer(_citing_part(path, text)):
                for entry in by_alias.get(match[1], ()):
                    if entry.is_named(match[0]):
                        found[entry.uid].append(Location.model_construct(path=path, line=number))
    return [(entry, list(unique(found[entry.uid]))) for entry in entries if entry.uid in found]


def _citing_part(path: str, line: str) -> str:
    """Documents, reports and logs tell of decisions, and don't rest on them. In data, only a comment cites."""
    if is_ours(path) or path.casefold().endswith((*MARKDOWN, ".json", ".log")):
        return ""
    return line.partition("#")[2] if path.casefold().endswith(DATA) else line


def _changed_at(ledger: LedgerView, entry: Entry) -> float:
    """Since when the answer has been what it is. 0 if it never was another: an amendment is no change of mind."""
    if not (standing := entry.decision) or not standing.supersedes:
        return 0

    def search() -> float:
        history = sorted(ledger.decisions_on(entry), key=lambda made: len(made.supersedes), reverse=True)
        alike = [standing, *takewhile(standing.says_the_same_as, history)]
        has_changed = standing.revokes or len(alike) <= len(history)
        return (alike[-1].at or entry.asked_at).timestamp() if has_changed else 0

    return remembered(float, search, standing.id)


def _is_older(root: Path, place: Location, moment: float) -> bool:
    """A line that is not committed is as old as its file."""
    file = root / place.path

    def committed_at() -> list[int]:
        with suppress(InputError):
            return [line.at if line.commit else 0 for line in History(root).blame(place.path)]
        return []

    with suppress(OSError):
        if file.stat().st_mtime < moment:
            return True
    times = remembered(list[int], committed_at, str(file), stamp_of(file))
    return any(0 < at < moment for at in times[place.line - 1 : place.line])
