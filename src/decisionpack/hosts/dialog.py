"""What a person said in Claude Code's own question dialog. It is kept as notes, which bind nothing."""

from collections.abc import Iterator
from typing import Any, TypeGuard

from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Option, Question, Source, fingerprint

# What the host writes where a person gave no answer.
_NO_ANSWER = ("[No preference]", "[User dismissed", "[User did not answer")


def notes_in(payload: dict[str, Any], agent: str) -> Iterator[Question]:
    response, given = payload.get("tool_response"), payload.get("tool_input", {})
    if not isinstance(response, dict) or response.get("afkTimeoutMs") or response.get("unanswered"):
        return
    annotations = response.get("annotations") or given.get("annotations") or {}
    unanswered = []
    for asked in given.get("questions") or response.get("questions") or ():
        text, remarks = asked["question"], annotations.get(asked["question"], {})
        answer = (response.get("answers") or {}).get(text)
        answer = ", ".join(answer) if isinstance(answer, list) else answer
        if _is_a_persons(answer) and not remarks.get("unanswered"):
            yield _note([asked], answer, remarks.get("notes") or "", agent)
        else:
            unanswered.append(asked)
    # Words that were typed in place of choosing belong to all that was left.
    if unanswered and _is_a_persons(typed := response.get("response")):
        yield _note(unanswered, typed, "", agent)


def _is_a_persons(answer: object) -> TypeGuard[str]:
    return isinstance(answer, str) and bool(answer.strip()) and not answer.strip().startswith(_NO_ANSWER)


def _note(asked: list[dict[str, Any]], answer: str, remark: str, agent: str) -> Question:
    text = " ".join(question["question"] for question in asked)
    offered = asked[0].get("options", ()) if len(asked) == 1 else ()
    options = tuple(Option(label=one["label"], impact=one.get("description") or "") for one in offered[:MAX_OPTIONS])
    return Question(
        fingerprint=fingerprint("note", text, answer, *(option.label for option in options)),
        text=text,
        context=remark,
        options=options,
        severity="info",
        source=Source(kind="note", text=answer, agent=agent),
    )
