"""A model's better words for a pack's open questions, held to the same rules as our own."""

from collections.abc import Sequence

from decisionpack.errors import InputError
from decisionpack.formats.pack_files import (
    ConflictQuestion,
    GapQuestion,
    PackOption,
    context_suffix,
    question_document,
)
from decisionpack.formats.prompt import MOST_CHARACTERS
from decisionpack.model import LAYERS, RECORD_STATUS, Entry, Option, Question, Recommendation, letter
from decisionpack.pack.criteria import question_problems


def reworded(
    entries: Sequence[Entry], written: Sequence[GapQuestion | ConflictQuestion], *, partial: bool
) -> list[tuple[Entry, Question]]:
    """The entries whose words differ in `written`, each with its new question. Unless `partial`, all must be there."""
    current = {entry.id: entry for entry in entries}
    names = [question.question_id for question in written]
    problems = question_problems(written)
    problems += [f"{name}: no such question; new ones are asked with `ask`" for name in names if name not in current]
    problems += [
        f"{name}: it is missing, and no question can be dropped"
        for name in current
        if not partial and name not in names
    ]
    changed = []
    for question in written:
        entry = current.get(question.question_id)
        if entry and (before := type(question).model_validate(question_document(entry))) != question:
            problems += _forbidden_changes(entry, before, question)
            changed.append((entry, question))
    if problems:
        raise InputError("\n".join([*problems[:20], "Nothing was written."]))
    return [(entry, _with_words_of(entry.question, question)) for entry, question in changed]


def _forbidden_changes(
    entry: Entry, before: GapQuestion | ConflictQuestion, after: GapQuestion | ConflictQuestion
) -> list[str]:
    source = {"source_gap", "conflict_source"}
    texts = [after.question_text, after.context, *(part for one in after.options for part in (one.label, one.impact))]
    checks = {
        "it is answered, so its words can't change": not entry.is_open,
        "its source can't change": before.model_dump(include=source) != after.model_dump(include=source),
        "option ids must be A, B, C… in order": any(
            one.option_id != letter(at) for at, one in enumerate(after.options)
        ),
        "two options have the same label": len({one.label for one in after.options}) < len(after.options),
        f"a text is longer than {MOST_CHARACTERS:,} characters": len(max(texts, key=len))
        > max(MOST_CHARACTERS, len(before.context)),
    }
    return [f"{entry.id}: {problem}" for problem, found in checks.items() if found]


def _with_words_of(question: Question, written: GapQuestion | ConflictQuestion) -> Question:
    options = _options(question, written.options)
    context = written.context.replace(context_suffix(question), "") if question.recommendation else written.context
    recommendation = None
    if written.recommended_option:
        index = ord(written.recommended_option) - ord("A")
        context, _, reason = context.partition(f"\nRecommended: {written.recommended_option}. ")
        earlier = question.recommendation
        if not reason and earlier and question.options[earlier.option].label == options[index].label:
            reason = earlier.reason
        recommendation = Recommendation(option=index, reason=reason or "The model that reworded this gave no reason.")
    return question.but(
        text=written.question_text, context=context, options=options, recommendation=recommendation, looks_settled=False
    )


def _options(question: Question, written: Sequence[PackOption]) -> tuple[Option, ...]:
    """Claims, rules and values belong to a label. Under new words they might order something else, so they go.

    What an option does to a decision record stays with it, and the person is shown that beside the new words.
    """
    layers = tuple(layer for layer in LAYERS if any(layer in option.layers for option in question.options))
    options = []
    for new, old in zip(written, _predecessors(question.options, written), strict=True):
        effect = question.meaning_of(old)[0] if old else "choose"
        if old and old.label == new.label:
            options.append(old.but(impact=new.impact))
        else:
            effect = effect if effect in RECORD_STATUS else "choose"
            options.append(Option(label=new.label, impact=new.impact, layers=layers, effect=effect))
    return tuple(options)


def _predecessors(before: Sequence[Option], written: Sequence[PackOption]) -> list[Option | None]:
    """The option that each one rewords: that with its label, else with its impact, else with its letter."""
    by_words = {option.impact: option for option in before} | {option.label: option for option in before}
    found = [by_words.get(new.label) or by_words.get(new.impact) for new in written]
    unclaimed = {at: option for at, option in enumerate(before) if option not in found}
    return [old or unclaimed.get(at) for at, old in enumerate(found)]
