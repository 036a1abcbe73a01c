"""Gathering the report for a pull request. CI has no ledger, so what a change decides is read from its records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from decisionpack.assignments.judge.cases import cases_of
from decisionpack.binding import records
from decisionpack.binding.change_report import WAYS, ChangeReport, Revision
from decisionpack.binding.overlay import entry_of
from decisionpack.binding.previews import accepted_by
from decisionpack.binding.report import Report
from decisionpack.binding.rule_check import looks_at_any, without
from decisionpack.binding.work import Work, is_ours
from decisionpack.errors import InputError
from decisionpack.formats.globs import Scope
from decisionpack.formats.rules import unusable_among
from decisionpack.ledger.imports import contenders
from decisionpack.ledger.reconciling import reconciled
from decisionpack.model import Entry, Record
from decisionpack.project import LedgerView
from decisionpack.service.check import Check
from decisionpack.service.choices import choices_in


def change_report(ledger: LedgerView, check: Check, report: Report) -> ChangeReport:
    """`report` is what `check` has found."""
    work, standing = check.work, [entry for entry in check.decided if entry.binds]
    revisions: list[Revision] = []
    noticed = {violation.fingerprint for violation in report.violations}
    with suppress(InputError):  # Outside git, there is no change.
        change = work.as_a_change()
        revisions = sorted(_revisions(ledger, change), key=_weakening_first)
        noticed.update(_kept_says_a_model(ledger, change, standing))
    choices = sorted(choices_in(ledger, work), key=lambda entry: (not entry.is_open, not entry.binds))
    # A kept choice is also a new decision, and is listed once.
    listed = {entry.question.fingerprint for entry in choices}
    revisions = [
        item for item in revisions if item.before or item.accepted or item.now.question.fingerprint not in listed
    ]
    files = sorted(name for name in work.changed or work.files if work.holds(name) and not is_ours(name))
    ways = {name: way for way in WAYS for name in getattr(report, way)}
    touched, unplaced = [], 0
    for entry in sorted(standing, key=lambda entry: ([*WAYS].index(ways[entry.id]), entry.id)):
        if work.is_everything or entry.question.fingerprint in noticed or _concerns(entry, files, work):
            touched.append((entry, ways[entry.id]))
        elif files and not entry.paths and ways[entry.id] in ("unchecked", "in_plan"):
            unplaced += 1
    return ChangeReport(
        files=None if work.is_everything else len(files),
        violations=report.violations,
        revisions=revisions,
        choices=choices,
        touched=touched,
        unplaced=unplaced,
    )


def _concerns(entry: Entry, files: Sequence[str], work: Work) -> bool:
    assert entry.decision
    if entry.paths and any(Scope(entry.paths).among(files)):
        return True
    unusable = unusable_among(entry.decision.rules)
    return any(looks_at_any(rule, files, work) for rule in entry.decision.rules if rule not in unusable)


def _kept_says_a_model(ledger: LedgerView, change: Work, standing: Sequence[Entry]) -> Iterator[str]:
    """Only a model can tell that a change bears on a decision which names no files."""
    for case in cases_of(ledger, change, standing, only_judged=True):
        present = {piece.digest for piece in case.pieces}
        if any(judgement.verdict == "kept" and present.intersection(judgement.read) for judgement in case.judgements):
            yield case.entry.question.fingerprint


def _revisions(ledger: LedgerView, change: Work) -> Iterator[Revision]:
    """One for each question that has new records, however many. A record that only moved is not new."""
    letters = {name: letter for name, letter in (change.changed or {}).items() if is_ours(name) and change.holds(name)}
    new = {records.id_of(change.root / name) for name, letter in letters.items() if letter == "A"}
    new -= {records.id_of(change.root / name) for name, letter in letters.items() if letter == "D"}
    histories: dict[str, list[Record]] = defaultdict(list)
    for file in records.record_files(change.root / records.FOLDER) if new else ():
        with suppress(InputError):  # The check has reported it.
            record = records.read_record(file, change.root)
            histories[record.question.fingerprint].append(record)
    shown_ids = {entry.question.fingerprint: entry.id for entry in ledger.by_fingerprint(list(histories))}
    for fingerprint, history in histories.items():
        earlier = [record for record in history if record.decision.id not in new]
        if len(earlier) == len(history):
            continue
        now = _outcome_of(history).but(id=shown_ids.get(fingerprint, history[0].alias))
        before = _outcome_of(earlier) if earlier else None
        assert now.decision
        if before and before.decision and before.binds:
            yield Revision(before, now, without(accepted_by(now.decision), accepted_by(before.decision)))
        elif now.binds:
            yield Revision(None, now, accepted_by(now.decision))


def _outcome_of(history: Sequence[Record]) -> Entry:
    heads = contenders([record.decision for record in history])
    first = next(record for record in history if record.decision is heads[0])
    return entry_of(reconciled(heads, history) or first, None)


def _weakening_first(revision: Revision) -> tuple[bool, bool, bool, str]:
    return revision.now.binds, not revision.before, not revision.accepted, revision.now.id
