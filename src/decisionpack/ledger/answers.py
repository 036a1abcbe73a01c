"""Turning a person's answer into a decision, or refusing it."""

from decisionpack.errors import InputError, RefusedError
from decisionpack.ledger.identity import new_id
from decisionpack.model import (
    LAYERS,
    NOT_AN_ISSUE,
    Actor,
    Answer,
    Decision,
    Entry,
    letter,
    now,
    timestamp,
    unique,
)


def decide(entry: Entry, answer: Answer, person: Actor) -> Decision:
    """Check `answer` against the question as it stands. Says nothing about whether the question is still open."""
    _check_it_is_the_question_they_read(entry, answer)
    if entry.waits_for:
        raise RefusedError(f"{entry.id} matters only after {entry.waits_for}. Answer that one first.")
    question = entry.question
    text, reason = (answer.text or "").strip(), answer.reason.strip()
    decision = Decision(
        id=new_id("d"), reason=reason, by=person.name, channel=person.channel, at=now(), branch=person.branch
    )

    if answer.dismiss or (answer.choice is None and text.rstrip(".").casefold() == NOT_AN_ISSUE.casefold()):
        if answer.dismiss and (answer.choice is not None or text):
            raise InputError(f'{entry.id}: "not an issue" can\'t be combined with another answer. Give only one.')
        return decision.but(text=NOT_AN_ISSUE, dismissed=True)

    if answer.choice is None:
        if not is_visible(text) or text in ("{}", "[]"):
            raise InputError(f"{entry.id}: the answer is empty. Choose an option, or write your own answer.")
        layers = tuple(layer for layer in LAYERS if any(layer in option.layers for option in question.options))
        return decision.but(text=text, modules=question.modules, layers=layers)

    indexes = entry.option_indexes(answer.choice)
    options = [question.options[index] for index in indexes]
    named = ",".join(map(letter, indexes))
    if wanted := " and ".join(option.takes for option in options if option.takes):
        text = text or reason
        if not is_visible(text):
            raise InputError(
                f"{entry.id}: option {named} needs a text: {wanted}. "
                'Give it with --value, or as "value" in an answers file.'
            )
    elif text:
        raise InputError(f"{entry.id}: option {named} takes no text. Give a remark on it as the reason.")
    decision = decision.but(
        impact=" ".join(option.impact for option in options),
        modules=unique(module for option in options for module in option.modules or question.modules),
        layers=unique(layer for option in options for layer in option.layers),
        claims=tuple(claim for option in options for claim in option.claims),
        rules=tuple(rule for option in options for rule in option.rules),
    )
    if len(options) == 1:
        return decision.but(option=indexes[0], label=options[0].label, text=text)
    return decision.but(options=tuple(indexes), text="; ".join(option.with_value(text) for option in options))


def already_answered(entry: Entry, decision: Decision) -> RefusedError:
    choice = "" if decision.option is None else f"{decision.option_id}. "
    return RefusedError(
        f"{entry.id} was already answered by {decision.by} at {timestamp(decision.at)}: {choice}{decision.order}\n"
        f"The first answer stands. To change it, use `dpack supersede {entry.id}`."
    )


def _check_it_is_the_question_they_read(entry: Entry, answer: Answer) -> None:
    question = entry.question
    if answer.fingerprint is not None and answer.fingerprint != question.fingerprint:
        raise InputError(
            f"{entry.id} has the fingerprint {question.fingerprint}, not {answer.fingerprint}, so this answer was "
            f"written for another question. `dpack list --json` shows which id has which fingerprint."
        )
    if answer.fingerprint and answer.wording is None and question.reworded_by and entry.is_open:
        raise RefusedError(
            f"{entry.id} was reworded by {question.reworded_by}, so its fingerprint no longer tells which options you "
            f'read. Read it with `dpack show {entry.id}`, then add "wording": "{question.wording}".'
        )
    if answer.wording is not None and answer.wording != question.wording:
        raise RefusedError(f"{entry.id} was reworded after you read it. Read it again with `dpack show {entry.id}`.")


def is_visible(text: str) -> bool:
    return any(character.isprintable() and not character.isspace() for character in text)
