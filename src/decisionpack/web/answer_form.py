"""The form for an answer: what it shows, and what was typed into it."""

from collections.abc import Sequence
from typing import Any, Literal

from starlette.datastructures import FormData

from decisionpack.errors import InputError, RefusedError
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Answer, Entry, Stated, unique
from decisionpack.service.dialogs import offer_for
from decisionpack.service.drafts import Draft, turn_of
from decisionpack.service.excerpts import excerpts
from decisionpack.service.objections import Objection
from decisionpack.service.precedents import with_precedents
from decisionpack.service.previews import of_options
from decisionpack.service.submissions import Submission
from decisionpack.web.visits import Visit, text_of

_WORDS_ARE: dict[str, Literal["answer", "remark"]] = {"answer": "answer", "remark": "remark"}
_WAYS_ON = {
    "question": "To ask it, send it as a remark to an open question. If it is your decision, save again.",
    "contradiction": "Save again if both should bind.",
    "value": "Save again if that is what you mean.",
    "rules": "Say whether the decision's checks go on applying.",
    "idle": "To change a decision, choose an option or open its own page. Save again to only close this.",
    "talk": "",
}


def shown(visit: Visit, entry: Entry, sent: FormData | None, objections: Sequence[Objection] = ()) -> dict[str, Any]:
    """What a template needs to show a question and its form. `sent` is a form that was refused."""
    entry = with_precedents(visit.project, visit.ledger, entry, even_if_decided=True)
    typed = visit.draft(entry).words() | dict(sent or {})
    boxes = {f"value_{at}" for at, option in enumerate(entry.question.options, 1) if option.takes}
    return {
        "entry": entry,
        "excerpts": excerpts(visit.project, visit.ledger, entry),
        "previews": of_options(visit.project, entry.question.options),
        "offer": offer_for(visit.ledger, entry),
        "turn": turn_of(entry),
        "typed": typed,
        # A rewording may have moved or removed the option that they were written for.
        "stranded": [text for name, text in typed.items() if name.startswith("value_") and name not in boxes and text],
        # A contradiction that stands beside its option has been seen when that option is chosen.
        "warned": " ".join(
            [*(hint.id for hint in entry.similar if hint.contradicted_by_option), keys_seen(sent, objections)]
        ),
        # After a rewording, the same number may be another option.
        "chosen": sent.getlist("choice") if sent and sent.get("wording") == entry.question.wording else [],
    }


def keep_words(visit: Visit, entry: Entry, form: FormData) -> Draft:
    draft = visit.draft(entry)
    meaning = {"words_are": ""} if form.get("text") else {}
    draft.update(meaning | {name: text for name, text in form.items() if text})
    return draft


def submission_in(form: FormData, entry: Entry, *, supersedes: bool = False) -> Submission:
    choices = [str(choice) for choice in form.getlist("choice") if choice]
    typed = Answer(
        question=entry.uid, text=text_of(form, "text"), reason=text_of(form, "reason"), wording=text_of(form, "wording")
    )
    if len(choices) > 1 and not all(map(str.isdecimal, choices)):
        raise InputError("Choose options, or “Not an issue”, or your own words, but only one of the three.")
    if choices == ["dismiss"]:
        typed = typed.but(dismiss=True)
    elif choices not in ([], ["own"]):
        typed = typed.but(choice=",".join(choices))
    boxes = {at: text_of(form, f"value_{at}") for at in range(1, MAX_OPTIONS + 1) if f"value_{at}" in form}
    submission = Submission(
        typed,
        # The first release had one box for a value and for own words.
        values=boxes if boxes or not any(option.takes for option in entry.question.options) else None,
        words_are=_WORDS_ARE.get(text_of(form, "words_are"), "unsaid"),
        supersedes=supersedes,
        keeps_rules={"keep": True, "drop": False}.get(text_of(form, "rules")),
    )
    if entry.is_open and submission.remark is None and typed.wording not in ("", entry.question.wording):
        raise RefusedError(
            "Nothing is saved yet: the question was reworded after you read it. Its new words are below."
        )
    return submission


class ObjectedToError(RefusedError):
    """The form goes back with the objections, and saving it again confirms those that have a key."""

    def __init__(self, objections: Sequence[Objection]) -> None:
        said = (f"{objection.text} {_WAYS_ON[objection.kind]}" for objection in objections)
        super().__init__(" ".join(["Nothing is saved yet.", *said]).strip())
        self.objections = objections


def submit(visit: Visit, given: Submission | Stated, form: FormData) -> Entry:
    outcome = visit.decider.submit(given, confirmed=text_of(form, "warned").split()).unless_refused()
    if outcome.status == "needs confirmation":
        raise ObjectedToError(outcome.objections)
    return outcome.entry


def objections_in(error: InputError | RefusedError) -> Sequence[Objection]:
    return error.objections if isinstance(error, ObjectedToError) else ()


def keys_seen(sent: FormData | None, objections: Sequence[Objection]) -> str:
    earlier = text_of(sent, "warned").split() if sent else []
    return " ".join(unique([*earlier, *(objection.key for objection in objections)]))


def status_of(error: InputError | RefusedError) -> int:
    """409 where it is the ledger's state that stands in the way, and 422 where it is the form."""
    is_a_conflict = all(objection.against for objection in objections_in(error))
    return 409 if isinstance(error, RefusedError) and is_a_conflict else 422
