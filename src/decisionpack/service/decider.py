"""A person's decisions, and all that follows from one."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from decisionpack.binding.branches import fates
from decisionpack.binding.citations import stale_citations
from decisionpack.errors import DecisionPackError, InputError, RefusedError
from decisionpack.git.folders import repositories_in
from decisionpack.ledger import answers
from decisionpack.ledger.imports import Merged
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Decision, Entry, Judgement, Location, PackKey, Record, Rule, Stale, Stated, unique
from decisionpack.project import Project
from decisionpack.service import objections
from decisionpack.service.aftermath import decisions_made
from decisionpack.service.completion import Notice, complete_packs
from decisionpack.service.objections import Objection
from decisionpack.service.submissions import Submission


@dataclass
class Outcome:
    """Each entry's `similar` holds the standing decisions that it contradicts. Beside entries, objections only warn."""

    entries: list[Entry] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    refusal: DecisionPackError | None = None
    notices: list[Notice] = field(default_factory=list)
    stale: Stale | None = None

    @property
    def status(self) -> Literal["saved", "needs confirmation", "refused"]:
        if self.refusal:
            return "refused"
        return "needs confirmation" if self.objections and not self.entries else "saved"

    @property
    def entry(self) -> Entry:
        return self.entries[0]

    @property
    def warnings(self) -> list[Notice]:
        return [*(Notice(f"Warning: {objection}", is_a_problem=True) for objection in self.objections), *self.notices]

    def unless_refused(self) -> Self:
        if self.refusal:
            raise self.refusal
        return self


class Decider:
    """Only surfaces that a person drives construct one. `channel` is recorded with each decision.

    `running` is a pack whose own run is under way, and will complete it.
    """

    def __init__(self, project: Project, channel: str, *, running: PackKey | None = None) -> None:
        self._project, self._running = project, running
        self._person = project.as_person(channel)
        self.ledger = project.view_of(self._person)
        self._exported_until = self._person.position() if project.exports_at_once else None

    def submit(self, *given: Submission | Stated, confirmed: Collection[str] = (), unattended: bool = False) -> Outcome:
        """The one way to answer, supersede and decide. Several answers, or several statements, are saved all or none.

        `confirmed` are the keys of the objections that the person has seen. An `unattended` caller, such as a script,
        can't confirm any, so its words are saved and the objections come back as warnings.
        """
        outcome = self._submit(given, confirmed, unattended=unattended)
        outcome.notices = self._complete(outcome.entries)
        return outcome

    def _submit(self, given: Sequence[Submission | Stated], confirmed: Collection[str], *, unattended: bool) -> Outcome:
        try:
            raised = [] if unattended else [objection for item in given for objection in self.objections_to(item)]
            if unconfirmed := [
                objection for objection in raised if not objection.key or objection.key not in confirmed
            ]:
                return Outcome(objections=unconfirmed)
            before, saved = self._save(given)
        except (InputError, RefusedError) as error:
            return Outcome(refusal=error)
        outcome = Outcome(saved)
        # Comparing costs time, and nobody reads more warnings than a sitting has questions.
        for at, item in enumerate(given[:QUESTIONS_PER_SITTING]):
            found = self._objections(item, before or saved[at], saved[at].decision) if unattended else raised
            saved[at] = saved[at].but(similar=unique(objection.against for objection in found if objection.against))
            outcome.objections += found if unattended else []
        outcome.stale = self.ledger.stale(before.uid) if before else None
        return outcome

    def objections_to(self, item: Submission | Stated) -> list[Objection]:
        """What `submit` would want confirmed. It raises what `submit` would be refused for."""
        if isinstance(item, Stated):
            return list(objections.to_a_statement(self._project, self.ledger, item))
        entry = self.ledger.get(item.typed.question)
        if item.remark is not None or (entry.status in ("answered", "withdrawn") and not item.supersedes):
            return []
        return self._objections(item, entry, answers.decide(entry, item.answer_to(entry), self._person.actor))

    def _objections(self, item: Submission | Stated, before: Entry, decision: Decision | None) -> list[Objection]:
        if isinstance(item, Stated):
            return self.objections_to(item)
        return list(objections.to_an_answer(self._project, self.ledger, before, item, decision)) if decision else []

    def _save(self, given: Sequence[Submission | Stated]) -> tuple[Entry | None, list[Entry]]:
        """Returns the entry as it was before a supersede, and those saved."""
        if statements := [item for item in given if isinstance(item, Stated)]:
            fingerprints = {name for stated in statements for name in (stated.question.fingerprint, *stated.replaces)}
            self.ledger.take_in(lambda question: question.fingerprint in fingerprints)
            return None, self._person.decide(statements)
        submissions = [item for item in given if isinstance(item, Submission)]
        if len(submissions) != 1 or (submissions[0].is_plain and self._project.has_a_ledger):
            return None, self._save_plain(submissions)
        (submission,) = submissions
        entry = self.ledger.for_writing(submission.typed.question)
        if submission.remark is not None:
            return None, [self._person.discuss(entry.uid, submission.remark)]
        if submission.supersedes:
            return entry, [self._person.supersede(submission.answer_to(entry))]
        saved = self._person.answer([submission.answer_to(entry)])
        if submission.note:
            self._person.defer(submission.note)
        return None, saved

    def _save_plain(self, submissions: Sequence[Submission]) -> list[Entry]:
        """The ledger finds each question itself, so that it can list every wrong id at once."""
        # The first answer stands, also when it came with a pull.
        if self.ledger.overlay().records:
            for submission in submissions:
                self.ledger.for_writing(submission.typed.question)
        return self._person.answer([submission.typed for submission in submissions]) if submissions else []

    def submit_each(self, group: Iterable[tuple[Submission, Collection[str]]]) -> tuple[Outcome, list[str]]:
        """Each with what is confirmed for it. One that can't be saved holds back no other. Also returns why not."""
        together, left_out = Outcome(), []
        for submission, confirmed in group:
            outcome = self._submit([submission], confirmed, unattended=False)
            together.entries += outcome.entries
            if outcome.refusal:
                left_out.append(str(outcome.refusal).partition("\n")[0])
            elif outcome.objections:
                name = self.ledger.get(submission.typed.question).id
                left_out.append(f"{name} stays open. {outcome.objections[0].text}")
        together.notices = self._complete(together.entries)
        return together, left_out

    def accept(self, name: str, shown: Sequence[str] | None = None) -> Entry:
        """Accept what breaks the decision's rules today; with `shown`, only the places that have those `keys_of`."""
        from decisionpack.service.previews import Preview, among

        entry = self.ledger.for_writing(name)
        rules = entry.decision.rules if entry.decision else ()
        if not rules:
            raise InputError(
                f"{entry.id} has no rule, so nothing breaks one. `dpack overrule` is for a model's verdict."
            )
        if repositories_in(self._project.root):
            raise InputError(f"Accept them inside each repository, where {entry.id} has “parent” in its id.")
        preview = Preview(self._project.root, rules)
        if why := preview.why_not_run(rules):
            raise InputError(why)
        places = preview.places(rules)
        return self._exported(self._person.accept(entry.uid, places if shown is None else among(places, shown)))

    def overrule(
        self, name: str, reason: str = "", *, staged: bool = False, since: str | None = None
    ) -> list[Location]:
        """Find that the lines which a model quoted don't break the decision. Returns those lines."""
        from decisionpack.assignments.judge.cases import cases_of, subject_of
        from decisionpack.binding.work import Work

        entry = self.ledger.get(name)
        work = Work(self._project.root, staged=staged, since=since)
        cases = cases_of(self.ledger, work, [entry], only_judged=True)
        broken = [found for case in cases for found in case.broken]
        if not broken:
            raise RefusedError(
                f"No model says that a line here breaks {entry.id}. If the check had --staged, give that."
            )
        copies = unique(place for found in broken for place in found.copies)
        keys = unique(found.line.key for found in broken)
        verdict = Judgement(subject=subject_of(entry), id=entry.id, verdict="kept", why=reason, evidence=copies)
        self._person.overrule(verdict.but(lines=(), clears=keys))
        return list(copies)

    def revoke(self, name: str, reason: str = "") -> Outcome:
        entry = self._person.revoke(self.ledger.for_writing(name).uid, reason)
        return Outcome([entry], notices=self._complete([entry]), stale=self.ledger.stale(entry.uid))

    def go_back(self, name: str) -> Outcome:
        """To the decision before this one. What branches have changed, and not merged here, is taken back together."""
        entry = self.ledger.for_writing(name)
        replaced = entry.decision.supersedes if entry.decision else ()
        earlier = [decision for decision in self.ledger.decisions_on(entry) if decision.id in replaced]
        earlier.sort(key=lambda decision: len(decision.supersedes))
        fate_of = fates(self._project.root)
        if entry.decision and fate_of(entry.decision) != "merged":
            earlier = [decision for decision in earlier if fate_of(decision) == "merged"]
            if not earlier:
                return self.revoke(name, "Nothing was decided before its branch.")
        entry = self._person.go_back(entry.uid, earlier[-1].id if earlier else "")
        return Outcome([entry], notices=self._complete([entry]), stale=self.ledger.stale(entry.uid))

    def defer(self, name: str, reason: str = "") -> Entry:
        return self._person.defer(self.ledger.for_writing(name).uid, reason)

    def discuss(self, name: str, text: str) -> Entry:
        return self._person.discuss(self.ledger.for_writing(name).uid, text)

    def keep(self, name: str) -> Entry:
        return self._exported(self._person.keep(self.ledger.for_writing(name).uid))

    def add_rules(self, name: str, rules: Sequence[Rule], *, clear: bool = False) -> Entry:
        return self._exported(self._person.add_rules(self.ledger.for_writing(name).uid, rules, clear))

    def set_reach(self, name: str, *, core: bool | None, paths: Sequence[str] | None) -> Entry:
        return self._exported(self._person.set_reach(self.ledger.for_writing(name).uid, core, paths))

    def import_records(self, records: Sequence[Record]) -> tuple[Merged, list[Notice]]:
        merged = self._person.import_records(records)
        return merged, self._complete(merged.added)

    def catch_up(self) -> list[Notice]:
        """Before showing an inbox: import the records that answer its open questions, or that raise one."""
        overlay = self.ledger.overlay()
        if not overlay.records:
            return []
        waiting = {entry.question.fingerprint for entry in (*self._person.entries(), *overlay.contested)}
        return self._complete(self.ledger.take_in(lambda question: question.fingerprint in waiting))

    def _complete(self, changed: Sequence[Entry]) -> list[Notice]:
        return [
            *self._export(changed),
            *decisions_made(self.ledger, changed),
            *map(Notice, stale_citations(self.ledger, changed)),
            *complete_packs(self._project, changed, but_for=self._running),
        ]

    def _exported(self, entry: Entry) -> Entry:
        self._export()
        return entry

    def _export(self, saved: Sequence[Entry] = ()) -> list[Notice]:
        """The decision is saved already, so a file that can't be written is only a notice."""
        from decisionpack.service.exchange import export_since

        if self._exported_until is None:
            return []
        position = self._person.position()
        if position == self._exported_until and not saved:
            return []
        try:
            export_since(self._project, self.ledger, self._exported_until, saved)
        except InputError as error:
            return [Notice(f"It is saved, but not exported. {error}", is_a_problem=True)]
        self._exported_until = position
        return []
