"""Making the snapshot, from the one view of what stands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from decisionpack.assignments.judge.assignment import FOR_CHOICES
from decisionpack.assignments.judge.cases import subject_of
from decisionpack.binding.branches import strays
from decisionpack.binding.cards import Card
from decisionpack.binding.previews import accepted_by
from decisionpack.binding.rule_check import each_alone
from decisionpack.binding.snapshot import Snapshot, Word
from decisionpack.conflicts.declarations import declarations_in
from decisionpack.conflicts.standing import as_statements
from decisionpack.errors import InputError
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.rules import unusable_among
from decisionpack.language.words import shortened
from decisionpack.model import Entry, Origin
from decisionpack.project import LedgerView, Project
from decisionpack.service.brief import block_of, card_of, lapsed_condition, to_be_told
from decisionpack.service.choices import following_the_code
from decisionpack.whereabouts import Whereabouts

_LONGEST_WORD = 1000
_READINGS_KEPT = 50


def build(where: Whereabouts) -> Snapshot:
    with closing(Project.at(where)) as project:
        ledger = project.as_agent("dpack", "hook")
        choices = following_the_code(ledger)
        standing = ledger.standing()
        binding = to_be_told(standing)
        others = ledger.entries(["pending", "deferred", "revoked"])
        revoked = [entry for entry in others if not entry.is_open]
        return Snapshot(
            cards=list(_cards(project, ledger, binding)),
            words=list(_words(ledger)),
            waiting=[entry.id for entry in others if entry.is_open and not entry.question.origin.is_from_a_plan],
            revoked={one.question.fingerprint: f"{_named(one)}: revoked. It binds no more." for one in revoked},
            unreadable=len(ledger.unreadable()) + sum(entry.damaged for entry in standing),
            knows_a_plan=bool(ledger.packs()) or any(entry.question.origin.is_from_a_plan for entry in standing),
            binds_a_plan=any(entry.question.origin.is_from_a_plan for entry in binding)
            or any(any(declarations_in(said, project.catalogue)) for said in as_statements(binding)),
            is_on_branches=any(entry.decision and entry.decision.branch for entry in binding),
            choices=[entry.id for entry in choices if entry.status == "pending"],
            files_of_choices=[place.path for entry in choices for place in entry.question.source.locations],
            read_for_choices=[name for one in ledger.judgements([FOR_CHOICES])[-_READINGS_KEPT:] for name in one.read],
            knows_a_mend=any(not mend.turned_down_by for mend in ledger.mends()),
        )


def _cards(project: Project, ledger: LedgerView, binding: Sequence[Entry]) -> Iterator[Card]:
    elsewhere = strays(project.root, binding)
    unusable = unusable_among(list(each_alone(rule for one in binding if one.decision for rule in one.decision.rules)))
    judged: dict[str, list[str]] = defaultdict(list)
    for judgement in ledger.judgements([subject_of(entry) for entry in binding]) if binding else ():
        judged[judgement.subject] += judgement.read
    for entry in binding:
        assert entry.decision
        rules = [
            dict(rule) | {"kind": rule.kind, "requires": rule.requires, "description": describe_rule(rule)}
            for rule in each_alone(entry.decision.rules)
            if rule not in unusable
        ]
        remarks = [*entry.redo, lapsed_condition(entry, ledger)]
        if stray := elsewhere.get(entry.uid):
            remarks.append(stray.where)
        yield card_of(entry, with_words=True)._replace(
            remark=" ".join(filter(None, remarks)),
            rules=rules,
            accepted=accepted_by(entry.decision),
            judged=judged[subject_of(entry)],
        )


def _words(ledger: LedgerView) -> Iterator[Word]:
    spoken = unheard = ledger.unheard()
    with suppress(InputError):  # An older server doesn't have it.
        spoken = ledger.spoken_on()
    uncollected = {entry.uid for entry in unheard}
    for entry in spoken:
        thread, is_unheard = entry.question.thread, entry.uid in uncollected
        if entry.question.is_a_choice and not (entry.is_open or entry.redo):
            continue
        if entry.binds and entry.decision:
            text = block_of(entry)[:_LONGEST_WORD]
            yield Word(entry.id, "answer", entry.decision.id, text, is_unheard, card_of(entry).key)
        elif entry.status == "answered" and entry.decision:
            yield Word(entry.id, "answer", entry.decision.id, f"{_named(entry)}: not an issue.", is_unheard)
        elif entry.is_open and thread and thread[-1].from_person:
            text = f"{_named(entry)}, is still open. `respond` to {thread[-1].by}, who wrote: {thread[-1].text}"
            text = text.replace("\n", "\n  ")[:_LONGEST_WORD]
            yield Word(entry.id, "remark", f"{entry.uid}.{len(thread)}", text, is_unheard)
        if entry.status == "deferred" and entry.question.origin is Origin.AGENT:
            why = f" They wrote: {shortened(entry.remark, 300)}" if entry.remark else ""
            text = f"{_named(entry)}: deferred. Leave the work that depends on it undone, and say so.{why}"
            yield Word(entry.id, "deferral", f"{entry.uid}.deferred", text, is_unheard=True)


def _named(entry: Entry) -> str:
    return f"- {entry.id}, “{shortened(entry.question.headline, 200)}”"
