"""A question as an elicitation form, and a filled form as an answer."""

from collections.abc import Sequence
from typing import Any

from mcp_types import ElicitRequestFormParams, ElicitResult

from decisionpack.formats.listing import describe_effect, describe_hint, describe_rules, describe_standing
from decisionpack.model import NOT_AN_ISSUE, Answer, Entry, Hint, letter
from decisionpack.service.objections import Objection
from decisionpack.service.submissions import Submission

# First in every form, since pressing Enter through one submits its first option in Codex and Copilot.
_LATER = "Decide later"
_SAVE_ANYWAY = "Save it anyway"
_REMARK = "Only send my words to the agent"


def can_show(entry: Entry) -> bool:
    """Not while it is the agent's turn to respond."""
    thread = entry.question.thread
    return entry.status == "pending" and not entry.waits_for and not (thread and thread[-1].from_person)


def form_key(entry: Entry) -> str:
    """It names the words that were shown, so any process can check a late reply without stored state."""
    return f"{entry.uid}.{entry.question.wording}"


def message(entry: Entry, similar: tuple[Hint, ...], previews: list[str]) -> str:
    """Claude Code shows only three lines, so the question comes first."""
    question = entry.question
    lines = [*filter(None, [question.text, question.context]), *describe_standing(entry)]
    lines += [*(f"{said.by}: {said.text}" for said in question.thread), ""]
    for index, option in enumerate(question.options):
        lines.append(f"{letter(index)}. {option.label}: {option.impact}")
        if effect := describe_effect(question, option):
            lines.append(f"   {effect}")
        lines += [f"   Check: {said}" for said in describe_rules(option.rules)]
        lines += [f"   {previews[index]}"] if previews[index] else []
        if question.recommendation and question.recommendation.option == index:
            lines.append(f"   Recommended: {question.recommendation.reason}")
    hints = [describe_hint(hint, lambda number: letter(number - 1)) for hint in similar]
    lines += [_choices(entry)[-1], *hints, f"{entry.id} ({question.severity})"]
    return "\n".join(lines)


def schema(entry: Entry) -> dict[str, Any]:
    # Nothing is required and nothing has a default, since hosts preselect those.
    # Enter says yes to a boolean, and Codex sorts the fields by name.
    further = {
        f"choice_{at}": {"type": "string", "title": f"Also {label}", "enum": ["No", "Yes"]}
        for at, label in enumerate(_choices(entry)[:-1], 1)
    }
    return {
        "type": "object",
        "properties": {
            "choice": {
                "type": "string",
                "title": "Your choice",
                "enum": [_LATER, *_choices(entry), NOT_AN_ISSUE, _REMARK],
            },
            **(further if entry.question.multiple else {}),
            "custom": {"type": "string", "title": "Your own answer, or an option's value"},
            "reason": {"type": "string", "title": "Why (optional)"},
        },
    }


def submission_in(entry: Entry, wording: str, reply: object) -> Submission | None:
    """None for a decline, a cancel, "Decide later", or a form that says nothing."""
    choice, text, reason = _filled(reply)
    if choice.casefold() == _LATER.casefold():
        return None
    choices = [offered.strip() for offered in _choices(entry)]
    if choice not in (*choices, NOT_AN_ISSUE, _REMARK):
        # Copilot adds an "Other" of its own, and returns the typed words in place of an option.
        text = f"{choice} {text}".strip()
    typed = Answer(question=entry.uid, wording=wording, text=text, reason=reason)
    if choice == _REMARK:
        return Submission(typed, words_are="remark")
    if choice == NOT_AN_ISSUE:
        return Submission(typed.but(dismiss=True))
    ticked = {
        at: option
        for at, option in enumerate(entry.question.options, 1)
        if choice == choices[at - 1] or _content(reply).get(f"choice_{at}") == "Yes"
    }
    if not ticked:
        return Submission(typed) if text else None
    # The form has one box for words. Beside an option that asks for none, they are a note.
    if not any(option.takes for option in ticked.values()):
        typed = typed.but(text=None, reason=f"{text} {reason}".strip())
    return Submission(typed.but(choice=",".join(map(str, ticked))))


def confirmation(entry: Entry, objections: Sequence[Objection]) -> ElicitRequestFormParams:
    said = "\n".join([*(objection.text for objection in objections), f"Your answer to {entry.id} is not saved yet."])
    choice = {"type": "string", "title": "Save it?", "enum": [_LATER, _SAVE_ANYWAY]}
    return ElicitRequestFormParams(message=said, requested_schema={"type": "object", "properties": {"choice": choice}})


def is_confirmed(reply: object) -> bool:
    return _content(reply).get("choice") == _SAVE_ANYWAY


def _content(reply: object) -> dict[str, Any]:
    return dict(reply.content or {}) if isinstance(reply, ElicitResult) and reply.action == "accept" else {}


def _filled(reply: object) -> list[str]:
    texts = {name: value.strip() for name, value in _content(reply).items() if isinstance(value, str)}
    return [texts.get(name, "") for name in ("choice", "custom", "reason")]


def _choices(entry: Entry) -> list[str]:
    """Lettered, since Codex numbers the rows itself, and a digit key picks by its numbers."""
    labels = [option.label for option in entry.question.options] + [entry.question.own_words_label]
    return [f"{letter(index)}. {label}" for index, label in enumerate(labels)]
