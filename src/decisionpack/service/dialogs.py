"""An answer that a person gave in a host's own dialog, as an answer to a question here. They must still confirm it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from decisionpack.formats.json_text import without_lone_surrogates
from decisionpack.language.words import likeness
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Answer, Entry, Option, Origin, Question, Source, fingerprint
from decisionpack.project import LedgerView
from decisionpack.service.submissions import Submission

_SAME_QUESTION = 0.6
_ADVICE = re.compile(r"\s*\(recommended\)", re.IGNORECASE)


@dataclass(frozen=True)
class Offer:
    note: Entry
    answer: Answer

    @property
    def submission(self) -> Submission:
        return Submission(self.answer, note=self.note.uid)

    def __str__(self) -> str:
        asked = self.note.question
        meaning = " That is none of these options, so it switches on no check." if self.answer.text else ""
        return f"In your agent's own dialog, you answered “{asked.text}” with “{asked.source.text}”.{meaning}"


def keep_as_a_note(ledger: LedgerView, text: str, offered: Sequence[tuple[str, str]], answer: str, remark: str) -> None:
    """A note binds nothing. An option is a label and its impact."""
    text, answer, remark = without_lone_surrogates([text, answer, remark])
    pairs = (without_lone_surrogates(list(pair)) for pair in offered[:MAX_OPTIONS])
    options = tuple(Option(label=label, impact=impact) for label, impact in pairs)
    identity = fingerprint("note", text, answer, *(option.label for option in options))
    source = Source.of(Origin.NOTE, text=answer, agent=ledger.actor.name)
    ledger.ask(
        [Question(fingerprint=identity, text=text, context=remark, options=options, severity="info", source=source)]
    )


def offer_for(ledger: LedgerView, entry: Entry) -> Offer | None:
    """From the newest note that names the question, or asks the same."""
    if not entry.is_open or entry.waits_for:
        return None
    for note in reversed(ledger.entries(["noted"])):
        text = note.question.text
        if re.search(rf"\b{entry.id}\b", text) or likeness(text, entry.question.headline) >= _SAME_QUESTION:
            return Offer(note, as_answer(note, entry))
    return None


def as_answer(note: Entry, entry: Entry) -> Answer:
    """Only the very label is an option. Anything else stays the person's own words."""
    said, question = _ADVICE.sub("", note.question.source.text).strip(), entry.question
    numbers = {_bare(option.label): str(at) for at, option in enumerate(question.options, 1) if not option.takes}
    labels = [said] if _bare(said) in numbers or not question.multiple else said.split(", ")
    chosen = [numbers.get(_bare(label), "") for label in labels]
    answer = Answer(question=entry.uid, reason=note.question.context, wording=question.wording)
    return answer.but(choice=",".join(chosen)) if all(chosen) else answer.but(text=said)


def _bare(label: str) -> str:
    """A dialog's labels are short: "Redis" for our "Use Redis"."""
    return _ADVICE.sub("", label).casefold().removeprefix("use ")
