"""What a server works out from a whole project, kept until the ledger, the code or the plan changes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from decisionpack.binding.baseline import state_of, state_of_the_code
from decisionpack.binding.work import Work
from decisionpack.digests import digest
from decisionpack.errors import InputError
from decisionpack.project import LedgerView, Project
from decisionpack.service.inbox import edition_of_plans

_Result = TypeVar("_Result")


class Memo:
    """Of one project."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, Any]] = {}

    def of(self, name: str, work_out: Callable[[], _Result], ledger: LedgerView, files: str) -> _Result:
        """`files` is the `state_of_the_files` before the work, so that a change meanwhile is noticed next time."""
        moment = ledger.position(), ledger.overlay().records, files
        then, known = self._known.get(name, (None, None))
        result: _Result = known if then == moment else work_out()
        self._known[name] = moment, result
        return result


def state_of_the_files(project: Project, ledger: LedgerView) -> str:
    return digest(_checkout(project), edition_of_plans(project, ledger, only_if_git_may_miss_it=True))


def _checkout(project: Project) -> str:
    if not project.root.is_dir():
        return ""
    if project.is_in_git:
        with suppress(InputError):
            return state_of_the_code(project.root)
    return state_of(project.root, "", Work(project.root).all_files)
