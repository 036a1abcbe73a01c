"""An agent's questions."""

from collections.abc import Sequence
from typing import Any

from decisionpack.errors import InputError
from decisionpack.formats.prompt import parse_prompts, parse_statement, unstringified
from decisionpack.formats.rules import parse_rule
from decisionpack.ledger import changes, wait, wait_async
from decisionpack.model import Entry, Question, Rule, unique
from decisionpack.project import LedgerView, Project
from decisionpack.service.choices import require_redone
from decisionpack.service.precedents import with_precedents

__all__ = [
    "ask",
    "changes",
    "parse",
    "propose_decision",
    "propose_rules",
    "reminders",
    "respond",
    "updated",
    "wait",
    "wait_async",
]

_REMINDERS = 3


def parse(ledger: LedgerView, prompts: Any, name: str, **defaults: str) -> list[Question]:
    return parse_prompts(prompts, name, lambda other: ledger.get(other).question, **defaults)


def ask(project: Project, ledger: LedgerView, questions: Sequence[Question]) -> list[Entry]:
    """Ask all or none. A decided question comes back with its decision, and an open one with its precedents."""
    return [with_precedents(project, ledger, entry) for entry in ledger.ask(questions)]


def respond(ledger: LedgerView, name: str, text: str, agent: str = "", revision: Any = None) -> Entry:
    """`revision` is a whole prompt, as for `ask`."""
    entry = ledger.for_writing(name)
    require_redone(ledger, entry)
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
    entry = ledger.for_writing(name)
    return ledger.propose_rules(entry.uid, _proved(project, rules, entry.scope), reason)


def propose_decision(
    project: Project, ledger: LedgerView, text: str, reason: str, paths: Sequence[str], rules: Sequence[Any]
) -> Entry:
    """Ask a person whether `text` should stand. If it does already, that decision is returned."""
    stated = parse_statement({"text": text, "reason": reason, "paths": paths})
    if rules:
        own = (rule.but(paths=rule.paths or stated.paths) for rule in _proved(project, rules, stated.paths))
        stated = stated.but(rules=unique(own))
    known = ledger.by_fingerprint([stated.question.fingerprint])
    standing = next((entry for entry in known if entry.answer == stated.text), None)
    if standing and standing.decision and set(standing.decision.rules).issuperset(stated.rules if rules else ()):
        return standing
    return with_precedents(project, ledger, ledger.offer_decision(stated))


def _proved(project: Project, rules: Sequence[Any], scope: Sequence[str]) -> list[Rule]:
    from decisionpack.binding.proofs import proved

    parsed = []
    for index, rule in enumerate(map(unstringified, rules)):
        if isinstance(rule, dict) and "rule" in rule:
            # A person confirms this one by itself, so they are shown the very pattern.
            parsed.append(proved(rule, f"rules[{index}]", project.root, scope).but(example=""))
        else:
            is_bare = scope and isinstance(rule, dict) and any(map(rule.get, ("forbid", "require", "must_have")))
            parsed.append(parse_rule({"in": list(scope)} | rule if is_bare else rule, f"rules[{index}]"))
    return parsed


def updated(entries: Sequence[Entry], current: Sequence[Entry]) -> list[Entry]:
    """The entries after a wait. Those still open keep their hints."""
    latest = {entry.uid: entry for entry in current}
    pairs = ((before, latest.get(before.uid, before)) for before in entries)
    return [now.but(similar=before.similar if now.is_open else ()) for before, now in pairs]
