"""The conflict detector, remembering each document's gists and the whole plan's conflicts."""

from collections.abc import Iterable, Sequence
from functools import partial

from decisionpack.cache import remembered
from decisionpack.conflicts.detector import Detector, Pair
from decisionpack.conflicts.standing import as_statements
from decisionpack.conflicts.topics import Gist
from decisionpack.model import Entry, Statement
from decisionpack.project import Project


class RememberingDetector(Detector):
    def __init__(self, project: Project, said: Sequence[Statement], decided: Sequence[Entry]) -> None:
        super().__init__([*said, *as_statements(decided)], project.catalogue)
        self._own_roles = project.settings.catalogue

    def gists(self, positions: Iterable[int]) -> list[Gist]:
        positions = list(positions)
        said = [self.statements[position] for position in positions]
        words = [(statement.text, statement.is_an_answer and statement.topic) for statement in said]
        return remembered(list[Gist], partial(super().gists, positions), words, self._own_roles)

    def within_the_plan(self) -> list[Pair]:
        return remembered(list[Pair], super().within_the_plan, self.statements[: self.plan_size], self._own_roles)
