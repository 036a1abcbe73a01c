"""One run of the Decision Pack, from the plan to `decisions.json`."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from decisionpack import limits
from decisionpack.errors import DecisionPackError, InputError, LedgerError, RefusedError
from decisionpack.formats import keymap
from decisionpack.formats.file_names import QUESTION_FILES
from decisionpack.formats.pack_files import (
    ConflictsQuestions,
    Decisions,
    GapsQuestions,
    decisions_document,
    questions_document,
)
from decisionpack.formats.shapes import validated
from decisionpack.git.branches import Branches
from decisionpack.language.words import counted, folded, joined, shortened
from decisionpack.ledger import changes
from decisionpack.ledger.readings import why_withdrawn
from decisionpack.model import Entry, Intervention, PackStatus, Plan, Question, Reading, Source, now, timestamp
from decisionpack.pack import criteria
from decisionpack.pack.analysis import Analysis
from decisionpack.pack.memory import Memory
from decisionpack.pack.nodes import Nodes
from decisionpack.pack.plan_folders import list_in_settings, only
from decisionpack.pack.rewording import reworded
from decisionpack.pack.tracker import AGENT_ID, Tracker
from decisionpack.plans.sources import RECONCILIATION, Sources
from decisionpack.project import SETTINGS_FILE, LedgerView, Project
from decisionpack.questions import Writer


class PackRun:
    """`prepare` goes as far as the pause at CP-005; `finish` goes on from there once nothing is open.

    All progress is in the ledger, so running again is how a run resumes. `say` receives checkpoints and warnings.
    """

    def __init__(
        self,
        project: Project,
        ledger: LedgerView,
        sources: Sources,
        *,
        out: Path | None = None,
        only_modules: Sequence[str] = (),
        say: Callable[[str], None] = lambda _: None,
        seconds: float = limits.MACHINE_SECONDS,
    ) -> None:
        self._project = project
        self._ledger = ledger
        self._folder = sources.folder.resolve()
        self.sources = sources
        self._say = say
        self._seconds = seconds
        self._deadline = 0.0
        self.only_modules = tuple(only_modules)
        self.tracker = Tracker(ledger, project.pack_key(sources.folder))
        self.nodes = Nodes(sources, out or sources.folder / RECONCILIATION, lambda: self.entries)
        self.plan = Plan()
        self.analysis = Analysis(project, sources, ())
        self.entries: list[Entry] = []
        self.left_out = 0
        self._writer = Writer(self.plan)
        self._raised: dict[str, Source] = {}
        self._branch = ""
        # By fingerprint: decisions that only this checkout's records hold, since an agent's token can't import them.
        self._unimported: dict[str, Entry] = {}
        self._read_at = -1

    @classmethod
    def resumed(cls, project: Project, ledger: LedgerView, sources: Sources) -> Self:
        """With the output folder and the modules of the last run, and its documents unless others are named."""
        state = Tracker(ledger, project.pack_key(sources.folder)).state()
        return cls(
            project,
            ledger,
            sources if sources.named or not state.documents else only(project, sources.folder, state.documents),
            out=sources.folder / state.out if state.out else None,
            only_modules=state.only_modules,
        )

    @property
    def open_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_open]

    def prepare(self) -> None:
        if problems := self._ledger.unreadable():
            raise problems[0]
        self._ledger.take_in(lambda question: question.origin.is_from_a_plan)
        recorded = self._ledger.overlay().entries
        self._unimported = {name: entry for name, entry in recorded.items() if entry.status == "answered"}
        with self._machine_work():
            self._load()
            self._record(self._write_up())
            self.refresh()
            self._write()
            self._reach("CP-005", f"{len(self.open_entries):,} of {len(self.entries):,} open", "paused")
        self._list_documents()

    def refresh(self) -> None:
        """Read the pack's questions from the ledger again, since anyone may have answered one."""
        if (position := self._ledger.position()) == self._read_at:
            return
        self._read_at, self.entries = position, []
        entries = self._ledger.pack_entries(self.tracker.key, self._gone_checkouts(), self._branch)
        held = {entry.question.fingerprint: entry for entry in entries}
        held |= {name: entry for name, entry in self._unimported.items() if name in self._raised}
        entries = [self._as_raised_here(held.pop(name)) for name in self._raised if name in held]
        entries += sorted(held.values(), key=lambda entry: entry.id)
        entries = [e for e in entries if e.decision or criteria.in_scope(e.question.modules, self.only_modules)]
        self.entries = sorted(entries, key=lambda entry: self._writer.priority(entry.question))

    def _as_raised_here(self, entry: Entry) -> Entry:
        """The ledger holds the source as another checkout may have read it."""
        source = self._raised[entry.question.fingerprint]
        return entry if entry.question.source == source else entry.but(question=entry.question.but(source=source))

    def finish(self) -> bool:
        """Write `decisions.json` and complete the run, unless a question is open or a file was not read."""
        with self._machine_work():
            self.refresh()
            if self.open_entries or self.nodes.source.unread:
                return False
            self._reach("CP-006", counted(len(self.entries), "decision"))
            if kept := self.nodes.keep_unknown_decisions():
                self._say(f"Warning: decisions.json held decisions that this ledger lacks. It is kept as {kept.name}.")
            self._write(decisions=decisions_document(self.entries, self._project.person_name))
            self._reach("CP-007", str(self.nodes.path("decisions")))
            self.tracker.update("completed")
        return True

    def known_entries(self) -> list[Entry]:
        """The pack's questions as its last run left them. Unless that run was of this very plan, it runs first."""
        state = self.tracker.state()
        is_current = state.out and (state.documents, state.branch) == (
            self.sources.named,
            Branches(self._project.root).current(),
        )
        if is_current and not self._ledger.overlay().records:
            return self._ledger.pack_entries(state.key, (), state.branch)
        self.prepare()
        return self.entries

    def finish_within(self, seconds: float) -> bool:
        """Wait that long for answers from elsewhere."""
        return any(self.finish() for _ in changes(self._ledger, seconds)) if seconds else self.finish()

    def _list_documents(self) -> None:
        read = self.nodes.source
        try:
            added = list_in_settings(self._project, self.sources, [*read.files, *read.unread])
        except (InputError, RefusedError) as error:
            self._say(f"Warning: other clones won't know which documents make the plan. {error}")
            self._ledger.track(self.tracker.key, {"in_settings": False}, "The settings could not be written")
            return
        if added:
            self._say(f"Added {joined(added)} to the plan in {SETTINGS_FILE}. Commit that file, for other clones.")

    def correct_decisions(self) -> bool:
        with self._machine_work():
            return self.nodes.correct_decisions()

    def write_node(self, node: str, data: dict[str, Any], *, partial: bool = False) -> list[str]:
        """Take an output node from an agent. Returns the ids of the questions that it rewords."""
        self.prepare()
        self.finish()
        if node not in QUESTION_FILES:
            self.nodes.write(node, {"ga": timestamp(now())} | data)
            return []
        document = {"generated_at": timestamp(now())} | keymap.expand(node, data)
        written = (
            validated(GapsQuestions, document, node, keymap.short_names(node)).questions
            if node == "gaps_questions"
            else validated(ConflictsQuestions, document, node, keymap.short_names(node)).questions
        )
        held = [entry for entry in self.entries if entry.question.source.kind == QUESTION_FILES[node]]
        changed = reworded(held, written, partial=partial)
        self._ledger.reword([question for _, question in changed], [entry.question.wording for entry, _ in changed])
        self.refresh()
        self._write()
        return [entry.id for entry, _ in changed]

    def _load(self) -> None:
        fields: dict[str, object] = {}
        for node in ("global_flow", "traceability", "findings"):
            fields |= keymap.expand(node, self.nodes.read(node))
        self.plan = Plan.model_validate(fields).but(statements=self.nodes.source.statements)
        for warning in self.nodes.source.warnings:
            self._say(f"Warning: {warning}")
        for problem in self.nodes.source.unread.values():
            self._say(f"Not read: {problem}")
        self.only_modules = self._known(self.only_modules)
        self._branch = Branches(self._project.root).current()
        self.tracker.start(
            out=self._stored_out(),
            documents=self.sources.named,
            only_modules=self.only_modules,
            active_modules=self.only_modules or self.plan.module_ids(),
            branch=self._branch,
            in_settings=True,
        )
        self.analysis = Analysis(self._project, self.sources, self._ledger.standing(), Memory.of(self._ledger))
        self._writer = self.analysis.writer(self.plan)
        gaps = sum(1 for _ in self.plan.gaps())
        self._reach("CP-001", f"{counted(gaps, 'gap')}, {counted(len(self.plan.findings), 'unresolved finding')}")

    def _write_up(self) -> list[Question]:
        gaps = self._writer.gap_questions()
        self._reach("CP-002", counted(len(gaps), "question"))
        detected = self._writer.detected_conflicts()
        self._reach("CP-003", f"{len(detected)} found")
        conflicts = self._writer.finding_questions() + detected
        self._reach("CP-004", counted(len(conflicts), "question"))
        return gaps + conflicts

    def _known(self, wanted: tuple[str, ...]) -> tuple[str, ...]:
        modules = self.plan.module_ids()
        spellings = {folded(name): name for name in modules}
        if unknown := [name for name in wanted if folded(name) not in spellings]:
            raise InputError(f"The plan has no module {joined(unknown, 'or')}. It has {joined(modules, most=30)}.")
        return tuple(name if name in modules else spellings[folded(name)] for name in wanted)

    def _stored_out(self) -> str:
        out = self.nodes.out.resolve()
        return (out.relative_to(self._folder) if out.is_relative_to(self._folder) else out).as_posix()

    def _record(self, questions: list[Question]) -> None:
        questions = sorted(questions, key=self._writer.priority)
        self._raised = {question.fingerprint: question.source for question in questions}
        active = tuple(self.tracker.read(["md.a"])["md"]["a"]) if self.only_modules else ()
        asked = tuple(question for question in questions if criteria.in_scope(question.modules, active))
        left_out = tuple(one.fingerprint for one in questions if not criteria.in_scope(one.modules, active))
        self.left_out = len(left_out)
        if left_out:
            self._say(f"Left out {counted(len(left_out), 'item')} of modules other than {joined(active)}.")
        gone = [entry for entry in self._ledger.entries() if entry.question.fingerprint not in self._raised]
        self._ledger.record_reading(
            Reading(
                key=self.tracker.key,
                questions=tuple(question for question in asked if question.fingerprint not in self._unimported),
                left_out=(*left_out, *self._unimported),
                only_modules=active,
                unread_files=tuple(self.nodes.source.unread),
                unvisited_files=self._unvisited_files(gone),
                gone_checkouts=self._gone_checkouts(),
                branch=self._branch,
                live_branches=Branches(self._project.root).live(),
            )
        )
        for entry in self._ledger.by_fingerprint([entry.question.fingerprint for entry in gone]):
            if entry.status == "withdrawn":
                self._say(
                    f"Withdrew {entry.id}, “{shortened(entry.question.headline, 100)}” {why_withdrawn(entry.question)}"
                )

    def _write(self, **documents: dict[str, Any]) -> None:
        """Write the question files and `documents`, provided that together they meet the criteria."""
        documents = {node: questions_document(node, self.entries) for node in QUESTION_FILES} | documents
        self._check(documents)
        for node in list(documents):
            self.nodes.write(node, keymap.compress(node, documents.pop(node)))

    def _check(self, documents: dict[str, dict[str, Any]]) -> None:
        pack = criteria.Pack(
            self.plan,
            GapsQuestions.model_validate(documents["gaps_questions"]).questions,
            ConflictsQuestions.model_validate(documents["conflicts_questions"]).questions,
            Decisions.model_validate(documents["decisions"]) if "decisions" in documents else None,
            self.only_modules,
        )
        if problems := criteria.problems(pack, skip=() if pack.decisions else ("V-8",)):
            raise DecisionPackError("The output would be invalid, so it was not written:\n" + "\n".join(problems[:10]))

    def _unvisited_files(self, entries: Sequence[Entry]) -> tuple[str, ...]:
        sources = {place.path for entry in entries for place in entry.question.source.locations}
        return tuple(
            file
            for file in sorted(sources.difference(self.nodes.source.files, self.sources.documents))
            if (self._folder / file).exists()
        )

    def _gone_checkouts(self) -> tuple[str, ...]:
        folders = {pack.key.checkout: self._project.checkout_folder(pack.key.checkout) for pack in self._ledger.packs()}
        return tuple(checkout for checkout, folder in folders.items() if folder and not folder.exists())

    def _reach(self, checkpoint: str, detail: str, status: PackStatus = "running") -> None:
        if time.monotonic() > self._deadline:
            raise DecisionPackError(f"The run took over {self._seconds:g} s before {checkpoint}. Split the plan.")
        up_to_date = self._read_at == self._ledger.position()
        self._say(self.tracker.reach(checkpoint, detail, status))
        # Our own checkpoint is one event, and no reason to read every question again.
        self._read_at += up_to_date

    @contextmanager
    def _machine_work(self) -> Iterator[None]:
        """The time limit covers only this; a person is never timed out. Any failure is reported to the tracker."""
        self._deadline = time.monotonic() + self._seconds
        try:
            yield
        except Exception as error:
            message = str(error).encode(errors="replace").decode()
            intervention = Intervention(id=f"IV-{timestamp(now())}", agent_id=AGENT_ID, type="error", message=message)
            # When the ledger is what failed, the first error is the one to show.
            with suppress(LedgerError):
                self.tracker.update("failed", intervention)
            raise
