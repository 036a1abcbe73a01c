"""`forbid_file`: a file that must not exist, such as another package manager's lock file."""

from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit, Rule
from decisionpack.formats.globs import Scope


class FileCheck:
    def __init__(self, rule: Rule) -> None:
        self._forbidden = Scope(rule.forbid_file)

    def reads(self, path: str) -> bool:
        return True

    def hits(self, file: File) -> Iterator[Hit]:
        if self._forbidden.holds(file.path):
            yield Hit(1, file.path.rpartition("/")[2])
