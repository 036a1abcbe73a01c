"""The Python API. A pending answer is a value, never an exception."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from decisionpack.errors import InputError
from decisionpack.formats.prompt import parse_statement
from decisionpack.model import Answer, Entry, Option, Rule, Severity, Stated, Summary
from decisionpack.project import LedgerView, Project
from decisionpack.service import agent_questions
from decisionpack.service.agent_questions import wait, wait_async
from decisionpack.service.brief import Focus, brief
from decisionpack.service.check import Check, Report
from decisionpack.service.decider import Decider
from decisionpack.service.submissions import Submission

_log = logging.getLogger("decisionpack")


class _Connection:
    _ledger: LedgerView

    def __init__(self, folder: str | os.PathLike[str], db: str | os.PathLike[str] | None) -> None:
        self._project = Project.find(Path(folder), os.fspath(db) if db else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._project.close()

    def get(self, id: str) -> Entry:
        """The question with this alias or permanent id, as it stands."""
        return self._ledger.get(id)

    def open_questions(self) -> list[Summary]:
        """Pending and deferred questions, the most severe first. `get` gives one in full."""
        return self._ledger.summaries()

    def search(self, text: str, *, limit: int = 20) -> list[Entry]:
        """Decided questions and notes that share words with `text`, the best match first."""
        return self._ledger.search(text, limit)

    def brief(
        self, *, modules: Sequence[str] = (), paths: Sequence[str] = (), search: str = "", budget: int | None = None
    ) -> str:
        """The standing decisions as text for a model's prompt, within `budget` characters."""
        focus = Focus(modules=tuple(modules), paths=tuple(paths), search=search)
        return brief(self._project, self._ledger, focus, budget).text

    def check(self, paths: Sequence[str] = (), *, staged: bool = False, since: str | None = None) -> Report:
        """Hold the work against the standing decisions, as `dpack check` does."""
        return Check(self._project, self._ledger, paths, staged=staged, since=since).run()


class Agent(_Connection):
    """Asks and waits, and can't answer. It uses the ledger of the project that holds `folder`, as `dpack` does."""

    def __init__(
        self, name: str, *, folder: str | os.PathLike[str] = ".", db: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(folder, db)
        self._ledger = self._project.as_agent(name, "python")

    def ask(
        self,
        question: str,
        *,
        context: str,
        options: Sequence[Option],
        recommend: int,
        because: str,
        phase: str = "general",
        severity: Severity = "warning",
        modules: Sequence[str] = (),
        paths: Sequence[str] = (),
        depends_on: Sequence[str] = (),
        replaces: str = "",
        multiple: bool = False,
        only_if: tuple[str, str] | None = None,
        assuming: int | None = None,
    ) -> Entry:
        """Commit a question and return at once. `recommend` and `assuming` count from 0.

        Asking again is safe: it is the same question, and once decided it comes back with its decision.
        `only_if` is another question's id and an option's letter. `assuming` is the option that you go on with.
        """
        offered = [
            {"description": option.impact, **option.model_dump(mode="json", include={"label", "rules", "claims"})}
            for option in options
        ]
        prompt = {"question": question, "context": context, "options": offered, "phase": phase, "severity": severity}
        scope = {"modules": modules, "paths": paths, "depends_on": depends_on, "replaces": replaces}
        advice = {"recommendation": {"option_index": recommend, "rationale": because}}
        condition = only_if and {"id": only_if[0], "option": only_if[1]}
        talk = {"multiple": multiple, "only_if": condition, "assuming": assuming}
        return self.ask_prompts([prompt | scope | advice | talk])[0]

    def ask_prompts(self, prompts: Sequence[Mapping[str, Any]]) -> list[Entry]:
        """Ask Structured Decision Prompts, all or none."""
        questions = agent_questions.parse(
            self._ledger, list(map(dict, prompts)), "prompts", agent=self._ledger.actor.name
        )
        return agent_questions.ask(self._project, self._ledger, questions)

    def wait(self, id: str, timeout: float | None = None) -> Entry:
        """Wait until the question is answered, deferred, withdrawn or remarked on. A timeout leaves it pending."""
        return wait(self._ledger, [id], timeout, self._ledger.actor.name)[0]

    async def wait_async(self, id: str, timeout: float | None = None) -> Entry:
        """`wait`, without blocking the event loop."""
        return (await wait_async(self._ledger, [id], timeout, self._ledger.actor.name))[0]

    def respond(self, id: str, text: str, *, revise: Mapping[str, Any] | None = None) -> Entry:
        """Reply to a person's remark in `question.thread`. `revise` is a prompt with the question's new words."""
        return agent_questions.respond(self._ledger, id, text, self._ledger.actor.name, revise and dict(revise))

    def withdraw(self, id: str, reason: str = "") -> Entry:
        """Take back an unanswered question. Asking it again reopens it under the same id."""
        return self._ledger.withdraw(id, reason)

    def propose_rules(self, id: str, rules: Sequence[Rule | Mapping[str, Any]], reason: str = "") -> Entry:
        """Ask a person to add checks to a standing decision. Returns that question."""
        return agent_questions.propose_rules(self._project, self._ledger, id, rules, reason)

    def run(self, plan: str | os.PathLike[str] = ".", *, modules: Sequence[str] = ()) -> list[Entry]:
        """Run the pack on a plan, relative to the project's root, and return its questions.

        `decisions.json` is written when none of them is open. A file that can't be read raises `InputError`, after
        the questions of the others are saved.
        """
        from decisionpack.service import plans

        run = plans.PackRun(
            self._project, self._ledger, plans.inside(self._project, os.fspath(plan)), only_modules=modules
        )
        run.prepare()
        run.finish()
        if unread := run.nodes.source.unread:
            raise InputError("\n".join(unread.values()))
        return run.entries


class Person(_Connection):
    """Answers, for a program that a person drives, such as a chat bot. Never hand one to a model."""

    def __init__(self, *, folder: str | os.PathLike[str] = ".", db: str | os.PathLike[str] | None = None) -> None:
        super().__init__(folder, db)
        self._decider = Decider(self._project, "python")
        self._ledger = self._decider.ledger

    def answer(self, id: str, choice: str | int | None = None, *, text: str | None = None, reason: str = "") -> Entry:
        """`choice` is a letter, or a number that counts from 1. `text` is their own answer, or an option's value.

        Raises `RefusedError` if the question already has another answer. The result's `similar` holds the standing
        decisions that this answer contradicts. Any objection is logged as a warning, and so is a `decisions.json` that
        can't be written.
        """
        answer = Answer(question=id, choice=None if choice is None else str(choice), text=text, reason=reason)
        return self._submit(Submission(answer))

    def decide(
        self,
        text: str,
        *,
        reason: str = "",
        modules: Sequence[str] = (),
        paths: Sequence[str] = (),
        rules: Sequence[Rule | Mapping[str, Any]] = (),
    ) -> Entry:
        """Record a decision that nobody asked about. The result's `similar` holds those that it contradicts."""
        written = [rule.plain() if isinstance(rule, Rule) else rule for rule in rules]
        statement = {"text": text, "reason": reason, "modules": modules, "paths": paths, "rules": written}
        return self._submit(parse_statement(statement))

    def discuss(self, id: str, text: str) -> Entry:
        """Send a remark or a question to the waiting agent. It decides nothing."""
        return self._decider.discuss(id, text)

    def defer(self, id: str, reason: str = "") -> Entry:
        """Tell waiting agents that no answer comes soon. The question can still be answered."""
        return self._decider.defer(id, reason)

    def _submit(self, given: Submission | Stated) -> Entry:
        outcome = self._decider.submit(given, unattended=True).unless_refused()
        for notice in outcome.warnings:
            _log.log(logging.WARNING if notice.is_a_problem else logging.INFO, "%s", notice.text)
        return outcome.entry
