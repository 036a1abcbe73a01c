"""Holding the work against the standing decisions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, get_args

from decisionpack.binding import records
from decisionpack.binding.report import Report, Violation
from decisionpack.binding.rule_check import Outcome, run_rules
from decisionpack.errors import InputError, NoPlanError
from decisionpack.formats import decision_file
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.pack_files import QUESTION_FILES
from decisionpack.formats.text import decode, read_bytes
from decisionpack.formats.tree import Tree, is_file_inside
from decisionpack.git import Git
from decisionpack.language.words import shortened
from decisionpack.ledger import Ledger
from decisionpack.model import SEVERITIES, Entry, Location, Record, Status, unique
from decisionpack.pack.analysis import Analysis
from decisionpack.plans.layouts import DATA, MARKDOWN
from decisionpack.project import Project
from decisionpack.service.owed import edits_owed, from_root
from decisionpack.service.scanning import analyses

_OUR_OUTPUT = tuple(f"reconciliation/{node}.json" for node in (*QUESTION_FILES, "decisions"))
_NO_LEDGER = f"There is no ledger here, so agents' open questions can't be seen. Decisions come from {records.FOLDER}/."


class Check:
    """`paths` are relative to the project's root. With `only_new`, what was already so at the last commit passes,
    and only the work that the changes call for is done."""

    def __init__(
        self,
        project: Project,
        ledger: Ledger,
        paths: Sequence[str] = (),
        *,
        staged: bool = False,
        since: str | None = None,
        only_new: bool = False,
    ) -> None:
        self._project, self._ledger, self._root = project, ledger, project.root
        self._git = Git(project.root)
        self._paths = [self._inside(path) for path in paths]
        self._staged, self._only_new = staged, only_new
        self._base = self._git.fork_point(since) if since else self._git.head() if only_new or staged else None
        self._changed = self._git.changed(self._base, staged=staged) if self._base else None
        self._violations: list[Violation] = []

    def run(self, fail_on: str | None = None) -> Report:
        standing = self._ledger.standing()
        decided, contested = records.with_records(self._ledger, standing, self._unimported())
        plans = analyses(self._project, self._ledger, decided)
        outcomes = self._rules(decided)
        overruled = self._contradictions(plans)
        if self._only_new:
            return Report(violations=unique(self._violations), checked=(), unchecked=(), notes=())

        plans = list(filter(_holds_a_plan, plans))
        unanswered = self._ledger.entries([status for status in get_args(Status) if status != "answered"])
        threshold = fail_on or self._project.settings.fail_on
        self._violations += self._open_questions(plans, decided, unanswered, overruled, threshold)
        self._violations += [
            _against(one, "record", "Its records hold different answers. Run `dpack import`, and choose.")
            for one in contested
        ]
        unread = [why for analysis in plans for why in analysis.findings.plan.unread.values()]
        self._violations += [Violation(kind="unread", message=why) for why in unread]
        self._violations += [
            Violation(kind="unread", message=entry.question.text, id=entry.id)
            for entry in (*standing, *unanswered)
            if entry.damaged
        ]
        checked = {one.entry.uid for one in outcomes if one.covered or one.rule.require}
        if any(analysis.findings.has_statements for analysis in plans):
            checked |= self._comparable(decided)
        binding = [entry for entry in decided if entry.decision and entry.decision.binds]
        return Report(
            violations=unique(self._violations),
            checked=tuple(entry.id for entry in binding if entry.uid in checked),
            unchecked=tuple(entry.id for entry in binding if entry.uid not in checked),
            notes=tuple(self._notes(plans, outcomes)),
        )

    def _notes(self, plans: Sequence[Analysis], outcomes: Sequence[Outcome]) -> Iterator[str]:
        if self._ledger.position():
            yield from records.out_of_step(self._root, self._ledger)[1]
        else:
            yield _NO_LEDGER
        yield from (
            f"{one.entry.id}: no file matches {', '.join(one.rule.paths)}." for one in outcomes if not one.covered
        )
        yield from unique(warning for analysis in plans for warning in analysis.findings.plan.warnings)

    def _comparable(self, decided: Sequence[Entry]) -> set[str]:
        """The decisions that a plan's statements can be held against."""
        from decisionpack.conflicts.standing import as_statements

        named = {said.decision for said in as_statements(decided) if self._project.catalogue.find(said.text)}
        return named | {
            entry.uid
            for entry in decided
            if entry.decision and entry.decision.claims and entry.question.source.found_as != "open_question"
        }

    def _inside(self, path: str) -> str:
        full = (self._root / path).resolve() if path.isprintable() else None
        if not full or not full.is_relative_to(self._root) or not full.exists():
            raise InputError(f"{path!r} is no file or folder inside the project, {self._root}.")
        return full.relative_to(self._root).as_posix()

    def _is_chosen(self, file: str) -> bool:
        named = not self._paths or any(path in (".", file) or file.startswith(f"{path}/") for path in self._paths)
        return named and (self._changed is None or file in self._changed)

    def _unimported(self) -> list[Record]:
        """Every record is read, so that one which can't be never passes for no decision at all."""
        known, found = set(self._ledger.decision_ids()), []
        for file in records.record_files(self._root / records.FOLDER):
            name = file.relative_to(self._root).as_posix()
            if self._only_new and records.id_of(file) in known and not self._is_chosen(name):
                continue
            try:
                found.append(records.read_record(file, self._root))
            except decision_file.EditedRecordError:
                if not self._only_new or self._is_chosen(name):
                    self._violations.append(
                        Violation(kind="record", message="This record was edited. Restore it.", path=name)
                    )
        present = {record.decision.id: record for record in found}
        for name, change in (self._changed or {}).items():
            if (
                change != "A"
                and name.startswith(f"{records.FOLDER}/")
                and decision_file.FILE_NAME.search(name)
                and self._base
            ):
                with suppress(InputError):
                    earlier = decision_file.parse(decode(self._git.content(self._base, name), name))
                    if present.get(earlier.decision.id) != earlier or (self._staged and change == "D"):
                        message = f"This record was {'deleted' if change == 'D' else 'edited'}. Restore it."
                        self._violations.append(Violation(kind="record", message=message, path=name))
                        present[earlier.decision.id] = earlier
        return [record for record in present.values() if record.decision.id not in known]

    def _rules(self, decided: list[Entry]) -> list[Outcome]:
        rules = [rule for entry in decided if entry.decision for rule in entry.decision.rules]
        if not rules or (self._only_new and not self._changed):
            return []
        files = self._changed_files() if self._only_new and not any(rule.require for rule in rules) else self._files()
        files = sorted(
            name for name in files if not decision_file.FILE_NAME.search(name) and not name.endswith(_OUR_OUTPUT)
        )
        everything = not self._paths and self._changed is None
        chosen = None if everything else set(filter(self._is_chosen, [*files, *(self._changed or ())]))
        before = partial(self._git.content, self._base) if self._only_new and self._base else None
        outcomes = run_rules(decided, files, chosen, self._read, before)
        for outcome in outcomes:
            rule = describe_rule(outcome.rule)
            self._violations += [
                _against(outcome.entry, "rule", f"“{at.quote}” breaks a rule that {rule}", at) for at in outcome.places
            ]
            if outcome.lacks_what_it_requires:
                self._violations.append(_against(outcome.entry, "rule", f"No file meets a rule that {rule}"))
        return outcomes

    def _changed_files(self) -> list[str]:
        return [name for name in self._changed or () if is_file_inside(self._root, name)]

    def _files(self) -> list[str]:
        files = [] if self._staged else Tree(self._root).files()
        with suppress(InputError):
            unseen = set(self._git.tracked()).difference(files)
            files += [name for name in unseen if self._staged or is_file_inside(self._root, name)]
        return files

    def _read(self, file: str) -> bytes:
        try:
            return self._git.content("", file) if self._staged else read_bytes(self._root / file, file)
        except InputError as error:
            self._violations.append(Violation(kind="unread", message=str(error).encode(errors="replace").decode()))
            return b""

    def _contradictions(self, plans: Sequence[Analysis]) -> set[str]:
        """Returns every overruled place, also those that are not reported."""
        documents = [name for name in self._changed or () if _may_be_a_document(name, plans)]
        debts = edits_owed(self._project, plans, documents if self._only_new else None)
        overruled = [owed for owed in debts if owed.kind == "overrules"]
        for owed in overruled:
            place = owed.place
            if self._is_chosen(place.path) and not self._was_there_before(place):
                message = f"“{shortened(place.quote, 200)}” contradicts a standing decision"
                self._violations.append(_against(owed.entry, "contradiction", message, place))
        return {str(owed.place) for owed in overruled}

    def _was_there_before(self, place: Location) -> bool:
        if not self._only_new or not self._base:
            return False
        line = decode(self._read(place.path), "").text.split("\n")[place.line - 1]
        return line in decode(self._git.content(self._base, place.path), "").text.split("\n")

    def _open_questions(
        self,
        plans: Sequence[Analysis],
        decided: Sequence[Entry],
        unanswered: Sequence[Entry],
        overruled: set[str],
        fail_on: str,
    ) -> Iterator[Violation]:
        failing = SEVERITIES[: [*SEVERITIES].index(fail_on) + 1] if fail_on in SEVERITIES else ()
        waiting = {entry.question.fingerprint: entry for entry in unanswered if entry.is_open and not entry.damaged}
        settled = {entry.question.fingerprint for entry in decided}
        # A plan's questions are taken from the plan as it is here, since the ledger holds other worktrees' too.
        found = [
            (one.question, Location(path=""))
            for one in waiting.values()
            if one.question.source.kind not in ("gap", "finding")
        ]
        for analysis in plans:
            for question in analysis.findings.questions:
                places = [from_root(self._project, analysis, place) for place in question.source.locations]
                # One that contradicts a decision is reported as that.
                if not question.depends_on or overruled.isdisjoint(map(str, places)):
                    found.append((question, places[0] if places else Location(path="")))
        for question, place in found:
            if question.severity in failing and question.fingerprint not in settled:
                name = waiting[question.fingerprint].id if question.fingerprint in waiting else ""
                message = f"Open {question.severity} question{name and ' '}{name}: {shortened(question.headline, 300)}"
                yield Violation(kind="open_question", message=message, id=name, path=place.path, line=place.line)


def _holds_a_plan(analysis: Analysis) -> bool:
    with suppress(NoPlanError):
        return bool(analysis.findings)
    return False


def _may_be_a_document(name: str, plans: Sequence[Analysis]) -> bool:
    listed = (document for analysis in plans for document in analysis.sources.listed)
    return name.casefold().endswith(MARKDOWN + DATA) or name.endswith(tuple(listed))


def _against(
    entry: Entry, kind: Literal["rule", "contradiction", "record"], message: str, place: Location | None = None
) -> Violation:
    assert entry.decision
    found = Violation(
        kind=kind, message=message, id=entry.id, decision=entry.decision.order, reason=entry.decision.reason
    )
    return found.but(path=place.path, line=place.line) if place else found
