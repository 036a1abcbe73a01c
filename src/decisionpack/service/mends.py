"""Listing the mends that a checkout's plan still needs, and a person's turning one down."""

from collections.abc import Sequence

from decisionpack.model import Mend
from decisionpack.pack.mends import finder_from_root, still_there
from decisionpack.pack.plan_folders import all_plans
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project


def mends_here(project: Project, ledger: LedgerView, plans: Sequence[Sources] = ()) -> list[Mend]:
    """Of `plans`, or of all of the project's. Those that were turned down are among them."""
    if not (stored := ledger.mends()):
        return []
    return still_there(stored, finder_from_root(project.root, plans or all_plans(project, ledger)))


def open_mends(project: Project, ledger: LedgerView) -> list[Mend]:
    return [mend for mend in mends_here(project, ledger) if not mend.turned_down_by]


def turn_down(project: Project, channel: str, name: str, reason: str = "") -> None:
    """Only surfaces that a person drives call this."""
    project.as_person(channel).turn_down(name, reason)
