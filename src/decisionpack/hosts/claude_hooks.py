"""Claude Code's hooks."""

from collections.abc import Iterator
from typing import Any

from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Option, Question, Source, fingerprint
from decisionpack.project import Project

AGENT = "claude-code"
_NOT_FROM_A_PERSON = ("afkTimeoutMs", "unanswered", "response")


def respond(project: Project, payload: dict[str, Any]) -> dict[str, Any] | None:
    """Handle one event, and return what to print for the host."""
    is_dialog = payload.get("hook_event_name") == "PostToolUse" and payload.get("tool_name") == "AskUserQuestion"
    if is_dialog and (notes := list(_notes(payload))):
        project.as_agent(AGENT, "hook").ask(notes)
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
