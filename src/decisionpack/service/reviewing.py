"""A review: handing out the assignment, and taking the reply. Whoever does the reading, it is this one path."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.shapes import validated
from decisionpack.language.words import joined
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Review
from decisionpack.plans.sources import Sources
from decisionpack.project import Project
from decisionpack.review.assignment import IN_PARTS, Assignment
from decisionpack.review.coverage import Coverage, Part, parts_to_read, size_of, version_of
from decisionpack.review.reply import Clash, Reply, parse_reply
from decisionpack.review.verifying import Verified, Verifier
from decisionpack.service.exchange import take_in_named
from decisionpack.service.running import Run
from decisionpack.service.scanning import coverage

__all__ = ["IN_PARTS", "Assignment", "Receipt", "Reviewing"]

_LEADS = 5
_Item = TypeVar("_Item")


@dataclass
class Taken:
    """What became of one list of a reply."""

    accepted: list[dict[str, Any]] = field(default_factory=list)
    rejected: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Receipt:
    points: Taken
    settled: Taken
    clashes: Taken
    coverage: Coverage
    warnings: list[str]

    @property
    def objections(self) -> list[str]:
        return [
            rejection["why"] for rejection in (*self.points.rejected, *self.settled.rejected, *self.clashes.rejected)
        ]

    def as_json(self) -> dict[str, Any]:
        unreviewed = self.coverage.unread_documents
        return vars(self.points) | {
            "settled": vars(self.settled),
            "clashes": vars(self.clashes),
            "unreviewed": unreviewed,
            "warnings": self.warnings,
        }


class Reviewing:
    """`ledger` acts in the reviewer's name. `run` is the pack whose questions the points become."""

    def __init__(self, project: Project, ledger: Ledger, run: Run) -> None:
        self._project, self._ledger, self.run = project, ledger, run
        self._sources = run.sources

    @classmethod
    def of(cls, project: Project, ledger: Ledger, sources: Sources, say: Callable[[str], None]) -> "Reviewing":
        @cache
        def warn(line: str) -> None:
            if not line.startswith("CP-"):
                say(line)

        own = project.as_agent("dpack", "run")
        return cls(
            project, ledger, Run(project, own, sources, out=Run.resumed(project, own, sources).nodes.out, say=warn)
        )

    def assignment(self, number: int | None = None, *, again: bool = False) -> Assignment:
        """Of one part, or of all that is unread. It runs the pack, so that the plan's questions have their ids."""
        as_of = round(time.time(), 3)
        self.run.prepare()
        parts = parts_to_read(self._project.root, self._sources, () if again else self.run.analysis.memory.reviewed)
        if number is not None and number not in range(1, len(parts_to_read(self._project.root, self._sources, ())) + 1):
            raise InputError(f"The plan has no part {number}. Those still to read: {[part.number for part in parts]}.")
        return self.for_parts([part for part in parts if number in (None, part.number)], as_of, whole=number is None)

    def for_parts(self, parts: list[Part], as_of: float, *, whole: bool = False) -> Assignment:
        self.run.refresh()
        paths = {document.path for part in parts for document in (*part.documents, *part.neighbours)}
        questions = [
            entry
            for entry in self.run.entries
            if whole or not paths.isdisjoint(place.path for place in entry.question.source.locations)
        ]
        decided = self.run.analysis.decided
        documents = self._sources.documents
        return Assignment(
            folder=str(self._sources.folder.resolve()),
            as_of=as_of,
            parts=parts,
            questions=questions,
            decisions=[
                entry for entry in decided if entry.decision and entry.decision.binds and entry not in questions
            ],
            leads=self.run.analysis.leads({one.path for part in parts for one in part.documents}, _LEADS)
            if parts
            else [],
            plan_bytes=size_of(documents.values() if whole else (documents[path] for path in paths)),
        )

    def take(self, data: Any, name: str, given: Sequence[Part] | None = None) -> Receipt:
        """Keep what can be verified. A model that was `given` its documents can't have read others."""
        reply, unknown = parse_reply(data, name)
        warnings = [f"A reply can't hold {', '.join(unknown)}; that was ignored."] if unknown else []
        verifier = Verifier(self._project.root, self._sources, self.run.known_entries(), self._ledger.actor.name)
        points, settled = Taken(), Taken()
        verified = _each(verifier.point, reply.points, "points", points)
        found_settled = _each(verifier.settled, reply.settled, "settled", settled)
        fresh = [item for item in verified.values() if not item.before]
        review = Review(
            key=self.run.tracker.key,
            points=tuple(item.question for item in fresh),
            overlaps={item.question.fingerprint: item.overlaps for item in fresh if item.overlaps},
            read=self._versions_read(reply, verifier, given, warnings),
        )
        new = set(self._ledger.record_review(review))
        self._reword(verified, points)
        self._reword(found_settled, settled)
        self.run.prepare()
        names = [
            name
            for item in (*verified.values(), *found_settled.values())
            for name in (item.question.fingerprint, *item.overlaps)
        ]
        asked = {entry.question.fingerprint: entry for entry in self._ledger.by_fingerprint(sorted(set(names)))}
        for taken, items in ((points, verified), (settled, found_settled)):
            taken.accepted = [_acceptance(index, item, asked, new) for index, item in items.items()]
        for acceptance in settled.accepted:
            acceptance["note"] = "Your answer is now the recommended option. It stays open until a person confirms it."
        clashes = Taken()
        raised = _each(self._clash, reply.clashes, "clashes", clashes)
        clashes.accepted = [{"index": index, "id": entry.id, "status": entry.status} for index, entry in raised.items()]
        return Receipt(points, settled, clashes, coverage(self._project, self._ledger, self._sources), warnings)

    def _clash(self, data: Any, name: str) -> Entry:
        clash = validated(Clash, data, name)
        take_in_named(self._project, self._ledger, clash.ids)
        return self._ledger.report_clash(*clash.ids, clash.why)

    def _versions_read(
        self, reply: Reply, verifier: Verifier, given: Sequence[Part] | None, warnings: list[str]
    ) -> tuple[str, ...]:
        documents = (
            self._sources.documents if given is None else {one.path: one for part in given for one in part.documents}
        )
        named = list(dict.fromkeys(map(verifier.document_named, reply.read)))
        if strangers := [path for path in named if path not in self._sources.documents]:
            warnings.append(f"Not documents of the plan: {joined(strangers, most=5)}.")
        read = [path for path in named if path in documents]
        if given is None and (changed := [path for path in read if self._changed_after(path, reply.as_of)]):
            warnings.append(f"Changed since the assignment, so still to be read: {joined(changed, most=5)}.")
            read = [path for path in read if path not in changed]
        return tuple(version_of(self._project.root, self._sources, documents[path]) for path in read)

    def _changed_after(self, path: str, moment: float | None) -> bool:
        with suppress(OSError):
            # A date in the future is a wrong clock, and no edit.
            return moment is not None and moment < (self._sources.folder / path).stat().st_mtime < time.time()
        return True

    def _reword(self, items: dict[int, Verified], taken: Taken) -> None:
        """A decided question stays as it was answered."""
        rewordings = {
            index: (item.question, item.before.question.wording)
            for index, item in items.items()
            if item.before and item.before.is_open
        }
        for index, (question, wording) in rewordings.items():
            try:
                self._ledger.reword([question], [wording])
            except RefusedError:
                taken.rejected.append(
                    {"index": index, "why": "Its question was answered or reworded meanwhile. Leave it."}
                )
                del items[index]
        taken.rejected.sort(key=lambda rejection: rejection["index"])


def _each(verify: Callable[[Any, str], _Item], items: Sequence[Any], name: str, taken: Taken) -> dict[int, _Item]:
    verified = {}
    for index, item in enumerate(items):
        try:
            verified[index] = verify(item, f"{name}[{index}]")
        except InputError as error:
            taken.rejected.append({"index": index, "why": str(error)})
    return verified


def _acceptance(index: int, item: Verified, asked: dict[str, Entry], new: set[str]) -> dict[str, Any]:
    name = item.question.fingerprint
    acceptance = {"index": index, "id": asked[name].id, "new": name in new, "status": asked[name].status}
    if name not in new and not item.before:
        acceptance["note"] = "That question quotes the same lines. If this is another point, quote what sets it apart."
    new.discard(name)
    if others := [asked[other].id for other in item.overlaps if other in asked]:
        acceptance["possibly_same"] = others
    return acceptance
