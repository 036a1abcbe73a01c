"""A plan's files, before anything reads them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from decisionpack.errors import InputError
from decisionpack.formats.text import Text, decode
from decisionpack.plans.layouts import Member

GLOBAL_FLOW = "agent_output/reconciliation/global_flow.json"
TRACEABILITY = "agent_output/reconciliation/traceability.json"
# Why a file that no layout claims is read. One that is only in docs/ must also have a section of open questions.
Reason = Literal["by name", "by folder", "by its title", "in docs", ""]


@dataclass(frozen=True)
class File:
    """`problem` says why there is no content."""

    path: str
    content: bytes = b""
    problem: str = ""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def text(self) -> Text:
        if self.problem:
            raise InputError(self.problem)
        return decode(self.content, self.path)


@dataclass(frozen=True)
class Candidate:
    """A file that may be part of the plan. Unless a layout claims it or the user chose it, its content decides."""

    file: File
    kind: Literal["markdown", "contract", "attachment"]
    member: Member | None
    chosen: Reason
    folder_name: str

    @property
    def identity(self) -> tuple[object, ...]:
        """All that reading it depends on."""
        file = self.file
        return file.path, file.digest, file.problem, self.kind, repr(self.member), self.chosen, self.folder_name
