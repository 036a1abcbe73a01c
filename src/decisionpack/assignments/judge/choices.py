"""What an agent settled by itself, as a judge reports it. Each becomes a question that holds nobody up."""

import re
from collections.abc import Sequence
from typing import Any

from decisionpack.assignments.judge.changes import Piece
from decisionpack.assignments.judge.reply import Choice, found_in
from decisionpack.binding.footings import Footing
from decisionpack.binding.work import Work
from decisionpack.errors import InputError
from decisionpack.formats.globs import Scope
from decisionpack.language.words import shortened
from decisionpack.model import Assumption, Entry, Location, Option, Origin, Question, Source, fingerprint, unique

_MOST_SHOWN = 40
_IN_A_GLOB = re.compile(r"[][*?!#\\]")


def lines_of(question: Question) -> list[tuple[str, str]]:
    return [(place.path, place.quote) for place in question.source.locations]


def choice_fingerprint(lines: Sequence[tuple[str, str]]) -> str:
    """From the quoted lines, and never from a model's words or from line numbers."""
    return fingerprint("choice", *(part for line in sorted(lines) for part in line))


def as_question(choice: Choice, change: Sequence[Piece], work: Work, agent: str) -> Question:
    """Raises `InputError` for a quote that is not in the change."""
    labels = unique(" ".join(label.split()) for label in (choice.chosen, *choice.alternatives))
    if len(labels) == 1:
        raise InputError("give an alternative that differs from what was chosen")
    marks = {place: _mark(piece, place) for piece, place in (found_in(change, quoted) for quoted in choice.evidence)}
    lines = [(place.path, place.quote) for place in marks]
    uncovered = (path for path, _ in lines if not (choice.paths and Scope(choice.paths).holds(path)))
    return Question(
        fingerprint=choice_fingerprint(lines),
        text=choice.question,
        context=choice.why,
        options=tuple(Option(label=label, impact="") for label in labels),
        severity="info",
        paths=unique([*choice.paths, *map(_as_a_glob, uncovered)]),
        assumptions=(Assumption(agent=agent, label=labels[0]),),
        source=Source.of(
            Origin.CHOICE,
            phase="choice",
            agent=agent,
            locations=tuple(marks),
            refs=Footing.of(work, lines, list(marks.values())).refs,
        ),
    )


def known_as(question: Question, earlier: Sequence[Entry]) -> Entry | None:
    """An earlier choice that quotes one of its lines, or went with the very same words in one of its files."""
    lines = set(lines_of(question))
    for entry in earlier:
        theirs = lines_of(entry.question)
        is_the_same = entry.question.options[0].label == question.options[0].label
        shares_a_file = not {path for path, _ in lines}.isdisjoint(path for path, _ in theirs)
        if entry.status != "withdrawn" and (not lines.isdisjoint(theirs) or (is_the_same and shares_a_file)):
            return entry
    return None


def already_raised(standing: Sequence[str], others: Sequence[Entry]) -> dict[str, Any]:
    """What a judge need not raise: decisions that it was not assigned, open questions, and choices that were let go."""
    let_go = [entry for entry in others if entry.decision and entry.decision.dismissed]
    listed = {
        "standing": standing,
        "open": [entry.question.headline for entry in others if entry.is_open],
        "let_go": [f"{entry.question.headline} {entry.question.options[0].label}" for entry in let_go],
    }
    return {key: [shortened(text, 200) for text in texts[-_MOST_SHOWN:]] for key, texts in listed.items() if texts}


def _mark(piece: Piece, place: Location) -> str:
    """Whether it is an added or a removed line. One that only moved counts as added."""
    return min(line.mark for line in piece.changed if line.quote == place.quote)


def _as_a_glob(path: str) -> str:
    escaped = _IN_A_GLOB.sub(r"\\\g<0>", path)
    return escaped if "/" in path else f"/{escaped}"
