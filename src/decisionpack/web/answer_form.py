"""The form for an answer. Each box has one meaning, and a form that says two things is sent back, never guessed at."""

from typing import Any

from starlette.datastructures import FormData

from decisionpack.errors import InputError, RefusedError
from decisionpack.language.words import holds_a_question
from decisionpack.model import Answer, Entry, Hint, digest
from decisionpack.service.dialogs import offer_for
from decisionpack.service.excerpts import excerpts
from decisionpack.service.precedents import against_choice, with_precedents
from decisionpack.service.previews import of_options
from decisionpack.web.drafts import Draft, turn_of
from decisionpack.web.visiting import Visit, text_of


def shown(visit: Visit, entry: Entry, sent: FormData | None) -> dict[str, Any]:
    """What a template needs to show a question and its form. `sent` is a form that was refused."""
    entry = with_precedents(visit.project, visit.ledger, entry, even_if_decided=True)
    typed = Draft(visit, entry).words() | dict(sent or {})
    boxes = {f"value_{at}" for at, option in enumerate(entry.question.options, 1) if option.takes}
    return {
        "entry": entry,
        "excerpts": excerpts(visit.project, visit.ledger, entry.question),
        "previews": of_options(visit.project, entry.question.options),
        "offer": offer_for(visit.ledger, entry),
        "turn": turn_of(entry),
        "typed": typed,
        # A rewording may have moved or removed the option that they were written for.
        "stranded": [text for name, text in typed.items() if name.startswith("value_") and name not in boxes and text],
        "doubted": digest(_question_in(sent))[:16] if sent else "",
        # After a rewording, the same number may be another option.
        "chosen": sent.getlist("choice") if sent and sent.get("wording") == entry.question.wording else [],
    }


def _question_in(form: FormData) -> str:
    """Words that would become an order, and that may be meant as a question."""
    names = ["text" if choice == "own" else f"value_{choice}" for choice in form.getlist("choice") or ["own"]]
    said = (text_of(form, name) for name in names if name != "text" or form.get("words_are") != "answer")
    return next(filter(holds_a_question, said), "")


def _require_no_question(form: FormData) -> None:
    if (question := _question_in(form)) and form.get("doubted") != digest(question)[:16]:
        raise InputError(
            "Nothing is saved yet, since your words read as a question. To ask it, send it as a remark under “Your "
            "words”. If it is your answer, save again."
        )


def keep_words(visit: Visit, entry: Entry, form: FormData) -> Draft:
    draft = Draft(visit, entry)
    meaning = {"words_are": ""} if form.get("text") else {}
    draft.update(meaning | {name: text for name, text in form.items() if text})
    return draft


def remark_in(form: FormData) -> str:
    is_a_remark = form.get("words_are") == "remark" and form.getlist("choice") in ([], ["own"])
    if is_a_remark and not text_of(form, "text"):
        raise InputError("The remark is empty. Write it under “Your words”.")
    return text_of(form, "text") if is_a_remark else ""


def answer_in(form: FormData, entry: Entry) -> Answer:
    choices, text = [str(choice) for choice in form.getlist("choice") if choice], text_of(form, "text")
    answer = Answer(question=entry.uid, reason=text_of(form, "reason"), wording=text_of(form, "wording"))
    if entry.is_open and answer.wording and answer.wording != entry.question.wording:
        raise RefusedError(
            "Nothing is saved yet: the question was reworded after you read it. Its new words are below."
        )
    if len(choices) > 1 and not all(map(str.isdecimal, choices)):
        raise InputError("Choose options, or “Not an issue”, or your own words, but only one of the three.")
    if choices == ["dismiss"]:
        return answer.but(dismiss=True, reason=f"{text}\n{answer.reason}".strip())
    if choices in ([], ["own"]):
        if text and entry.is_open and entry.question.invites_talk and form.get("words_are") != "answer":
            raise InputError("Nothing is saved yet. Say whether your words are your answer, or a remark to the agent.")
        if entry.is_open and text.endswith(("?", "？")) and form.get("words_are") != "answer":
            raise InputError("Nothing is saved yet, since a question is no answer. Tick “Only a remark”, or reword it.")
        answer = answer.but(text=text, keep_rules=_keeps_rules(form, entry) if text else False)
    else:
        answer = answer.but(choice=",".join(choices), text=_values(form, entry, choices) or None)
    if entry.is_open:
        _require_no_question(form)
    return answer


def _keeps_rules(form: FormData, entry: Entry) -> bool:
    if entry.decision and entry.decision.rules and form.get("rules") not in ("keep", "drop"):
        raise InputError("Nothing is saved yet. Say whether the decision's checks go on applying.")
    return form.get("rules") == "keep"


def _values(form: FormData, entry: Entry, choices: list[str]) -> str:
    wanted = {str(at): option.takes for at, option in enumerate(entry.question.options, 1) if option.takes}
    values = {choice: text_of(form, f"value_{choice}") for choice in choices if choice in wanted}
    if text := text_of(form, "text"):
        # The first release had one box for both.
        if len(values) == 1 and not any(name.startswith("value_") for name in form):
            return text
        raise InputError(
            "Nothing is saved yet: you chose an option, and also wrote your own answer. Choose your own words, or "
            "empty their box. A remark on the option goes under “Note”."
        )
    if other := next((choice for choice in wanted if choice not in choices and text_of(form, f"value_{choice}")), None):
        raise InputError(
            f"Nothing is saved yet: you wrote under option {other}, and didn't choose it. Choose it, or empty its box."
        )
    if missing := next((choice for choice, value in values.items() if not value), None):
        raise InputError(f"That option needs {wanted[missing]}. Write it in the box beneath the option.")
    return "; ".join(values.values())


def require_a_seen_warning(visit: Visit, entry: Entry, answer: Answer, form: FormData) -> None:
    """`warned` lists the contradictions that the page showed. Another may have been decided since."""
    if answer.choice and "warned" in form:
        against = against_choice(
            with_precedents(visit.project, visit.ledger, entry, even_if_decided=True), answer.choice
        )
        if unseen := [hint for hint in against if hint.id not in text_of(form, "warned").split()]:
            raise RefusedError(contradiction(unseen[0]))


def contradiction(hint: Hint) -> str:
    return f"Nothing is saved yet. This contradicts {hint.id}: “{hint.answer}”. Save again if both should bind."


def status_of(error: InputError | RefusedError) -> int:
    return 409 if isinstance(error, RefusedError) else 422
