"""The review of a plan. Each point whose quotes are verified becomes a question of its pack."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from decisionpack.assignments.evidence import parse_reply
from decisionpack.assignments.interface import Accepted, Assignment, Part, Receipt, Taken
from decisionpack.assignments.review.coverage import (
    Coverage,
    coverage,
    has_several_parts,
    parts_to_read,
    size_of,
    version_of,
)
from decisionpack.assignments.review.known import what_is_known
from decisionpack.assignments.review.mends import MendVerifier, Reported
from decisionpack.assignments.review.outline import Outliner
from decisionpack.assignments.review.reply import SCHEMA, Clash, Reply
from decisionpack.assignments.review.verifier import Verified, Verifier
from decisionpack.errors import InputError, NotAllowedError, RefusedError
from decisionpack.formats.json_text import json_bytes
from decisionpack.formats.shapes import validated
from decisionpack.language.words import joined
from decisionpack.model import Entry, Mend, Review
from decisionpack.pack.mends import finder_from_root, still_there, within
from decisionpack.pack.plan_folders import from_root, whole
from decisionpack.pack.run import PackRun
from decisionpack.project import LedgerView, Project

_LEADS = 5
_OUTLINE_BYTES = 30_000
# What a calling agent is sent in all: this, and a tenth of the plan's size.
_BASE_BYTES = 11_800
# The driver's own words, and the keys around each listed document.
_FRAME_BYTES = 500
_BYTES_TO_LIST_A_DOCUMENT = 22


class PlanReview(Assignment):
    """`run` is the pack that the points join. With `again`, what a model has read before is assigned too."""

    schema = SCHEMA
    nothing_left = "A model has read all of this plan as it is now."

    def __init__(
        self,
        project: Project,
        ledger: LedgerView,
        run: PackRun | None = None,
        *,
        only_part: int | None = None,
        again: bool = False,
    ) -> None:
        super().__init__(project, ledger)
        run = run or PackRun.resumed(project, project.as_agent("dpack", "run"), whole(project, project.root))
        self.run, self._sources, self.only_part, self._again = run, run.sources, only_part, again
        self.folder = run.sources.folder.resolve()
        self._as_of = round(time.time(), 3)
        self._parts: list[Part] | None = None
        self._outliner: Outliner | None = None

    def parts(self) -> list[Part]:
        """The first call runs the pack, so that the plan's questions have their ids."""
        if self._parts is None:
            self.run.prepare()
            root, number = self.project.root, self.only_part
            parts = parts_to_read(root, self._sources, () if self._again else self.run.analysis.memory.reviewed)
            if number and number > len(parts_to_read(root, self._sources, ())):
                raise InputError(
                    f"The plan has no part {number}. Those still to read: {[part.number for part in parts]}."
                )
            self._parts = parts
            if has_several_parts(self._sources):
                self._outliner = Outliner(self._sources.documents)
        return self._parts

    def facts(self, parts: Sequence[Part]) -> dict[str, Any]:
        return self._known(parts, _BASE_BYTES, of_all=False) | self._outline(parts, _OUTLINE_BYTES)

    def facts_for_an_agent(self, parts: Sequence[Part]) -> dict[str, Any]:
        paths = [document.path for part in parts for document in (*part.documents, *part.context)]
        frame = json_bytes([self.instructions(), SCHEMA, str(self.folder), paths], indent=None)
        room = _BASE_BYTES - len(frame) - _FRAME_BYTES - _BYTES_TO_LIST_A_DOCUMENT * len(paths)
        facts = {"as_of": self._as_of, **self._known(parts, room, of_all=not self.only_part)}
        if not self.only_part:
            return facts
        rest = size_of(document for path, document in self._sources.documents.items() if path not in paths)
        return facts | self._outline(parts, min(rest // 10, _OUTLINE_BYTES))

    def size_of(self, parts: Sequence[Part]) -> str:
        return super().size_of(parts) + (", each with an outline of the rest" if self._outliner else "")

    def _outline(self, parts: Sequence[Part], room: int) -> dict[str, Any]:
        if not self._outliner or not parts:
            return {}
        paths = {document.path for part in parts for document in (*part.documents, *part.context)}
        return {"outline": self._outliner.without(paths, room)}

    def _known(self, parts: Sequence[Part], room: int, *, of_all: bool) -> dict[str, Any]:
        self.run.refresh()
        documents, analysis = self._sources.documents, self.run.analysis
        paths = set(documents) if of_all else {each.path for part in parts for each in (*part.documents, *part.context)}
        questions = [
            entry
            for entry in self.run.entries
            if of_all or not paths.isdisjoint(place.path for place in entry.question.source.locations)
        ]
        decisions = [entry for entry in analysis.decided if entry.binds and entry not in questions]
        to_read = {document.path for part in parts for document in part.documents}
        leads = analysis.leads(to_read, _LEADS) if parts else []
        root = self.project.root
        here = still_there(self.ledger.mends(), finder_from_root(root, [self._sources]))
        shown = (within(from_root(root, self._sources, ""), mend) for mend in here)
        mends = [mend for mend in shown if any(place.path in paths for place in mend.evidence)]
        room += size_of(documents[path] for path in paths) // 10
        return what_is_known(questions, mends, decisions, leads, room)

    def coverage(self) -> Coverage:
        return coverage(self.project, self.ledger, self._sources)

    def take(self, reply: Any, name: str, part: Part | None = None) -> Receipt:
        parsed, warnings = parse_reply(Reply, reply, name, "points")
        verifier = Verifier(self.project.root, self._sources, self.run.known_entries(), self.ledger.actor.name)
        mender = self._mender(verifier)

        def verify_settled(data: Any, name: str) -> Verified | Mend:
            return mender.done(data, name) if mender.is_named_by(data) else verifier.settled(data, name)

        points, mends, settled, clashes = Taken(), Taken(), Taken(), Taken()
        verified = points.verified(parsed.points, "points", verifier.point)
        reported = mends.verified(parsed.mends, "mends", mender.mend)
        answered = settled.verified(parsed.settled, "settled", verify_settled)
        found_settled = {index: [item] for index, item in answered.items() if isinstance(item, Verified)}
        done = {index: item for index, item in answered.items() if isinstance(item, Mend)}
        if changed := [*(item.mend for item in reported.values() if item.is_new), *done.values()]:
            self.ledger.record_mends(changed)
        fresh = [item for items in verified.values() for item in items if not item.before]
        review = Review(
            key=self.run.tracker.key,
            points=tuple(item.question for item in fresh),
            overlaps={item.question.fingerprint: item.overlaps for item in fresh if item.overlaps},
            read=self._versions_read(parsed, verifier, part, warnings),
        )
        new = set(self.ledger.record_review(review))
        self._reword(verified, points)
        self._reword(found_settled, settled)
        self.run.prepare()
        items = [item for items in (*verified.values(), *found_settled.values()) for item in items]
        names = {name for item in items for name in (item.question.fingerprint, *item.overlaps)}
        asked = {entry.question.fingerprint: entry for entry in self.ledger.by_fingerprint(sorted(names))}
        points.accepted = [_accepted(index, item, asked, new) for index, items in verified.items() for item in items]
        mends.accepted = [_mend(index, item) for index, item in reported.items()]
        settled.accepted = [
            _settled(index, asked[item.question.fingerprint]) for index, (item,) in found_settled.items()
        ]
        settled.accepted += [Accepted(index, mend.id, "mended", mend.what) for index, mend in done.items()]
        clashes.accepted = [
            Accepted(index, entry.id, "clash", entry.question.headline, {"status": entry.status})
            for index, entry in clashes.verified(parsed.clashes, "clashes", self._clash).items()
        ]
        return Receipt({"points": points, "mends": mends, "settled": settled, "clashes": clashes}, warnings)

    def _mender(self, verifier: Verifier) -> MendVerifier:
        root, reviewed = self.project.root, {digest for pack in self.ledger.packs() for digest in pack.reviewed}
        unread = [each.path for part in parts_to_read(root, self._sources, reviewed) for each in part.documents]
        return MendVerifier(root, self._sources, verifier.citations, self.ledger.mends(), unread)

    def _clash(self, data: Any, name: str) -> Entry:
        clash = validated(Clash, data, name)
        first, second = (self.ledger.for_writing(side).uid for side in clash.ids)
        return self.ledger.report_clash(first, second, clash.why)

    def _versions_read(
        self, reply: Reply, verifier: Verifier, part: Part | None, warnings: list[str]
    ) -> tuple[str, ...]:
        """A model that was given its documents can't have read others."""
        documents = self._sources.documents
        named = list(dict.fromkeys(map(verifier.citations.document_named, reply.read)))
        if strangers := [path for path in named if path not in documents]:
            warnings.append(f"Not documents of the plan: {joined(strangers, most=5)}.")
        given = {document.path for document in part.documents} if part else documents
        read = [path for path in named if path in given]
        if not part and (changed := [path for path in read if self._changed_after(path, reply.as_of)]):
            warnings.append(f"Changed since the assignment, so still to be read: {joined(changed, most=5)}.")
            read = [path for path in read if path not in changed]
        return tuple(version_of(self.project.root, self._sources, documents[path]) for path in read)

    def _changed_after(self, path: str, moment: float | None) -> bool:
        with suppress(OSError):
            # A date in the future is a wrong clock, and no edit.
            return moment is not None and moment < (self.folder / path).stat().st_mtime < time.time()
        return True

    def _reword(self, verified: dict[int, list[Verified]], taken: Taken) -> None:
        """A decided question stays as it was answered."""
        for index, items in list(verified.items()):
            pairs = [(item.question, item.before) for item in items if item.before and item.before.is_open]
            if not pairs:
                continue
            try:
                self.ledger.reword([words for words, _ in pairs], [before.question.wording for _, before in pairs])
            except RefusedError:
                taken.rejected[index] = "Its question was answered or reworded meanwhile. Leave it."
                del verified[index]
            except NotAllowedError as error:
                taken.rejected[index] = str(error)
                del verified[index]


def _accepted(index: int, item: Verified, asked: dict[str, Entry], new: set[str]) -> Accepted:
    """It takes the point out of `new`, so that a second point on the same lines is a known one."""
    fingerprint = item.question.fingerprint
    entry, state = asked[fingerprint], "known"
    details: dict[str, Any] = {"new": fingerprint in new, "status": entry.status}
    if fingerprint in new:
        new.remove(fingerprint)
        state = "new"
    elif not item.before:
        details["note"] = "That question quotes the same lines. If this is another point, quote what sets it apart."
    elif entry.is_open:
        state = "improved"
    if others := [asked[other].id for other in item.overlaps if other in asked]:
        details |= {"possibly_same": others, "note": "It shares lines with those. That needs nothing from you."}
    return Accepted(index, entry.id, state, entry.question.headline, details)


def _mend(index: int, reported: Reported) -> Accepted:
    mend = reported.mend
    if reported.is_new:
        return Accepted(index, mend.id, "mend", mend.what, {"new": True})
    if mend.turned_down_by:
        note = "A person turned this down. Leave the plan as it is."
        return Accepted(index, mend.id, "declined", mend.what, {"new": False, "note": note})
    note = "That mend quotes the same lines. If this is another, quote what sets it apart."
    return Accepted(index, mend.id, "known", mend.what, {"new": False, "note": note})


def _settled(index: int, entry: Entry) -> Accepted:
    note = "Your answer is now the recommended option. It stays open until a person confirms it."
    details = {"new": False, "status": entry.status, "note": note}
    return Accepted(index, entry.id, "settled?", entry.question.headline, details)
