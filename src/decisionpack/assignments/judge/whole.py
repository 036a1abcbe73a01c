"""Holding files as they are against the decisions that have no rule. Nobody just chose what they do."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from decisionpack.assignments.interface import Part
from decisionpack.assignments.judge.assignment import Judge
from decisionpack.assignments.judge.reply import SCHEMA_WITHOUT_CHOICES


class JudgeOfWholeFiles(Judge):
    schema = SCHEMA_WITHOUT_CHOICES
    nothing_left = "Nothing is left to judge in these files, by any decision that has no rule."
    wants_choices = False

    @classmethod
    def instructions(cls) -> str:
        return files(__package__).joinpath("whole.md").read_text(encoding="utf-8")

    def facts(self, parts: Sequence[Part]) -> dict[str, Any]:
        return self._batch.as_json()
