"""Turning one entry of a reply into a proposal, or refusing it with a reason that a model can act on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from decisionpack.assignments.adopt.proposals import Proposals
from decisionpack.assignments.adopt.reply import Distilled, NoLongerTrue
from decisionpack.assignments.evidence import Citations
from decisionpack.binding.proofs import proved
from decisionpack.errors import InputError
from decisionpack.formats.shapes import validated
from decisionpack.language.footprints import rules_of_order
from decisionpack.model import Entry, Location, Outdated, Stated, fingerprint, unique


class Verifier:
    """`by` names the model."""

    def __init__(
        self, root: Path, citations: Citations, proposals: Proposals, standing: Sequence[Entry], by: str
    ) -> None:
        self._root, self._citations, self._proposals, self._by = root, citations, proposals, by
        self._standing = {entry.id.casefold(): entry for entry in standing}
        self._waiting = {name.casefold(): name for name in proposals.waiting}

    def decision(self, data: Any, name: str) -> Stated:
        """Its `replaces` holds the fingerprints of standing decisions, and the ids of proposals that wait."""
        entry = validated(Distilled, data, name)
        places = [quote.place for quote in self._citations.verified(entry.evidence, name)]
        replaced = [self._replaced(other, f"{name}: replaces") for other in entry.replaces]
        paths, rules, problems = unique(entry.paths), [], []
        for index, proof in enumerate(entry.rules):
            try:
                rules.append(proved(proof, f"{name}.rules[{index}]", self._root, paths))
            except InputError as problem:
                problems.append(str(problem))
        if problems:
            raise InputError("\n".join([*problems, f"{name}: if no exact rule exists, send the decision without it."]))
        # The same words with another check or scope are a new proposal, if they are to replace a standing decision.
        standing = sorted(set(replaced).difference(self._proposals.waiting))
        identity = fingerprint(entry.text.casefold().rstrip("."), *standing)
        return Stated(
            text=entry.text,
            reason=entry.reason,
            paths=paths,
            rules=unique(rules) or rules_of_order(entry.text, paths),
            core=entry.core,
            place=places[0],
            other_places=tuple(places[1:]),
            proposal=f"P-{identity[:8]}",
            by=self._by,
            replaces=unique(replaced),
        )

    def outdated(self, data: Any, name: str) -> tuple[str, Outdated]:
        """With the id that it names. A proposal binds nothing yet, so taking it back needs no evidence."""
        claim = validated(NoLongerTrue, data, name)
        if proposal := self._waiting.get(claim.id.casefold()):
            return proposal, Outdated(decision=proposal, why=claim.why, evidence=())
        entry = self._entry(claim.id, f"{name}: id")
        assert entry.decision
        if not claim.evidence:
            raise InputError(f"{name}: evidence: quote what shows that {entry.id} no longer holds.")
        places = tuple(quote.place for quote in self._citations.verified(claim.evidence, name))
        return entry.id, Outdated(decision=entry.decision.id, why=claim.why, evidence=places)

    def settled_as(self, proposal: Stated) -> Entry | None:
        """What a person has adopted or declined already, in these words or from these very quotes."""
        for entry in self._proposals.settled:
            source = entry.question.source
            has_its_quotes = not proposal.replaces and _quotes(source.locations) == _quotes(proposal.places)
            if source.ref == proposal.proposal or has_its_quotes:
                return entry
        return None

    def _replaced(self, name: str, place: str) -> str:
        return self._waiting.get(name.casefold()) or self._entry(name, place).question.fingerprint

    def _entry(self, name: str, place: str) -> Entry:
        if name.casefold() not in self._standing:
            raise InputError(f"{place}: {name[:50]} is no standing decision. Use an id from the assignment.")
        return self._standing[name.casefold()]


def _quotes(places: Sequence[Location]) -> set[tuple[str, str]]:
    return {(place.path, place.quote) for place in places}
