"""Claude Code's hooks."""

from collections.abc import Iterator
from typing import Any

from decisionpack.ledger import Ledger
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Option, Question, Source, fingerprint
from decisionpack.project import Project
from decisionpack.service.brief import Focus, block_of, brief

AGENT = "claude-code"
# The host cuts added context at 10,000 characters.
_CONTEXT_BUDGET = 9000
_HOLD_AGAINST = (
    "Your changes touch these decisions, which no rule can check. Hold your changes against each, and mend what breaks "
    "one. If all are kept, just finish. `dpack check --judge` records your verdicts."
)
_NOT_FROM_A_PERSON = ("afkTimeoutMs", "unanswered", "response")


def respond(project: Project, payload: dict[str, Any]) -> dict[str, Any] | None:
    """Handle an event that is ours, and return what to print for the host."""
    event, ledger = payload.get("hook_event_name"), project.as_agent(AGENT, "hook")
    if event == "SessionStart":
        written = brief(project, ledger, Focus(), _CONTEXT_BUDGET)
        if written.decisions or written.left_out or written.unreadable:
            return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": written.text}}
    elif event == "Stop":
        return _objection(project, ledger)
    elif event == "PostToolUse" and (notes := list(_notes(payload))):
        ledger.ask(notes)
    return None


def _objection(project: Project, ledger: Ledger) -> dict[str, Any] | None:
    from decisionpack.service.check import Check
    from decisionpack.service.judging import Judging

    check = Check(project, ledger, only_new=True)
    if broken := [one for one in check.run().violations if one.kind != "unread"]:
        advice = "Fix this. If you think that a decision is wrong, propose a change: `ask` with `replaces`."
        reason = "\n".join(["Your changes go against what a person decided.", *map(str, broken[:10]), advice])
        return {"decision": "block", "reason": reason}
    if not project.settings.judge_on_stop or not check.work.changed:
        return None
    if touched := Judging(project, ledger, check.work, check.decided).newly_touched():
        text = "\n\n".join([_HOLD_AGAINST, *(block_of(entry)[:1500] for entry in touched)])
        return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}
    return None


def _notes(payload: dict[str, Any]) -> Iterator[Question]:
    response = payload.get("tool_response")
    if not isinstance(response, dict) or any(
        response.get(key) not in (None, False, "", [], {}) for key in _NOT_FROM_A_PERSON
    ):
        return
    for asked in payload.get("tool_input", {}).get("questions") or response.get("questions") or ():
        text = asked["question"]
        answer = (response.get("answers") or {}).get(text)
        answer = ", ".join(answer) if isinstance(answer, list) else answer
        if not isinstance(answer, str) or answer.strip() in ("", "[No preference]"):
            continue
        options = tuple(
            Option(label=one["label"], impact=one.get("description") or "") for one in asked.get("options", ())
        )
        annotations = response.get("annotations") or payload["tool_input"].get("annotations") or {}
        yield Question(
            fingerprint=fingerprint("note", text, answer, *(option.label for option in options)),
            text=text,
            context=annotations.get(text, {}).get("notes") or "",
            options=options[:MAX_OPTIONS],
            severity="info",
            source=Source(kind="note", text=answer, agent=AGENT),
        )
