"""Edits that decisions still owe to the plan."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from decisionpack.binding.owed import Owed
from decisionpack.errors import NoPlanError
from decisionpack.language.words import shortened
from decisionpack.model import Location, Origin
from decisionpack.pack.analysis import Analysis
from decisionpack.plans.sources import PlanDocument, paths_that_may_be
from decisionpack.project import LedgerView, Project

_WRITTEN_BY_APPLY = (Origin.OPEN_QUESTION, Origin.UNDECIDED_RECORD, Origin.REVIEW)


def edits_owed(
    project: Project, analyses: Sequence[Analysis], overruled_in: Collection[str] | None = None
) -> list[Owed]:
    """With `overruled_in`, only the statements of those files that are overruled."""
    owed: dict[tuple[str, str], Owed] = {}
    for analysis in analyses:
        entries = {entry.uid: entry for entry in analysis.decided}
        prefix = from_root(project, analysis, Location(path="")).path
        with suppress(NoPlanError):
            if overruled_in is None:
                debts = analysis.debts() if entries else []
            else:
                files = {file.removeprefix(prefix) for file in overruled_in if file.startswith(prefix)}
                debts = analysis.overruled_in(files) if entries and files else []
            for debt in debts:
                place = from_root(project, analysis, debt.place)
                owed[debt.question, str(place)] = Owed(debt.kind, entries[debt.question], place)
    return list(owed.values())


def suspicions(
    project: Project, analyses: Sequence[Analysis], is_checked: Callable[[str], bool], overruled: Collection[str]
) -> Iterator[str]:
    """A note for each place that is not `overruled`, but whose wording seems to go against a decision."""
    for analysis in analyses:
        entries = {entry.uid: entry for entry in analysis.decided}
        for suspect in analysis.suspects():
            place, entry = from_root(project, analysis, suspect.place), entries[suspect.question]
            if is_checked(place.path) and str(place) not in overruled:
                said, order = shortened(place.quote, 200), shortened(entry.answer or "", 200)
                yield f"{place}: “{said}” may go against {entry.id}: {order}"


def from_root(project: Project, analysis: Analysis, place: Location) -> Location:
    folders = analysis.sources.folder.relative_to(project.root).parts
    return place.but(path="/".join([*folders, place.path]))


def all_edits_owed(project: Project, ledger: LedgerView, analyses: Sequence[Analysis]) -> list[Owed]:
    """An old answer that can be replaced is listed as that, and not also as overruled."""
    outdated = _outdated_answers(project, ledger, analyses)
    places = {str(owed.place) for owed in outdated}
    others = edits_owed(project, analyses)
    return [owed for owed in others if owed.kind != "overrules" or str(owed.place) not in places] + outdated


def _outdated_answers(project: Project, ledger: LedgerView, analyses: Sequence[Analysis]) -> list[Owed]:
    """Where a decision was written that has since been superseded or revoked."""
    if not analyses:
        return []
    changed = {
        entry.question.fingerprint: entry
        for entry in (*ledger.entries(["revoked"]), *analyses[0].decided)
        if entry.decision and entry.decision.supersedes and entry.question.origin in _WRITTEN_BY_APPLY
    }
    if not changed:
        return []
    from decisionpack.binding.apply import without_the_old

    owed: dict[str, Owed] = {}
    for record in ledger.records():
        entry = changed.get(record.question.fingerprint)
        if not entry or record.decision.id == (entry.decision and entry.decision.id) or not record.decision.binds:
            continue
        old = entry.but(question=record.question, decision=record.decision, status="answered")
        for place in record.question.source.locations:
            for analysis, document in _documents_that_may_be(place.path, analyses):
                if line := without_the_old(document.text, place, old, entry)[1]:
                    found = Location(path=document.path, line=line, quote=document.text.split("\n")[line - 1].strip())
                    found = from_root(project, analysis, found)
                    owed[f"{entry.uid} {found}"] = Owed("outdates", entry, found, (old, place))
    return list(owed.values())


def _documents_that_may_be(path: str, analyses: Sequence[Analysis]) -> Iterator[tuple[Analysis, PlanDocument]]:
    for analysis in analyses:
        documents = analysis.sources.documents
        yield from ((analysis, documents[name]) for name in paths_that_may_be(path, documents))
