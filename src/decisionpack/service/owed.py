"""Edits that decisions still owe to the plan."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from decisionpack.binding.owed import Owed
from decisionpack.errors import NoPlanError
from decisionpack.model import Location
from decisionpack.pack.analysis import Analysis
from decisionpack.project import Project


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


def from_root(project: Project, analysis: Analysis, place: Location) -> Location:
    folders = analysis.sources.folder.relative_to(project.root).parts
    return place.but(path="/".join([*folders, place.path]))
