"""A question as an elicitation form, and a filled form as an answer."""

from collections.abc import Sequence
from typing import Any

from mcp_types import ElicitRequestFormParams, ElicitResult

from decisionpack.formats.listing import describe_effect, describe_hint, describe_rules, describe_standing
from decisionpack.model import NOT_AN_ISSUE, Answer, Entry, Hint
from decisionpack.service.objections import Objection
from decisionpack.service.submissions import Submission

_SAVE_ANYWAY = "Save it anyway"
_REMARK = "Send my words to the agent, and decide nothing yet"


def can_show(entry: Entry) -> bool:
    """Not while it is the agent's turn to respond."""
    thread = entry.question.thread
    return entry.status == "pending" and not entry.waits_for and not (thread and thread[-1].from_person)


def form_key(entry: Entry) -> str:
    """It names the words that were shown, so any process can check a late reply without stored state."""
    return f"{entry.uid}.{entry.question.wording}"


def message(entry: Entry, similar: tuple[Hint, ...], previews: list[str]) -> str:
    question = entry.question
    lines = [f"{entry.id} ({question.severity}) {question.text}".strip(), question.context, *describe_standing(entry)]
    lines += [*(f"{said.by}: {said.text}" for said in question.thread), ""]
    for index, option in enumerate(question.options):
        lines.append(f"{index + 1}. {option.label}: {option.impact}")
        if effect := describe_effect(question, option):
            lines.append(f"   {effect}")
        lines += [f"   Check: {said}" for said in describe_rules(option.rules)]
        lines += [f"   {previews[index]}"] if previews[index] else []
        if question.recommendation and question.recommendation.option == index:
            lines.append(f"   Recommended: {question.recommendation.reason}")
    lines.append(_choices(entry)[-1])
    return "\n".join(lines + list(map(describe_hint, similar)))


def schema(entry: Entry) -> dict[str, Any]:
    # Nothing is required and nothing has a default, since hosts preselect those.
    further = {
        f"also_{at}": {"type": "boolean", "title": f"Also {label}"} for at, label in enumerate(_choices(entry)[:-1], 1)
    }
    return {
        "type": "object",
        "properties": {
            "choice": {"type": "string", "title": "Your choice", "enum": [*_choices(entry), NOT_AN_ISSUE, _REMARK]},
            **(further if entry.question.multiple else {}),
            "custom": {"type": "string", "title": "Your own answer, or the value that an option asks for"},
            "reason": {"type": "string", "title": "Why (optional)"},
        },
    }


def submission_in(entry: Entry, wording: str, reply: object) -> Submission | None:
    """None for a decline, a cancel, or a form that says nothing."""
    choice, text, reason = _filled(reply)
    typed = Answer(question=entry.uid, wording=wording, text=text, reason=reason)
    choices = [offered.strip() for offered in _choices(entry)]
    if choice == _REMARK:
        return Submission(typed, words_are="remark")
    if choice == NOT_AN_ISSUE:
        return Submission(typed.but(dismiss=True))
    ticked = {
        at: option
        for at, option in enumerate(entry.question.options, 1)
        if choice == choices[at - 1] or _content(reply).get(f"also_{at}") is True
    }
    if not ticked:
        return Submission(typed) if text and choice in ("", choices[-1]) else None
    # The form has one box for words. Beside an option that asks for none, they are a note.
    if not any(option.takes for option in ticked.values()):
        typed = typed.but(text=None, reason=f"{text} {reason}".strip())
    return Submission(typed.but(choice=",".join(map(str, ticked))))


def confirmation(entry: Entry, objections: Sequence[Objection]) -> ElicitRequestFormParams:
    """The choice that saves nothing is first, since some hosts submit that one at a press of Enter."""
    said = "\n".join([*(objection.text for objection in objections), f"Your answer to {entry.id} is not saved yet."])
    choice = {"type": "string", "title": "Save it?", "enum": ["Leave the question open", _SAVE_ANYWAY]}
    return ElicitRequestFormParams(message=said, requested_schema={"type": "object", "properties": {"choice": choice}})


def is_confirmed(reply: object) -> bool:
    return _content(reply).get("choice") == _SAVE_ANYWAY


def _content(reply: object) -> dict[str, Any]:
    return dict(reply.content or {}) if isinstance(reply, ElicitResult) and reply.action == "accept" else {}


def _filled(reply: object) -> list[str]:
    texts = {name: value.strip() for name, value in _content(reply).items() if isinstance(value, str)}
    return [texts.get(name, "") for name in ("choice", "custom", "reason")]


def _choices(entry: Entry) -> list[str]:
    labels = [option.label for option in entry.question.options] + [entry.question.own_words_label]
    return [f"{number}. {label}" for number, label in enumerate(labels, 1)]
