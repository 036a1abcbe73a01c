"""What a server works out from a whole project, kept until the ledger, the code or the plan changes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from decisionpack.binding.baseline import state_of
from decisionpack.binding.work import Work
from decisionpack.errors import InputError
from decisionpack.git.files import Git
from decisionpack.project import LedgerView, Project
from decisionpack.service.inbox import edition_of_plans

_Result = TypeVar("_Result")


class Memo:
    """Of one project."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, Any]] = {}

    def of(self, name: str, work_out: Callable[[], _Result], project: Project, ledger: LedgerView) -> _Result:
        # Taken before the work, so that a change meanwhile is noticed next time. Git may be told to ignore a plan.
        moment = ledger.position(), ledger.overlay().records, _checkout(project), edition_of_plans(project, ledger)
        then, known = self._known.get(name, (None, None))
        result: _Result = known if then == moment else work_out()
        self._known[name] = moment, result
        return result


def _checkout(project: Project) -> str:
    if not project.root.is_dir():
        return ""
    if project.is_in_git:
        with suppress(InputError):
            return state_of(project.root, *Git(project.root).status())
    return state_of(project.root, "", Work(project.root).all_files)
