"""Writing answers into the plan."""

from collections.abc import Sequence
from dataclasses import dataclass

from decisionpack.assignments.review.coverage import version
from decisionpack.binding.apply import edits_for
from decisionpack.binding.owed import Owed
from decisionpack.formats.edits import Edit
from decisionpack.formats.text import decode
from decisionpack.model import Review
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


def save_edits(project: Project, ledger: LedgerView, edits: Sequence[Edit]) -> None:
    """A document that a model has read stays so, since these edits hold only what a person decided."""
    packs, key = ledger.packs(), project.pack_key(project.root)
    reviewed = {digest for pack in packs for digest in pack.reviewed}
    key = next((pack.key for pack in packs if pack.key.checkout == key.checkout), key)
    for edit in edits:
        edit.save()
        before, after = (version(edit.name, decode(content, edit.name).text) for content in (edit.before, edit.after))
        if before in reviewed:
            ledger.record_review(Review(key=key, read=(after,)))
