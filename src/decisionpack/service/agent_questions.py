"""An agent's questions."""

from collections.abc import Sequence
from typing import Any

from decisionpack.errors import InputError
from decisionpack.formats.prompt import parse_prompts, unstringified
from decisionpack.formats.rules import parse_rule
from decisionpack.ledger import changes, wait, wait_async
from decisionpack.model import Entry, Question
from decisionpack.project import LedgerView, Project
from decisionpack.service.precedents import with_precedents

__all__ = ["ask", "changes", "parse", "propose_rules", "reminders", "respond", "updated", "wait", "wait_async"]

_REMINDERS = 3


def parse(ledger: LedgerView, prompts: Any, name: str, **defaults: str) -> list[Question]:
    return parse_prompts(prompts, name, lambda other: ledger.get(other).question, **defaults)


def ask(project: Project, ledger: LedgerView, questions: Sequence[Question]) -> list[Entry]:
    """Ask all or none. A decided question comes back with its decision, and an open one with its precedents."""
    return [with_precedents(project, ledger, entry) for entry in ledger.ask(questions)]


def respond(ledger: LedgerView, name: str, text: str, agent: str = "", revision: Any = None) -> Entry:
    """`revision` is a whole prompt, as for `ask`."""
    entry = ledger.for_writing(name)
    source, revised = entry.question.source, None
    if revision is not None:
        defaults = {"agent": source.agent or "agent", "phase": source.phase or "general"}
        revised, *more = parse(ledger, revision, "the revision", **defaults)
        if more:
            raise InputError("A revision is one question. Ask the others by themselves.")
    return ledger.respond(entry.uid, text, agent, revised)


def reminders(ledger: LedgerView) -> dict[str, list[str]]:
    """What any reply to an agent also holds: the work that a decision has overturned."""
    redo = [said for entry in ledger.assumed() for said in entry.redo][:_REMINDERS]
    return {"redo": redo} if redo else {}


def propose_rules(project: Project, ledger: LedgerView, name: str, rules: Sequence[Any], reason: str) -> Entry:
    """Ask a person to add `rules`, as an agent writes them, to the standing decision `name`. Each may be a `Proof`."""
    from decisionpack.binding.proofs import proved

    entry, parsed = ledger.for_writing(name), []
    for index, rule in enumerate(map(unstringified, rules)):
        if isinstance(rule, dict) and "rule" in rule:
            # A person confirms this one by itself, so they are shown the very pattern.
            parsed.append(proved(rule, f"rules[{index}]", project.root, entry.scope).but(example=""))
        else:
            parsed.append(parse_rule(rule, f"rules[{index}]"))
    return ledger.propose_rules(entry.uid, parsed, reason)


def updated(entries: Sequence[Entry], current: Sequence[Entry]) -> list[Entry]:
    """The entries after a wait. Those still open keep their hints."""
    latest = {entry.uid: entry for entry in current}
    pairs = ((before, latest.get(before.uid, before)) for before in entries)
    return [now.but(similar=before.similar if now.is_open else ()) for before, now in pairs]
