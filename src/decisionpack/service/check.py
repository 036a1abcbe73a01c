"""Holding the work against the standing decisions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, get_args

from decisionpack.assignments.judge.cases import cases_of
from decisionpack.binding import records
from decisionpack.binding.branches import revoked_elsewhere, strays
from decisionpack.binding.citations import stale_citations
from decisionpack.binding.index import is_out_of_date
from decisionpack.binding.previews import accepted_by, run_usable
from decisionpack.binding.report import Report, Violation
from decisionpack.binding.rule_check import each_alone
from decisionpack.binding.sarif import sarif
from decisionpack.binding.work import Work, is_ours, shown
from decisionpack.errors import InputError, NoPlanError
from decisionpack.formats.file_names import DATA, MARKDOWN
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.text import decode
from decisionpack.git.files import Git
from decisionpack.git.folders import repositories_in
from decisionpack.language.words import counted, joined, shortened
from decisionpack.model import Entry, Location, Origin, Record, Status, unique
from decisionpack.pack.analysis import Analysis
from decisionpack.project import LedgerView, Project
from decisionpack.service.brief import card_key
from decisionpack.service.catches import break_key, keys_of, note_catches
from decisionpack.service.choices import keep_up
from decisionpack.service.open_questions import open_questions
from decisionpack.service.owed import edits_owed, suspicions
from decisionpack.service.record_faults import examine_records
from decisionpack.service.scans import analyses
from decisionpack.service.unexported import out_of_step

__all__ = ["Check", "Report", "sarif"]

if TYPE_CHECKING:
    from decisionpack.assignments.interface import Assignment

_NO_LEDGER = f"There is no ledger here, so agents' open questions can't be seen. Decisions come from {records.FOLDER}/."
_MOST_FOLDERS_NAMED = 5


class Check:
    """`paths` are relative to the project's root."""

    def __init__(
        self,
        project: Project,
        ledger: LedgerView,
        paths: Sequence[str] = (),
        *,
        staged: bool = False,
        since: str | None = None,
        whole: bool = False,
    ) -> None:
        self._project, self._ledger, self._root = project, ledger, project.root
        self.work = Work(project.root, paths, staged=staged, since=since, whole=whole)
        self._only_new = False
        self._held = repositories_in(self._root)
        self._violations: list[Violation] = []
        self._notes: list[str] = []
        self._contradicted: set[str] = set()
        # The standing decisions, once `run` has read them.
        self.decided: list[Entry] = []
        self._caught: list[tuple[str, str]] = []
        # By permanent id: how many accepted violations are left, and the decisions whose own rules apply to no file.
        self.accepted_left: Counter[str] = Counter()
        self.idle: set[str] = set()

    def run(self, fail_on: str | None = None) -> Report:
        keep_up(self._ledger)
        standing = self._ledger.standing()
        overlay = self._ledger.overlay(self._unimported())
        self.decided = [entry for entry in overlay.added_to(standing) if entry.status == "answered"]
        plans = analyses(self._project, self._ledger, self.decided)
        in_code = self._rules()
        overruled = self._contradictions(plans)
        # A clone without a ledger, as in CI, is left as it was.
        if self._caught and self._ledger.position():
            note_catches(self._root, "check", self._caught)
        self._out_of_sight()
        in_code |= self._repositories(fail_on)
        judged = self._verdicts()
        plans = list(filter(_holds_a_plan, plans))
        unanswered = self._ledger.entries([status for status in get_args(Status) if status != "answered"])
        threshold = fail_on or self._project.settings.fail_on
        for violation, excuse in open_questions(self._project, plans, self.decided, unanswered, overruled, threshold):
            if excuse:
                self._notes.append(f"{violation} It doesn't fail the check: {excuse}")
            else:
                self._violations.append(violation)
        self._violations += [
            Violation.of(one, "record", "Its records hold different answers. Run `dpack import`, and choose.")
            for one in overlay.contested
        ]
        unread = [why for analysis in plans for why in analysis.findings.plan.unread.values()]
        self._violations += [Violation(kind="unread", message=why) for why in unread]
        self._violations += [
            Violation(kind="unread", message=entry.question.text, id=entry.id)
            for entry in (*standing, *unanswered)
            if entry.damaged
        ]
        has_statements = any(analysis.findings.has_statements for analysis in plans)
        self._notes += self._remarks(plans)
        self._notes += suspicions(self._project, plans, self.work.holds, overruled)
        return self._report(in_code, judged, self._contradicted | self._comparable() if has_statements else set())

    def of_only(self, entries: Sequence[Entry]) -> Report:
        """How these decisions stand, and nothing else. What it finds doesn't count as caught."""
        self.decided = list(entries)
        in_code, judged, in_plan = self._rules(), self._verdicts(), self._comparable()
        plans = []
        if in_plan or any(entry.question.origin is Origin.CONFLICT for entry in entries):
            plans = list(filter(_has_statements, analyses(self._project, self._ledger, entries)))
            self._contradictions(plans)
        return self._report(in_code, judged, self._contradicted | in_plan if plans else set())

    def newly_broken_in_documents(self, work: Work) -> list[Violation]:
        """The records that `work` has spoiled, and the decisions that it newly contradicts in a plan."""
        self.work, self._only_new = work, True
        decided = self._ledger.overlay(self._unimported()).added_to(self._ledger.standing())
        self._contradictions(
            analyses(self._project, self._ledger, [one for one in decided if one.status == "answered"])
        )
        note_catches(self._root, "stop", self._caught)
        return [fault for fault in unique(self._violations) if work.holds(fault.path)]

    def judge(self) -> "Assignment":
        """A model's part of this check."""
        from decisionpack.assignments.judge.assignment import Judge
        from decisionpack.assignments.judge.whole import JudgeOfWholeFiles

        kind = JudgeOfWholeFiles if self.work.whole else Judge
        return kind(self._project, self._ledger, self.work)

    def _report(self, in_code: set[str], judged: set[str], in_plan: set[str]) -> Report:
        """Each decision counts once, by the surest way in which it was checked."""
        groups: dict[str, list[str]] = {"in_code": [], "judged": [], "in_plan": [], "unchecked": []}
        for entry in (entry for entry in self.decided if entry.binds):
            ways = (name for name, uids in zip(groups, (in_code, judged, in_plan), strict=False) if entry.uid in uids)
            groups[next(ways, "unchecked")].append(entry.id)
        checked = groups["in_code"] + groups["in_plan"]
        return Report.model_validate(
            {"violations": unique(self._violations), "notes": self._notes, "checked": checked, **groups}
        )

    def _repositories(self, fail_on: str | None) -> set[str]:
        """Those that a parent folder holds. Returns its own decisions that some rule could check there."""
        own = {entry.question.fingerprint: entry for entry in self.decided}
        checked: set[str] = set()
        for folder in self._held:
            inside = [path.removeprefix(folder.name).lstrip("/") or "." for path in self.work.paths_in(folder.name)]
            if not inside:
                continue
            with closing(Project.find(folder)) as project:
                check = Check(project, project.as_agent("dpack", "cli"), inside if "." not in inside else ())
                report = check.run(fail_on)
            for fault in report.violations:
                name = own[fault.fingerprint].id if fault.fingerprint in own else fault.id
                self._violations.append(fault.but(path=f"{folder.name}/{fault.path}".rstrip("/"), id=name))
            names = (entry.question.fingerprint for entry in check.decided if entry.id in report.in_code)
            checked.update(own[name].uid for name in names if name in own)
        return checked

    def _out_of_sight(self) -> None:
        """What git keeps from us."""
        try:
            Git(self._root).require_access()
        except InputError as error:
            self._violations.append(Violation(kind="unread", message=str(error)))
        with suppress(InputError):
            if submodules := [shown(name) for name in Git(self._root).submodules() if self.work.holds(name)]:
                cure = "`dpack -C FOLDER check` holds one against its own decisions."
                self._notes.append(f"Not checked, as submodules: {joined(submodules)}. {cure}")
        if self.work.changed is not None:
            return
        if unseen := [name for name in sorted(self.work.left_out) if self.work.holds(name) and not is_ours(name)]:
            places = joined(unique(shown(name.partition("/")[0]) for name in unseen), most=_MOST_FOLDERS_NAMED)
            self._notes.append(
                f"Not checked: {counted(len(unseen), 'file')} outside this sparse checkout, in {places}."
            )

    def _remarks(self, plans: Sequence[Analysis]) -> Iterator[str]:
        from decisionpack.service.adoption import changed_sources

        yield from out_of_step(self._project, self._ledger) if self._ledger.position() else [_NO_LEDGER]
        yield from (f"Redo: {said}" for entry in self.decided for said in entry.redo)
        yield from (f"{stray.entry.id}: {stray}" for stray in strays(self._root, self.decided).values())
        revoked = self._ledger.entries(["revoked"])
        yield from revoked_elsewhere(self._root, revoked)
        if is_out_of_date(self._root / records.FOLDER, [*revoked, *self.decided]):
            yield f"The index in {records.FOLDER}/ is out of date. `dpack export` writes it anew."
        yield from stale_citations(self._ledger, [*revoked, *self.decided])
        yield from map(str, changed_sources(self._project, self._ledger, self.decided))
        yield from unique(warning for analysis in plans for warning in analysis.findings.plan.warnings)

    def _comparable(self) -> set[str]:
        """The decisions that a plan's statements can be held against."""
        from decisionpack.conflicts.declarations import declarations_in
        from decisionpack.conflicts.standing import as_statements

        catalogue = self._project.catalogue
        return {said.decision for said in as_statements(self.decided) if any(declarations_in(said, catalogue))}

    def _unimported(self) -> list[Record]:
        unimported, faults = examine_records(self._ledger, self.work, only_new=self._only_new)
        self._violations += faults
        return unimported

    def _rules(self) -> set[str]:
        """Returns the decisions that some rule could check."""
        ruled = [(entry, entry.decision) for entry in self.decided if entry.decision and entry.decision.rules]
        run, unusable = run_usable((rule for _, decision in ruled for rule in decision.rules), self.work)
        self._violations += [
            Violation(kind="unread", message=why, path=shown(path)) for path, why in run.unread.items()
        ]
        self._notes += run.passed_over.values()
        checked = set()
        for entry, decision in ruled:
            rules = list(each_alone(decision.rules))
            cure = f"`dpack rule {entry.id} --clear` removes its rules, for you to give them anew."
            self._violations += [
                Violation.of(entry, "unread", f"A rule was not run. {unusable[rule]} {cure}")
                for rule in rules
                if rule in unusable
            ]
            outcomes = [run.outcomes[rule] for rule in rules if rule in run.outcomes]
            for outcome in outcomes:
                rule = describe_rule(outcome.rule)
                if outcome.not_run:
                    self._violations.append(Violation.of(entry, "unread", f"A rule was not run. {outcome.not_run}"))
                places = outcome.unaccepted(accepted_by(decision), self.work)
                self.accepted_left[entry.uid] += len(outcome.places) - len(places)
                self._caught += ((card_key(entry), key) for key in keys_of(outcome, places))
                complaints = outcome.complaints(places, rule)
                self._violations += [Violation.of(entry, "rule", said, place) for place, said in complaints]
                if not (outcome.covered or outcome.lacks_what_it_requires or outcome.rule.about or self._held):
                    self._notes.append(f"{entry.id}: no file matches a rule that {rule}.")
            if accepted := self.accepted_left[entry.uid]:
                self._notes.append(f"{entry.id}: {counted(accepted, 'accepted violation')} left.")
            if any(outcome.not_run for outcome in outcomes):
                continue
            mended = len(decision.accepted) - self.accepted_left[entry.uid]
            if mended > 0 and self.work.is_everything and not (run.unread or self.work.left_out):
                self._notes.append(
                    f"{entry.id}: {counted(mended, 'accepted violation')} mended. "
                    f"Until a person runs `dpack accept {entry.id}` again, the same may come back unnoticed."
                )
            if any(outcome.covered or outcome.rule.requires for outcome in outcomes):
                checked.add(entry.uid)
            elif any(not outcome.rule.about for outcome in outcomes):
                self.idle.add(entry.uid)
        return checked

    def _verdicts(self) -> set[str]:
        """Breaks that models found, in this change or before. Returns the decisions that count as judged."""
        cases = cases_of(self._ledger, self.work, self.decided, only_judged=True)
        judged = {case.entry.uid for case in cases if case.changed and not case.unjudged}
        for case in cases:
            # One verdict's quotes in one file are one break.
            first = {(found.judgement.why, found.place.path): found for found in reversed(case.broken)}
            for judgement, line, (place, *_) in reversed(first.values()):
                what = f"Removing “{place.quote}”" if line.was_removed else f"“{place.quote}”"
                message = f"{what} breaks a decision, says {judgement.by}, a model. {judgement.why}"
                if self.work.holds(place.path):
                    self._violations.append(Violation.of(case.entry, "judged", message.strip(), place))
                    judged.add(case.entry.uid)
        return judged

    def _contradictions(self, plans: Sequence[Analysis]) -> set[str]:
        """Returns every overruled place, also those that are not reported."""
        documents = [name for name in self.work.changed or () if _may_be_a_document(name, plans)]
        debts = edits_owed(self._project, plans, documents if self._only_new else None)
        overruled = [owed for owed in debts if owed.kind == "overrules"]
        for owed in overruled:
            self._contradicted.add(owed.entry.uid)
            place = owed.place
            if self.work.holds(place.path) and not self._was_there_before(place):
                message = f"“{shortened(place.quote, 200)}” contradicts a standing decision"
                self._violations.append(Violation.of(owed.entry, "contradiction", message, place))
                self._caught.append((card_key(owed.entry), break_key(place.path, place.quote)))
        return {str(owed.place) for owed in overruled}

    def _was_there_before(self, place: Location) -> bool:
        if not self._only_new:
            return False
        line = decode(self.work.read(place.path), "").text.split("\n")[place.line - 1]
        return line in decode(self.work.before(place.path), "").text.split("\n")


def _has_statements(analysis: Analysis) -> bool:
    with suppress(NoPlanError):
        return bool(analysis.sources.read(statements_only=True).statements)
    return False


def _holds_a_plan(analysis: Analysis) -> bool:
    with suppress(NoPlanError):
        return bool(analysis.findings)
    return False


def _may_be_a_document(name: str, plans: Sequence[Analysis]) -> bool:
    listed = (document for analysis in plans for document in analysis.sources.listed)
    return name.casefold().endswith(MARKDOWN + DATA) or name.endswith(tuple(listed))
