"""Where all the readings of a project leave its proposals, as this checkout sees them."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from decisionpack.errors import InputError
from decisionpack.formats.text import is_file_inside, read_bytes
from decisionpack.limits import MAX_DOCUMENT_BYTES
from decisionpack.model import Entry, Location, Outdated, Stated
from decisionpack.plans.files import File
from decisionpack.plans.quotes import QuoteFinder
from decisionpack.plans.sources import PlanDocument
from decisionpack.project import LedgerView


class Proposals:
    def __init__(self, root: Path, ledger: LedgerView) -> None:
        self._root, self._ledger = root, ledger
        self._readings = ledger.distillations()
        self.versions_read = {version for reading in self._readings for version in reading.read}

    @cached_property
    def settled(self) -> list[Entry]:
        """All that a person has adopted or declined, in this clone or another."""
        return [entry for entry in self._ledger.entries(["answered", "revoked"]) if entry.question.is_distilled]

    @property
    def has_had_a_reading(self) -> bool:
        return bool(self.versions_read or self.settled) or any(reading.proposals for reading in self._readings)

    @cached_property
    def waiting(self) -> dict[str, Stated]:
        """By id. One whose quotes are all gone, or only on another branch, is left out."""
        proposed: dict[str, Stated] = {}
        for reading in self._readings:
            proposed = {name: proposal for name, proposal in proposed.items() if name not in reading.ended}
            proposed |= {proposal.proposal: proposal for proposal in reading.proposals}
        for entry in self.settled:
            proposed.pop(entry.question.source.ref, None)
        waiting = {}
        for name, proposal in proposed.items():
            if places := still_there(self._root, proposal.places):
                waiting[name] = proposal.but(place=places[0], other_places=tuple(places[1:]))
        return waiting

    def outdated(self, standing: Iterable[Entry]) -> list[tuple[Entry, Outdated]]:
        claims: dict[str, Outdated] = {}
        for reading in self._readings:
            claims = {name: claim for name, claim in claims.items() if name not in reading.ended}
            claims |= {claim.decision: claim for claim in reading.outdated}
        claimed = ((entry, claims.get(entry.decision.id)) for entry in standing if entry.decision and entry.binds)
        return [(entry, claim) for entry, claim in claimed if claim and still_there(self._root, claim.evidence)]


def still_there(root: Path, places: Iterable[Location]) -> list[Location]:
    """The quotes that their documents still hold, at the lines where they stand now."""
    found = []
    for place in places:
        try:
            content = (
                read_bytes(root / place.path, place.path, MAX_DOCUMENT_BYTES)
                if is_file_inside(root, place.path)
                else b""
            )
        except InputError:
            continue
        if quote := QuoteFinder({place.path: PlanDocument(File(place.path, content))}).found_again(place):
            found.append(place.but(line=quote.place.line))
    return found
