"""Walking a person through open questions in the terminal."""

import sys
from collections.abc import Sequence

from decisionpack.cli import views
from decisionpack.cli.consent import require_consent
from decisionpack.cli.keyboard import MovedOnError, confirms, discard_typed_keys, read_line, read_text
from decisionpack.cli.screen import Line, tell, write
from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.listing import describe_rule
from decisionpack.language.words import counted, joined
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Answer, Entry, letter
from decisionpack.project import Project
from decisionpack.service.deciding import Decider
from decisionpack.service.precedents import against_choice, with_precedents
from decisionpack.service.previews import of_options


class Sitting:
    """Choosing and saving are separate steps, and each answer is committed before the next question appears."""

    def __init__(self, project: Project, entries: Sequence[Entry]) -> None:
        self._project = project
        self._decider = Decider(project, "terminal")
        self._ledger = self._decider.ledger
        self._queue = [entry for entry in entries if not entry.damaged]
        self.answered: list[Entry] = []

    def hold(self) -> bool:
        """False when the person left before the end."""
        try:
            for index in range(len(self._queue)):
                if index and index % QUESTIONS_PER_SITTING == 0 and not self._wants_another_sitting(index):
                    return False
                self._ask(index)
        except (EOFError, KeyboardInterrupt):
            tell("")
            return False
        return True

    def _wants_another_sitting(self, done: int) -> bool:
        tell(f"\nThat ends a sitting of {QUESTIONS_PER_SITTING}; {counted(len(self._queue) - done, 'question')} to go.")
        return confirms("Go on? (y/n) ")

    def _ask(self, index: int) -> None:
        shown: Entry | None = None
        while not self._is_done(self._queue[index]):
            entry = self._queue[index] = self._ledger.get(self._queue[index].uid)
            if not entry.is_open:
                outcome = views.choice(entry.decision) if entry.decision else "withdrawn"
                tell(f"\n{entry.id} was settled elsewhere: {outcome}", "yellow")
                return
            if shown is None or shown.question.wording != entry.question.wording:
                self._show(index, reworded=shown is not None)
                shown = entry
            try:
                if self._take_reply(index) == "skip":
                    return
            except (InputError, RefusedError) as error:
                tell(str(error), "yellow")

    def _is_done(self, entry: Entry) -> bool:
        return any(entry.uid == done.uid for done in self.answered)

    def _show(self, index: int, *, reworded: bool) -> None:
        entry = self._queue[index]
        first = index - index % QUESTIONS_PER_SITTING
        size = min(len(self._queue) - first, QUESTIONS_PER_SITTING)
        done = {answered.uid for answered in self.answered}
        critical = sum(one.question.severity == "critical" and one.uid not in done for one in self._queue[index:])
        progress = f"{index - first + 1} of {size}" + (f", {critical} critical left" if critical else "")
        keys = ["n not an issue", "s skip for now", "f defer", "q quit"]
        if len(group := self._group(index)) > 1:
            keys.insert(0, f"r review {len(group)} related recommendations")
        _say(
            Line(),
            Line(progress + (" (reworded just now)" if reworded else ""), "bold blue", "── ", "blue"),
            *views.question_lines(
                with_precedents(self._project, self._ledger, entry),
                prompting=True,
                previews=of_options(self._project, entry.question.options),
            ),
            Line(),
            # No-break spaces keep each key beside its meaning when the line wraps.
            Line(" · ".join(key.replace(" ", "\u00a0", 1) for key in keys), "dim", "  "),
        )

    def _take_reply(self, index: int) -> str:
        entry = self._queue[index]
        count = len(entry.question.options)
        discard_typed_keys()
        try:
            reply = read_line(f"Choose 1-{count + 1}: ", lambda: self._ledger.get(entry.uid) != entry).casefold()
        except MovedOnError:
            return ""
        options = {name: at for at in range(count) for name in (str(at + 1), letter(at).lower())}
        answer = Answer(question=entry.uid, wording=entry.question.wording)
        if reply in ("q", "quit"):
            raise EOFError
        if reply == "f":
            _say(views.saved_line(self._decider.defer(entry.uid)))
        if reply in ("s", "skip", "f"):
            return "skip"
        if reply == "r" and len(group := self._group(index)) > 1:
            self._accept_together(group)
        elif reply == "n":
            self._confirm(answer.but(dismiss=True), "Not an issue")
        elif reply == str(count + 1):
            self._confirm_with_text(answer, "Your answer")
        elif reply in options and (option := entry.question.options[options[reply]]).asks_for:
            self._confirm_with_text(answer.but(choice=reply), option.label)
        elif reply in options:
            self._confirm(answer.but(choice=reply), entry.question.options[options[reply]].label)
        else:
            tell(f"Nothing is chosen. Type a number from 1 to {count + 1}, or n, s, f or q.", "yellow")
        return ""

    def _confirm_with_text(self, answer: Answer, request: str) -> None:
        tell(f"{request} (empty goes back):")
        if text := read_text("> "):
            self._confirm(answer.but(text=text), text)

    def _confirm(self, answer: Answer, chosen: str) -> None:
        # Looked up again, since another agent's question may have been answered while this one was on the screen.
        entry = with_precedents(self._project, self._ledger, self._ledger.get(answer.question))
        require_consent(against_choice(entry, answer.choice or ""))
        _say(Line(chosen, "bold", "→ "), Line("Enter saves. Type a reason first if you like, or b to go back.", "dim"))
        reason = read_text("Reason: ")
        if reason.casefold() == "q":
            raise EOFError
        if reason.casefold() not in ("b", "back"):
            self._save([answer.but(reason=reason)])

    def _group(self, index: int) -> list[Entry]:
        """This question and the later ones of the same module or agent, where each has a recommendation."""
        modules = _group_names(self._queue[index])
        done = {answered.uid for answered in self.answered}
        return [
            entry
            for entry in self._queue[index : index + QUESTIONS_PER_SITTING]
            if entry.uid not in done
            and not modules.isdisjoint(_group_names(entry))
            and (advice := entry.question.recommendation)
            and not entry.question.options[advice.option].asks_for
        ]

    def _accept_together(self, group: list[Entry]) -> None:
        answers = []
        tell(f"\nRecommendations for {joined(sorted(set().union(*map(_group_names, group))))}:")
        for entry in (self._ledger.get(one.uid) for one in group):
            if entry.is_open and (advice := entry.question.recommendation):
                option = entry.question.options[advice.option]
                _say(
                    Line(entry.question.headline, "", f"{entry.id}  ", "bold"),
                    Line(option.label, "green", "  ★ ", "green"),
                    Line(f"{option.impact} {advice.reason}", "dim", "    "),
                    *(Line(f"Check: {describe_rule(rule)}", "magenta", "    ") for rule in option.rules),
                )
                answers.append(Answer(question=entry.uid, choice=letter(advice.option), wording=entry.question.wording))
        if answers and confirms(f"Accept all {len(answers)}? (y/n) "):
            self._save(answers)

    def _save(self, answers: list[Answer]) -> None:
        saved = self._decider.answer(answers, completes=False).entries
        self.answered += saved
        _say(*map(views.saved_line, saved))


def _group_names(entry: Entry) -> set[str]:
    return set(entry.question.modules or entry.agents)


def _say(*lines: Line) -> None:
    write(lines, sys.stderr)
