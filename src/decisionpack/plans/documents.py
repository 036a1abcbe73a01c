"""What one file says by itself. That is remembered by its content, so an edit to one file reads only that file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from pathlib import PurePosixPath

from decisionpack.cache import remembered
from decisionpack.errors import InputError
from decisionpack.formats.yaml_text import parse_data
from decisionpack.model import Stated, Statement
from decisionpack.plans import contracts
from decisionpack.plans import vocabulary as words
from decisionpack.plans.decided import in_a_plan
from decisionpack.plans.files import Candidate
from decisionpack.plans.layouts import DOCUMENT, Member, is_paperwork
from decisionpack.plans.markdown import Document, parse_markdown
from decisionpack.plans.readers import adr, openspec
from decisionpack.plans.statements import statements_in

_OUR_OWN_RECORD = re.compile(r"\A---\s*\ndecisionpack:")
_OF_A_MANUAL = re.compile(r"^\W*questions\W*$|issues?|[?？]", re.IGNORECASE)


@dataclass(frozen=True)
class Contents:
    """`member` is set for Markdown, and `problem` for a file of the plan that can't be read."""

    is_read: bool = False
    member: Member | None = None
    statements: tuple[Statement, ...] = ()
    operations: tuple[contracts.Operation, ...] = ()
    decided: tuple[Stated, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str = ""
    # Why a file that is not read may be a plan all the same.
    suspicion: str = ""
    # In OpenSpec: the requirements that a change replaces, and the one that each line of a standing spec belongs to.
    replaces: tuple[str, ...] = ()
    requirements: dict[int, str] = field(default_factory=dict)
    # Of a decision record: its folder, its number and file name, and the same of those that it supersedes.
    folder: str = ""
    names: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()


def superseded_among(files: Sequence[Contents]) -> Callable[[Contents], bool]:
    """Tells the records that a later one supersedes, though often only that one says so."""
    superseded = {(read.folder, name) for read in files for name in read.supersedes}
    return lambda read: any((read.folder, name) in superseded for name in read.names)


def decided_in(files: Sequence[Contents]) -> list[Stated]:
    return [stated for read in filterfalse(superseded_among(files), files) for stated in read.decided]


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
        is_chosen = self._has_open_questions if candidate.chosen == "in docs" else candidate.chosen
        return Member(DOCUMENT, path.stem, self.path) if is_chosen else None

    @cached_property
    def _has_open_questions(self) -> bool:
        """A manual's "Questions" or "Known issues" doesn't count."""
        text = self.candidate.file.text().text
        titles = (title.strip("#*:： ") for title in re.findall(r"^#+ .{1,90}$", text, re.MULTILINE))
        is_titled = any(words.QUESTION_HEADING.search(title) and not _OF_A_MANUAL.search(title) for title in titles)
        return is_titled or "[NEEDS CLARIFICATION:" in text

    def _read(self) -> Contents:
        candidate = self.candidate
        if candidate.kind == "attachment":
            return Contents()
        try:
            return self._read_markdown() if candidate.kind == "markdown" else self._read_contract()
        except InputError as error:
            may_be_a_record = candidate.kind == "markdown" and re.search(r"adr|decision", self.path, re.IGNORECASE)
            return Contents(
                problem=str(error)
                if candidate.member or candidate.chosen not in ("", "in docs") or may_be_a_record
                else ""
            )

    def _read_markdown(self) -> Contents:
        source = self.candidate.file.text()
        if "\0" in source.text and (self.candidate.member or self.candidate.chosen in ("by name", "by its title")):
            raise InputError.at(self.path, "", "this is not a text file", "Save it as UTF-8, or remove it.")
        if "\0" in source.text or _OUR_OWN_RECORD.match(source.text):
            return Contents()
        if not self._member:
            is_suspect = self._has_open_questions and not is_paperwork(self.path)
            return Contents(suspicion="It has open questions, but is in no place for plans." if is_suspect else "")
        # BMAD's docs/architecture/ is also where many projects keep their records.
        layout = self._member.layout
        is_a_record = layout == "adr" or (layout == "BMAD" and adr.is_adr(self.path, source.text))
        record = adr.read_record(self.document) if is_a_record else None
        stands = not record or record.stands
        statements = tuple(statements_in(self.document, layout)) if stands else ()
        decided = tuple(in_a_plan(self.document, "adr" if record else layout))
        contents = Contents(True, self._member, statements, decided=decided, warnings=source.warnings)
        if record:
            return replace(
                contents, folder=self.path.rpartition("/")[0], names=record.names, supersedes=record.supersedes
            )
        if layout != "openspec":
            return contents
        if "/changes/" in self._member.home:
            return replace(contents, replaces=openspec.replaced_by(self.document))
        return replace(contents, requirements=openspec.requirements_by_line(self.document))

    def _read_contract(self) -> Contents:
        source, member = self.candidate.file.text(), self.candidate.member
        if not (contracts.IS_OPENAPI.search(source.text) or re.search(r"^paths:", source.text, re.MULTILINE)):
            return Contents()
        contract, module = parse_data(source), member.module if member else self.candidate.folder_name
        operations = tuple(contracts.operations(contract, self.path, module))
        statements = tuple(contracts.contract_statements(contract, self.path, module or "contract", operations))
        return Contents(True, None, statements, operations, warnings=source.warnings)
