"""The ledger's operations for our own client. Each needs its role, and one that writes must pass its guard."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from decisionpack.assignments.judge.choices import choice_fingerprint, lines_of
from decisionpack.errors import InputError
from decisionpack.formats.prompt import agent_fingerprint, parse_globs
from decisionpack.formats.rules import parse_rule, require_usable
from decisionpack.formats.sdp import ID_PATTERN
from decisionpack.ledger import wire
from decisionpack.model import (
    MEND_PREFIX,
    Branch,
    Distillation,
    Entry,
    Mend,
    Origin,
    PackKey,
    Question,
    Reading,
    Record,
    Review,
    Rule,
    Stated,
    fingerprint,
)
from decisionpack.project import Project
from decisionpack.service.completion import complete_packs

_NUMBERS = TypeAdapter(dict[str, Annotated[int, Field(ge=0, lt=10**9)]])


def perform(project: Project, name: str, headers: Mapping[str, str], request: bytes, channel: str) -> bytes:
    operation = wire.OPERATIONS[name]
    stated = headers.get(wire.FORMAT_HEADER, "")
    client_format = int(stated) if re.fullmatch(r"[0-9]{1,4}", stated) else 1
    branch, numbers = None, {}
    with suppress(KeyError, ValidationError):
        branch = Branch.model_validate_json(headers[wire.BRANCH_HEADER])
    with suppress(KeyError, ValidationError):
        numbers = _NUMBERS.validate_json(headers[wire.NUMBERS_HEADER])
    project = project.for_client(branch, numbers)
    ledger = project.as_person(channel) if operation.role == "person" else project.as_client(channel)
    try:
        arguments = dict(operation.arguments.model_validate_json(request))
        GUARDS[operation.name](**arguments)
        result = getattr(ledger, operation.name)(**arguments)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{operation.name}: {str(error)[:500]}") from None
    if operation.role == "person" and result is not None:
        # The client completes its own checkouts' packs, and this the server's.
        complete_packs(project, _decided_in(result))
    return operation.write_reply(result, client_format)


def _decided_in(result: Any) -> list[Entry]:
    entries = [result] if isinstance(result, Entry) else result if isinstance(result, list) else result.added
    return [entry for entry in entries if entry.decision]


def _only_reads(**_arguments: Any) -> None:
    """A token reads its whole project."""


def _checked_by_the_ledger(**_arguments: Any) -> None:
    """It takes only ids and words, and the ledger refuses what the question's state doesn't allow."""


def _check_rules(questions: Sequence[Question], **_others: Any) -> None:
    _guard_rules([rule for question in questions for option in question.options for rule in option.rules])


def _guard_asking(questions: Sequence[Question]) -> None:
    """A made-up fingerprint could plant other words under a question that somebody asks later."""
    for question in questions:
        source = question.source
        as_a_note = fingerprint("note", question.text, source.text, *(option.label for option in question.options))
        expected = {Origin.AGENT: agent_fingerprint(question), Origin.NOTE: as_a_note}.get(source.origin)
        if question.is_a_choice and not question.replaces:
            expected = choice_fingerprint(lines_of(question))
        if (
            question.fingerprint != expected
            or (source.found_as and not question.is_a_choice)
            or (source.ref and not re.fullmatch(ID_PATTERN, source.ref))
        ):
            raise ValueError("a question's kind, id or fingerprint doesn't fit its content")
        # This is outside the fingerprint, and could turn the answer to somebody's question into no order.
        if any(option.effect for option in question.options):
            raise ValueError("an agent's option has no effect")
        _guard_proposal([rule for option in question.options for rule in option.rules])


def _guard_response(revised: Question | None, **_others: Any) -> None:
    _guard_asking([revised] if revised else [])


def _guard_checkout(key: PackKey, branch: str = "", **_others: Any) -> None:
    if not key.checkout.startswith(wire.REMOTE_CHECKOUT) or re.search(r"[\t\n]", key.checkout + branch):
        raise ValueError("a client can only speak for its own checkouts")


def _guard_reading(reading: Reading) -> None:
    _guard_checkout(reading.key, reading.branch)
    _guard_plan_questions(reading.questions)


def _guard_review(review: Review) -> None:
    _guard_checkout(review.key)
    _guard_plan_questions(review.points)
    if not all(point.is_reviewed for point in review.points):
        raise ValueError("a review raises only reviewed findings")


def _guard_mends(reported: Sequence[Mend]) -> None:
    for mend in reported:
        is_quoted = mend.evidence and all(place.quote for place in (*mend.evidence, *mend.fix))
        if not re.fullmatch(rf"{MEND_PREFIX}[0-9a-f]+", mend.id) or not is_quoted or mend.turned_down_by:
            raise ValueError("a mend has an id and quotes, and only a person turns it down")


def _guard_plan_questions(questions: Sequence[Question]) -> None:
    for question in questions:
        if not question.origin.is_from_a_plan or not re.fullmatch(r"[0-9a-f]{20}", question.fingerprint):
            raise ValueError("a plan raises only gaps and findings")
        # Words marked as reworded would outlast the next true reading.
        if question.reworded_by or question.replaces or question.only_if:
            raise ValueError("a plan's question is not reworded, and replaces no decision")
    _check_rules(questions)


def _guard_rules(rules: Sequence[Rule], **_others: Any) -> None:
    require_usable(rules, "rules")


def _guard_proposal(rules: Sequence[Rule], **_others: Any) -> None:
    """Only the catalogue may sum a rule up by a technology's name."""
    for rule in rules:
        parse_rule(rule, "rules")


def _guard_stated(stated: Sequence[Stated]) -> None:
    _guard_rules([rule for decision in stated for rule in decision.rules])


def _guard_distillation(distillation: Distillation) -> None:
    _guard_stated(distillation.proposals)
    if any(
        stated.declined or stated.accepted or not (stated.proposal and stated.place)
        for stated in distillation.proposals
    ):
        raise ValueError("a proposal has an id and a place, and only a person declines it or accepts violations")


def _guard_paths(paths: Sequence[str] | None, **_others: Any) -> None:
    parse_globs(paths or ())


def _guard_records(records: Sequence[Record]) -> None:
    _guard_rules([rule for record in records for rule in record.decision.rules])


GUARDS: dict[str, Callable[..., None]] = {
    **dict.fromkeys(("get", "named", "by_fingerprint", "entries", "queue", "open_counts", "summaries"), _only_reads),
    **dict.fromkeys(
        ("standing", "search", "related", "different_answers", "similar", "stale", "records", "decision_ids"),
        _only_reads,
    ),
    **dict.fromkeys(("events", "position", "packs", "pack_entries", "judgements", "distillations"), _only_reads),
    **dict.fromkeys(("unheard", "spoken_on", "choices", "assumed", "find", "by_uid", "changed_since"), _only_reads),
    "respond": _guard_response,
    **dict.fromkeys(
        ("withdraw", "collect", "answer", "supersede", "revoke", "go_back", "defer"), _checked_by_the_ledger
    ),
    **dict.fromkeys(
        ("report_clash", "record_judgements", "accept", "keep", "overrule", "discuss"), _checked_by_the_ledger
    ),
    "propose_rules": _guard_proposal,
    "decide": _guard_stated,
    "offer_decision": lambda stated: _guard_stated([stated]),
    "record_distillation": _guard_distillation,
    "set_reach": _guard_paths,
    "ask": _guard_asking,
    "reword": _check_rules,
    "record_reading": _guard_reading,
    "record_review": _guard_review,
    "mends": _only_reads,
    "record_mends": _guard_mends,
    "turn_down": _checked_by_the_ledger,
    "track": _guard_checkout,
    "add_rules": _guard_rules,
    "import_records": _guard_records,
}
