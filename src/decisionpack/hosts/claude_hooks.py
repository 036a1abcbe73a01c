"""Claude Code's hooks."""

from collections.abc import Iterator
from typing import Any

from decisionpack.ledger import Ledger
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Option, Question, Source, fingerprint
from decisionpack.project import Project
from decisionpack.service.brief import Focus, brief

AGENT = "claude-code"
# The host cuts added context at 10,000 characters.
_CONTEXT_BUDGET = 9000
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

    broken = [one for one in Check(project, ledger, only_new=True).run().violations if one.kind != "unread"]
    advice = "Fix this. If you think that a decision is wrong, propose a change: `ask` with `replaces`."
    reason = "\n".join(["Your changes go against what a person decided.", *map(str, broken[:10]), advice])
    return {"decision": "block", "reason": reason} if broken else None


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
