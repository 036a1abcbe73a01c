"""What a person should hear before their words bind every agent."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from decisionpack.formats.listing import describe_rules
from decisionpack.language.words import reads_as_a_question
from decisionpack.model import Decision, Entry, Hint, Option, Origin, Question, Stated, digest, letter
from decisionpack.project import LedgerView, Project
from decisionpack.service.precedents import contradictions
from decisionpack.service.submissions import Submission

# Where only the options do anything.
_IDLE = {
    Origin.PROPOSAL: "Your words close this question, and add no check.",
    Origin.CLASH: "Your words close this question, and change neither decision: both go on binding.",
}


@dataclass(frozen=True)
class Objection:
    """Submitting again with `key` among the confirmed gets past it. One without a key needs a tick in the submission.

    `cure` is for a command line.
    """

    kind: Literal["question", "talk", "value", "rules", "contradiction", "idle"]
    text: str
    key: str = ""
    cure: str = ""
    against: Hint | None = None

    def __str__(self) -> str:
        return f"{self.text} {self.cure}".strip()


def to_a_statement(project: Project, ledger: LedgerView, stated: Stated) -> Iterator[Objection]:
    """What is adopted is the project's own word already."""
    if not stated.place:
        yield from _a_question(stated.text, "Write it as an order, or have an agent ask it.")
        yield from _contradictions_in_words(project, ledger, stated.question, stated.text)


def to_an_answer(
    project: Project, ledger: LedgerView, before: Entry, submission: Submission, decision: Decision
) -> Iterator[Objection]:
    """`decision` is what saving the submission makes of the entry as it was `before`."""
    if not decision.binds:
        return
    question, typed = before.question, submission.typed
    taking_words = [index for index in decision.chosen if question.options[index].takes]
    words = "; ".join(filter(None, (typed.text, *(submission.values or {}).values())))
    if not decision.chosen and question.origin in _IDLE:
        yield Objection("idle", _IDLE[question.origin], _key(words), "Only an option changes a decision from here.")
        return
    if not decision.chosen and submission.words_are == "unsaid" and before.is_open and question.invites_talk:
        yield Objection("talk", "Say whether your words are your answer, or a remark to the agent.")
    elif decision.chosen or submission.words_are != "answer":
        yield from _a_question(words, f"`dpack discuss {before.id} TEXT` asks back, and decides nothing.")
    names = {name: letter(at) for at in range(len(question.options)) for name in (letter(at), str(at + 1))}
    if not decision.chosen and (meant := names.get(words.strip(" .)").upper())):
        said = f"Agents would be told only “{words}”, and not what option {meant} says."
        yield Objection("value", said, _key(words), f"To choose that option, give {meant} without --custom.")
    if taking_words and not words:
        needs = f"Option {letter(taking_words[0])} needs {question.options[taking_words[0]].takes}"
        yield Objection(
            "value",
            f"{needs}, so your reason is taken for that: “{decision.order}”.",
            _key(decision.order),
            'Give a value with --value, or as "value" in an answers file.',
        )
    is_new_in_own_words = submission.supersedes and not decision.chosen and decision.order != before.answer
    if is_new_in_own_words and submission.keeps_rules is None and before.decision and before.decision.rules:
        checks = "; ".join(describe_rules(before.decision.rules))
        cure = f"--keep-rules keeps them, and `dpack rule {before.id}` adds rules."
        yield Objection("rules", f"With other words, its rules no longer apply: {checks}.", cure=cure)
    if decision.chosen:
        for hint in contradictions(project, ledger, question, only=decision.chosen):
            yield _contradiction(hint, hint.id)
    if taking_words or not decision.chosen:
        yield from _contradictions_in_words(project, ledger, question, decision.order)


def _a_question(words: str, cure: str) -> Iterator[Objection]:
    if reads_as_a_question(words):
        yield Objection(
            "question", "Your words read as a question, and agents take them as an order.", _key(words), cure
        )


def _contradictions_in_words(
    project: Project, ledger: LedgerView, question: Question, words: str
) -> Iterator[Objection]:
    """Own words are one more option, so they get the objection that an option with those words would."""
    offered = question.but(options=(*question.options, Option(label=words, impact="")))
    for hint in contradictions(project, ledger, offered, only=[len(question.options)]):
        yield _contradiction(hint, _key(hint.id, words))


def _contradiction(hint: Hint, key: str) -> Objection:
    text = f"This contradicts the standing decision {hint.id}: {hint.answer.rstrip('.')}."
    return Objection("contradiction", text, key, f"`dpack supersede {hint.id}` changes that one.", hint)


def _key(*parts: str) -> str:
    return digest(*parts)[:16]
