"""Questions and decisions as our own JSON, the same on every surface."""

from typing import Any

from decisionpack.model import Decision, Entry, letter, timestamp


def entry_json(entry: Entry) -> dict[str, Any]:
    question = entry.question
    advice = question.recommendation
    return {
        "id": entry.id,
        "status": entry.status,
        "answer": answer_json(entry.decision) if entry.decision else None,
        "severity": question.severity,
        "modules": list(question.modules),
        "question": question.text,
        "context": question.context,
        "options": [{"option": letter(index), **option.plain()} for index, option in enumerate(question.options)],
        "recommendation": {"option": letter(advice.option), "reason": advice.reason} if advice else None,
        "source": {**question.source.plain(), "locations": list(map(str, question.source.locations))},
        "asked_at": timestamp(entry.asked_at),
        "uid": entry.uid,
        "fingerprint": question.fingerprint,
        "wording": question.wording,
    }


def answer_json(decision: Decision) -> dict[str, Any]:
    """`text` is the whole answer in words. `option` is a letter, or null when the words are the person's own."""
    return {
        "text": decision.order,
        "option": None if decision.option is None else decision.option_id,
        "label": decision.label or None,
        "custom": decision.text or None,
        "not_an_issue": decision.dismissed,
        "reason": decision.reason,
        "decided_by": decision.by,
        "decided_at": timestamp(decision.at),
        "channel": decision.channel,
        "decision_id": decision.id,
    }
