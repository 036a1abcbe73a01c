"""Questions and decisions as our own JSON, the same on every surface."""

from collections.abc import Callable, Sequence
from typing import Any

from decisionpack.formats.syntax import METAVARIABLE
from decisionpack.language.words import joined, shortened
from decisionpack.model import RECORD_STATUS, Decision, Entry, Event, Hint, Option, Question, Rule, letter, timestamp

_RULE_VERBS = {
    "forbid_dependency": "forbids depending on",
    "require_dependency": "requires depending on",
    "forbid_import": "forbids importing",
    "forbid_file": "forbids any file named",
}
_EXAMPLES = 3


def entry_json(entry: Entry) -> dict[str, Any]:
    question = entry.question
    advice = question.recommendation
    return {
        "id": entry.id,
        "status": entry.status,
        "answer": _standing_answer(entry),
        "severity": question.severity,
        "modules": list(question.modules),
        "question": question.headline,
        "context": question.context,
        "options": [{"option": letter(index), **option.plain()} for index, option in enumerate(question.options)],
        "recommendation": {"option": letter(advice.option), "reason": advice.reason} if advice else None,
        "source": {**question.source.plain(), "locations": list(map(str, question.source.locations))},
        "evidence": [place.model_dump() for place in question.places if place.quote],
        "looks_settled": question.looks_settled,
        "paths": list(entry.paths),
        "agents": list(entry.agents),
        "reworded_by": question.reworded_by or None,
        "asked_at": timestamp(entry.asked_at),
        "uid": entry.uid,
        "fingerprint": question.fingerprint,
        "wording": question.wording,
        "multiple": question.multiple,
        **({"chosen": question.options[0].label} if question.is_a_choice else {}),
        **_talk_json(entry),
        **({"damaged": True} if entry.damaged else {}),
    }


def reply_json(entry: Entry) -> dict[str, Any]:
    """What an agent gets for its own question."""
    similar = [
        hint.model_dump(exclude_none=True) | {"question": shortened(hint.question, 300)} for hint in entry.similar
    ]
    remark = {"remark": entry.remark} if entry.remark else {}
    return {
        "id": entry.id,
        "status": entry.status,
        "answer": _standing_answer(entry),
        "similar": similar,
        **remark,
        **_talk_json(entry),
    }


def _talk_json(entry: Entry) -> dict[str, Any]:
    question = entry.question
    talk = {
        "messages": [message.model_dump(mode="json") for message in question.thread],
        "assumptions": [assumed.model_dump() for assumed in question.assumptions],
        "only_if": question.only_if and {"id": question.only_if.id, "label": question.only_if.label},
        "waits_for": entry.waits_for,
        "redo": entry.redo,
    }
    return {key: value for key, value in talk.items() if value}


def describe_standing(entry: Entry) -> list[str]:
    """What a person should know before answering an open question."""
    question = entry.question
    if question.is_a_choice and entry.is_open:
        return [f"An agent went with “{question.options[0].label}”. Nothing waits for this."]
    said = [
        f"{assumed.agent} couldn't wait, and is going on with “{assumed.label}”. Another choice means rework."
        for assumed in question.assumptions
    ]
    if question.only_if and entry.waits_for:
        said.append(f"It waits for {entry.waits_for}, and matters only if that is answered “{question.only_if.label}”.")
    if question.replaces:
        said.append("This proposes to replace a standing decision. “Not an issue” keeps that one.")
    return said if entry.is_open else []


def found_json(entry: Entry) -> dict[str, Any]:
    """A search result: a decision, or a note that nobody has promoted."""
    decision = entry.decision
    return {
        "id": entry.id,
        "status": entry.status,
        "question": entry.title,
        "answer": decision.order if decision else entry.question.source.text,
        "reason": decision.reason if decision else "",
        "modules": list(entry.question.modules),
        "binding": bool(decision and decision.binds),
    }


def describe_event(event: Event) -> str:
    data, question = event.data, event.data.get("question", {})
    verb = event.type.replace("_", " ")
    if "decision" in data:
        decision = Decision.model_validate(data["decision"])
        detail = decision.order + (f" (Reason: {decision.reason})" if decision.reason else "")
        if decision.amended_by and event.type == "imported":
            detail += f" (By {decision.credit})"
        elif decision.amended_by:
            verb = "amended"
    elif "verdict" in data and not data["id"]:
        detail = "It looked for choices."
    elif "verdict" in data:
        detail = f"{data['id']} {data['verdict']}. {data.get('why', '')}".strip()
    elif event.type == "plan_read":
        detail = f"{len(data['raised'])} new, {len(data['dropped'])} gone"
    else:
        detail = data.get("note") or data.get("reason") or question.get("text") or question.get("context", "")
    what = " ".join(filter(None, (event.alias, verb)))
    return f"{what} by {data.get('agent', event.actor.name)}{detail and ': '}{detail}"


def describe_hint(hint: Hint, option_name: Callable[[int], str] = str) -> str:
    if hint.contradicted_by_option:
        option = option_name(hint.contradicted_by_option)
        return f"Option {option} contradicts the standing decision {hint.id}: {hint.answer}"
    if hint.is_open:
        return f"Similar open question, {hint.id}: {shortened(hint.question, 120)}"
    kind = "decision" if hint.binding else "answer, not binding"
    # A decision that nobody asked about is its own question.
    asked = "" if hint.question == hint.answer else f"{shortened(hint.question, 120)} → "
    return f"Similar {kind}, {hint.id}: {asked}{hint.answer}"


def describe_effect(question: Question, option: Option) -> str:
    """Needed only under a model's words, since our own already say it."""
    status = RECORD_STATUS.get(question.meaning_of(option)[0]) if question.reworded_by else None
    return f"Sets the record's status to {status}." if status else ""


def describe_rules(rules: Sequence[Rule]) -> list[str]:
    """The catalogue keeps a technology out of both manifests and imports. That is said once."""
    in_manifests = {rule.about for rule in rules if rule.about and rule.forbid_dependency}
    return [describe_rule(rule) for rule in rules if not (rule.forbid_import and rule.about in in_manifests)]


def describe_rule(rule: Rule) -> str:
    """It goes on from "a rule that"."""
    aside = ", comments aside" if rule.skip_comments else ""
    if (rule.forbid or rule.require) and not rule.example:
        pattern = f"forbids /{rule.forbid}/" if rule.forbid else f"requires /{rule.require}/"
        return f"{pattern} in {', '.join(rule.paths)}{aside}"
    if rule.must_have:
        condition = f" that has /{rule.when}/" if rule.when else ""
        files = "of its files" if tuple(rule.paths) == ("**",) else f"file of {', '.join(rule.paths)}"
        return f"requires /{rule.must_have}/ in each {files}{condition}{aside}"
    places = [glob for glob in rule.paths if not glob.startswith("!") and glob not in ("**", *rule.frozen)]
    scope = f" in {joined(places)}" if places else ""
    if spared := [glob[1:] for glob in rule.paths if glob.startswith("!")]:
        scope += f", except in {'tests' if rule.about else joined(spared)}"
    if rule.example:
        return f"forbids code like “{rule.example}”{scope}"
    if rule.forbid_code:
        return f"forbids {rule.language} code like “{METAVARIABLE.sub('…', ' '.join(rule.forbid_code.split()))}”{scope}"
    if rule.forbid_syntax:
        return f"forbids {rule.language} code that matches {rule.forbid_syntax}{scope}"
    if rule.frozen:
        return f"forbids changing or deleting the existing files of {', '.join(rule.frozen)}{scope}"
    if rule.allow_types:
        scope += ", other than for types"
    verb, names = _RULE_VERBS[rule.kind], getattr(rule, rule.kind)
    if rule.about and len(names) > _EXAMPLES:
        return f"forbids {rule.about} libraries, such as {joined(names[:_EXAMPLES], 'or')}{scope}"
    return f"{verb} {joined(names, 'and' if rule.requires else 'or', most=len(names))}{scope}"


def _standing_answer(entry: Entry) -> dict[str, Any] | None:
    if not entry.decision or entry.status != "answered":
        return None
    return _answer_json(entry.decision) | {"imported": entry.imported}


def _answer_json(decision: Decision) -> dict[str, Any]:
    """`text` is the whole answer in words. `option` is a letter, and the next three keys are the SDP's own."""
    return {
        "text": decision.order,
        "option": None if decision.option is None else decision.option_id,
        **({"options": list(map(letter, decision.options))} if decision.options else {}),
        "selected_option": decision.option,
        "selected_label": decision.label or None,
        "custom_response": decision.text or None,
        "not_an_issue": decision.dismissed,
        "reason": decision.reason,
        "decided_by": decision.by,
        **({"amended_by": decision.amended_by} if decision.amended_by else {}),
        "decided_at": decision.at and timestamp(decision.at),
        "channel": decision.channel,
        "decision_id": decision.id,
        **({"rules": [rule.plain() for rule in decision.rules]} if decision.rules else {}),
    }
