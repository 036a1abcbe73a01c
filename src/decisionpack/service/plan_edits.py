"""Writing answers into the plan."""

from dataclasses import dataclass

from decisionpack.binding.apply import edits_for
from decisionpack.binding.owed import Owed
from decisionpack.formats.edits import Edit
from decisionpack.project import LedgerView, Project
from decisionpack.service.owed import all_edits_owed
from decisionpack.service.scans import analyses


@dataclass(frozen=True)
class Proposal:
    """`edits` are not saved yet. `overruled` statements are left to a writer, and `refusals` name files left alone."""

    edits: list[Edit]
    overruled: list[Owed]
    refusals: list[str]


def proposed_edits(project: Project, ledger: LedgerView) -> Proposal:
    plans = analyses(project, ledger, ledger.standing(whole=True))
    owed = all_edits_owed(project, ledger, plans)
    edits, refusals = edits_for(project.root, owed)
    return Proposal(edits, [debt for debt in owed if debt.kind == "overrules"], refusals)
