"""The open questions that fail a check."""

from collections.abc import Iterable, Iterator, Sequence

from decisionpack.binding.report import Violation
from decisionpack.language.words import shortened
from decisionpack.model import SEVERITIES, Entry, Location, Origin, Question
from decisionpack.pack.analysis import Analysis
from decisionpack.project import Project
from decisionpack.service.owed import from_root


def open_questions(
    project: Project,
    plans: Sequence[Analysis],
    decided: Sequence[Entry],
    unanswered: Sequence[Entry],
    overruled: set[str],
    fail_on: str,
) -> Iterator[tuple[Violation, str]]:
    """Each that is severe enough, with the reason if it holds up nothing all the same."""
    failing = SEVERITIES[: [*SEVERITIES].index(fail_on) + 1] if fail_on in SEVERITIES else ()
    waiting = {entry.question.fingerprint: entry for entry in unanswered if entry.is_open and not entry.damaged}
    settled = {entry.question.fingerprint for entry in decided}
    for question, place, plan in _raised(project, plans, waiting.values(), overruled):
        if question.severity in failing and question.fingerprint not in settled:
            asked = waiting.get(question.fingerprint)
            name = asked.id if asked else ""
            message = f"Open {question.severity} question{name and ' '}{name}: {shortened(question.headline, 300)}"
            violation = Violation(kind="open_question", message=message, id=name, path=place.path, line=place.line)
            yield violation, _why_it_holds_up_nothing(question, asked, plan) if plan else ""


def _raised(
    project: Project, plans: Sequence[Analysis], waiting: Iterable[Entry], overruled: set[str]
) -> Iterator[tuple[Question, Location, Analysis | None]]:
    """A plan's questions are taken from the plan as it is here, since the ledger holds other worktrees' too."""
    nowhere = Location(path="")
    for entry in waiting:
        if not entry.question.origin.is_from_a_plan and not entry.question.is_a_choice:
            yield entry.question, nowhere, None
    for plan in plans:
        for question in plan.findings.questions:
            places = [from_root(project, plan, place) for place in question.source.locations]
            # One that contradicts a decision is reported as that.
            if not question.depends_on or overruled.isdisjoint(map(str, places)):
                yield question, next(iter(places), nowhere), plan


def _why_it_holds_up_nothing(question: Question, asked: Entry | None, plan: Analysis) -> str:
    from decisionpack.assignments.adopt.proposals import still_there
    from decisionpack.plans.finished import why_finished

    # The ledger is shared with branches whose plan doesn't settle it.
    if asked and asked.question.looks_settled:
        quotes = still_there(plan.sources.folder, asked.question.evidence)
        if quotes and len(quotes) == len(asked.question.evidence):
            return f"a model found it settled at {quotes[0]}, which `dpack inbox` lets you confirm."
    if question.origin is not Origin.OPEN_QUESTION:
        return ""
    signs = [why_finished(plan.sources, place.path) for place in question.source.locations]
    return f"its feature is finished. {signs[0]}" if signs and all(signs) else ""
