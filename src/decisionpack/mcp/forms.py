"""A question as an elicitation form, and a filled form as an answer."""

from typing import Any

from mcp_types import ElicitResult

from decisionpack.formats.listing import describe_effect, describe_hint, describe_rule
from decisionpack.model import NOT_AN_ISSUE, Answer, Entry, Hint


def form_key(entry: Entry) -> str:
    """It names the words that were shown, so any process can check a late reply without stored state."""
    return f"{entry.uid}.{entry.question.wording}"


def message(entry: Entry, similar: tuple[Hint, ...]) -> str:
    question = entry.question
    lines = [f"{entry.id} ({question.severity}) {question.text}".strip(), question.context, ""]
    for index, option in enumerate(question.options):
        lines.append(f"{index + 1}. {option.label}: {option.impact}")
        if effect := describe_effect(question, option):
            lines.append(f"   {effect}")
        lines += [f"   Check: {describe_rule(rule)}" for rule in option.rules]
        if question.recommendation and question.recommendation.option == index:
            lines.append(f"   Recommended: {question.recommendation.reason}")
    lines.append(_choices(entry)[-1])
    return "\n".join(lines + list(map(describe_hint, similar)))


def schema(entry: Entry) -> dict[str, Any]:
    # Nothing is required and nothing has a default, since hosts preselect those.
    return {
        "type": "object",
        "properties": {
            "choice": {"type": "string", "title": "Your choice", "enum": [*_choices(entry), NOT_AN_ISSUE]},
            "custom": {"type": "string", "title": "Your own answer, or the value that an option asks for"},
            "reason": {"type": "string", "title": "Why (optional)"},
        },
    }


def answer_in(entry: Entry, wording: str, reply: object) -> Answer | None:
    """None for a decline, a cancel, or a form that says nothing."""
    if not isinstance(reply, ElicitResult) or reply.action != "accept":
        return None
    filled = {name: value.strip() for name, value in (reply.content or {}).items() if isinstance(value, str)}
    choice, text, reason = (filled.get(name, "") for name in ("choice", "custom", "reason"))
    answer = Answer(question=entry.uid, wording=wording, reason=reason)
    choices = [offered.strip() for offered in _choices(entry)]
    if choice == NOT_AN_ISSUE:
        return answer.but(dismiss=True)
    if choice in choices[:-1]:
        index = choices.index(choice)
        if entry.question.options[index].asks_for:
            return answer.but(choice=str(index + 1), text=text)
        return answer.but(choice=str(index + 1), reason=f"{text} {reason}".strip())
    return answer.but(text=text) if text and choice in ("", choices[-1]) else None


def _choices(entry: Entry) -> list[str]:
    labels = [option.label for option in entry.question.options] + [entry.question.own_words_label]
    return [f"{number}. {label}" for number, label in enumerate(labels, 1)]
