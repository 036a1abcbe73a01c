"""Recommendations that can't both be accepted."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from decisionpack.conflicts.standing import contradicted_by
from decisionpack.language.words import terms
from decisionpack.ledger import answers
from decisionpack.model import Actor, Answer, Entry, Option, letter
from decisionpack.project import Project

# Each is held against this many others: those that share most words with it.
_COMPARED = 10


def rivals_among(project: Project, offered: Sequence[tuple[Entry, Option]]) -> dict[str, dict[str, str]]:
    """For each question's permanent id, the ids and recommended answers of the others that contradict its own."""
    accepted = [(_as_if_accepted(entry, option), _words(project, entry, option)) for entry, option in offered]
    rivals: dict[str, dict[str, str]] = defaultdict(dict)
    for (entry, option), (_, words) in zip(offered, accepted, strict=True):
        differing = [pair for pair in accepted if option.claims or pair[0].answer != option.label]
        nearest = [other for other, _ in nlargest(_COMPARED, differing, key=lambda pair: len(words & pair[1]))]
        for other in contradicted_by(option, entry.question, nearest, project.catalogue) if nearest else ():
            rivals[entry.uid][other.id] = other.answer or ""
            rivals[other.uid][entry.id] = option.label
    return rivals


def _as_if_accepted(entry: Entry, option: Option) -> Entry:
    answer = Answer(question=entry.uid, choice=letter(entry.question.options.index(option)))
    return entry.but(status="answered", decision=answers.decide(entry, answer, Actor(name="", channel="")))


def _words(project: Project, entry: Entry, option: Option) -> set[str]:
    """A technology brings the names of its rivals, so that "Use MySQL" is near "Use SQLite"."""
    said = " ".join([option.label, *(claim.subject for claim in option.claims)])[:400]
    names = (name for choice in project.catalogue.find(said) for name in choice.role.choices)
    return {*terms(f"{said} {entry.question.headline[:200]}"), *names}
