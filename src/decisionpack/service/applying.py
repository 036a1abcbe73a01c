"""Writing answers into the plan."""

from decisionpack.binding.apply import edits_for
from decisionpack.binding.owed import Owed
from decisionpack.binding.records import standing_here
from decisionpack.formats.edits import Edit
from decisionpack.ledger import Ledger
from decisionpack.project import Project
from decisionpack.service.owed import edits_owed
from decisionpack.service.scanning import analyses


def proposed_edits(project: Project, ledger: Ledger) -> tuple[list[Edit], list[Owed]]:
    """The edits, not yet saved, and the overruled statements that are left to a writer."""
    owed = edits_owed(project, analyses(project, ledger, standing_here(project.root, ledger)))
    return edits_for(project.root, owed), [debt for debt in owed if debt.kind == "overrules"]
