"""What one file says by itself. That is remembered by its content, so an edit to one file reads only that file."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from decisionpack.cache import remembered
from decisionpack.errors import InputError
from decisionpack.formats.yaml_text import parse_data
from decisionpack.model import Statement
from decisionpack.plans import adr, contracts
from decisionpack.plans.layouts import Member
from decisionpack.plans.markdown import Document, parse_markdown
from decisionpack.plans.sources import Candidate
from decisionpack.plans.statements import statements_in

_OUR_OWN_RECORD = re.compile(r"\A---\s*\ndecisionpack:")


@dataclass(frozen=True)
class Contents:
    """`member` is set for Markdown, and `problem` for a file of the plan that can't be read."""

    is_read: bool = False
    member: Member | None = None
    statements: tuple[Statement, ...] = ()
    operations: tuple[contracts.Operation, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str = ""


class PlanFile:
    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.path = candidate.file.path

    @cached_property
    def contents(self) -> Contents:
        return remembered(Contents, self._read, self.candidate.identity)

    @property
    def member(self) -> Member | None:
        return self.candidate.member or self.contents.member

    @property
    def is_a_document(self) -> bool:
        """A feature's schemas and other contracts count, though no rule reads them."""
        candidate = self.candidate
        if candidate.kind == "markdown" or not candidate.member or candidate.file.problem:
            return self.contents.is_read
        return "\0" not in candidate.file.text().text

    @cached_property
    def document(self) -> Document:
        assert self._member
        return parse_markdown(self.path, self._member.module, self.candidate.file.text().text)

    @cached_property
    def _member(self) -> Member | None:
        candidate, path = self.candidate, PurePosixPath(self.path)
        if candidate.member:
            return candidate.member
        if adr.is_adr(self.path, candidate.file.text().text):
            return Member("adr", candidate.folder_name, str(path.parent))
        return Member("markdown", path.stem, self.path) if candidate.chosen else None

    def _read(self) -> Contents:
        candidate = self.candidate
        if candidate.kind == "attachment":
            return Contents()
        try:
            return self._read_markdown() if candidate.kind == "markdown" else self._read_contract()
        except InputError as error:
            may_be_a_record = candidate.kind == "markdown" and re.search(r"adr|decision", self.path, re.IGNORECASE)
            return Contents(problem=str(error) if candidate.member or candidate.chosen or may_be_a_record else "")

    def _read_markdown(self) -> Contents:
        source = self.candidate.file.text()
        if "\0" in source.text and (self.candidate.member or self.candidate.chosen == "by name"):
            raise InputError.at(self.path, "", "this is not a text file", "Save it as UTF-8, or remove it.")
        if "\0" in source.text or _OUR_OWN_RECORD.match(source.text) or not self._member:
            return Contents()
        stands = self._member.layout != "adr" or adr.read_record(self.document).stands
        statements = tuple(statements_in(self.document, self._member.layout)) if stands else ()
        return Contents(True, self._member, statements, warnings=source.warnings)

    def _read_contract(self) -> Contents:
        source, member = self.candidate.file.text(), self.candidate.member
        if not (contracts.IS_OPENAPI.search(source.text) or re.search(r"^paths:", source.text, re.MULTILINE)):
            return Contents()
        contract, module = parse_data(source), member.module if member else self.candidate.folder_name
        operations = tuple(contracts.operations(contract, self.path, module))
        statements = tuple(contracts.contract_statements(contract, self.path, module or "contract", operations))
        return Contents(True, None, statements, operations, source.warnings)
