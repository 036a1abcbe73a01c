"""Walking a person through open questions in the terminal."""

import sys
from collections.abc import Sequence

from decisionpack.cli import views
from decisionpack.cli.consent import require_consent
from decisionpack.cli.keyboard import MovedOnError, chooses, confirms, discard_typed_keys, read_line, read_text
from decisionpack.cli.screen import Line, tell, write
from decisionpack.errors import InputError, RefusedError
from decisionpack.language.words import counted, holds_a_question, joined
from decisionpack.ledger.answering import as_one_order, option_indexes
from decisionpack.ledger.conditions import is_moot
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Answer, Entry, letter
from decisionpack.project import Project
from decisionpack.service.deciding import Decider
from decisionpack.service.dialogs import Offer, offer_for
from decisionpack.service.inbox import recommended
from decisionpack.service.precedents import against_choice, with_precedents
from decisionpack.service.previews import of_options


class Sitting:
    """Choosing and saving are separate steps, and each answer is committed before the next question appears."""

    def __init__(self, project: Project, entries: Sequence[Entry]) -> None:
        self._project = project
        self._decider = Decider(project, "terminal")
        self._ledger = self._decider.ledger
        # One that waits for another comes after the others.
        self.queue = sorted((entry for entry in entries if not entry.damaged), key=lambda entry: bool(entry.waits_for))
        self.answered: list[Entry] = []
        # For the question on the screen.
        self._offer: Offer | None = None

    def hold(self) -> bool:
        """False when the person left before the end."""
        try:
            self._confirm_the_settled()
            for index in range(len(self.queue)):
                if index and index % QUESTIONS_PER_SITTING == 0 and not self._wants_another_sitting(index):
                    return False
                self._ask(index)
        except (EOFError, KeyboardInterrupt):
            tell("")
            return False
        return True

    def _confirm_the_settled(self) -> None:
        settled = [entry for entry in self.queue if entry.question.looks_settled and _can_join_a_group(entry)]
        if len(settled) > 1:
            tell(f"\nA model found that the plan already answers {len(settled)} questions:", "bold")
            self._accept_together(settled, "Confirm all {}? With n, they are asked one by one. (y/n) ")

    def _wants_another_sitting(self, done: int) -> bool:
        tell(f"\nThat ends a sitting of {QUESTIONS_PER_SITTING}; {counted(len(self.queue) - done, 'question')} to go.")
        return confirms("Go on? (y/n) ")

    def _ask(self, index: int) -> None:
        shown: Entry | None = None
        while not self._is_done(self.queue[index]):
            entry = self.queue[index] = self._ledger.get(self.queue[index].uid)
            if not entry.is_open:
                outcome = views.choice(entry.decision) if entry.decision else "withdrawn"
                settled = f"was settled elsewhere: {outcome}"
                tell(
                    f"\n{entry.id} {'no longer matters.' if is_moot(entry) else settled}",
                    "yellow",
                )
                return
            if entry.waits_for:
                tell(f"\n{entry.id} waits for {entry.waits_for}.", "dim")
                return
            if shown is None or shown.question != entry.question:
                self._show(index, reworded=shown is not None and shown.question.wording != entry.question.wording)
                shown = entry
            try:
                if self._take_reply(index) == "skip":
                    return
            except (InputError, RefusedError) as error:
                tell(str(error), "yellow")

    def _is_done(self, entry: Entry) -> bool:
        return any(entry.uid == done.uid for done in self.answered)

    def _show(self, index: int, *, reworded: bool) -> None:
        entry = self.queue[index]
        first = index - index % QUESTIONS_PER_SITTING
        size = min(len(self.queue) - first, QUESTIONS_PER_SITTING)
        done = {answered.uid for answered in self.answered}
        critical = sum(one.question.severity == "critical" and one.uid not in done for one in self.queue[index:])
        progress = f"{index - first + 1} of {size}" + (f", {critical} critical left" if critical else "")
        keys = ["t talk back", "n not an issue", "s skip for now", "f defer", "q quit"]
        self._offer = offer_for(self._ledger, entry)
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
            *([Line(f"{self._offer} Type y to make that the answer.", "bold green", "  ")] if self._offer else []),
            # No-break spaces keep each key beside its meaning when the line wraps.
            Line(" · ".join(key.replace(" ", "\u00a0", 1) for key in keys), "dim", "  "),
        )

    def _take_reply(self, index: int) -> str:
        entry = self.queue[index]
        count = len(entry.question.options)
        discard_typed_keys()
        try:
            reply = read_line(f"Choose 1-{count + 1}: ", lambda: self._ledger.get(entry.uid) != entry).casefold()
        except MovedOnError:
            return ""
        answer = Answer(question=entry.uid, wording=entry.question.wording)
        if reply in ("q", "quit"):
            raise EOFError
        if reply == "f":
            _say(views.saved_line(self._decider.defer(entry.uid)))
        if reply in ("s", "skip", "f"):
            return "skip"
        if reply == "r" and len(group := self._group(index)) > 1:
            tell(f"\nRecommendations for {joined(sorted(set().union(*map(_group_names, group))))}:")
            self._accept_together(group, "Accept all {}? (y/n) ")
        elif reply == "y" and self._offer:
            self._keep(self._decider.take_offer(self._offer, completes=False).entries)
        elif reply == "t":
            tell("Your remark or question. It decides nothing (empty goes back):")
            return self._remark(entry, read_text("> "))
        elif reply == "n":
            self._confirm(answer.but(dismiss=True), "Not an issue")
        elif reply == str(count + 1):
            return self._own_words(entry, answer)
        else:
            return self._choose(entry, answer.but(choice=reply))
        return ""

    def _choose(self, entry: Entry, answer: Answer) -> str:
        try:
            options = [entry.question.options[index] for index in option_indexes(entry, answer.choice or "")]
        except InputError:
            tell(
                f"Nothing is chosen. Type a number from 1 to {len(entry.question.options) + 1}, or t, n, s, f or q.",
                "yellow",
            )
            return ""
        labels = "; ".join(option.label for option in options)
        if not any(option.takes for option in options):
            self._confirm(answer, labels)
            return ""
        tell(f"{labels} (empty goes back):")
        if text := read_text("> "):
            if holds_a_question(text) and _is_a_remark():
                return self._remark(entry, text)
            self._confirm(answer.but(text=text), as_one_order(options, text) if len(options) > 1 else text)
        return ""

    def _own_words(self, entry: Entry, answer: Answer) -> str:
        """An agent's last choice also invites discussion, so there the person says which their words are."""
        tell("Your words (empty goes back):")
        if not (text := read_text("> ")):
            return ""
        if (entry.question.invites_talk or holds_a_question(text)) and _is_a_remark():
            return self._remark(entry, text)
        self._confirm(answer.but(text=text), text)
        return ""

    def _remark(self, entry: Entry, text: str) -> str:
        if not text:
            return ""
        _say(views.sent_line(self._decider.discuss(entry.uid, text)))
        return "skip"

    def _confirm(self, answer: Answer, chosen: str) -> None:
        # Looked up again, since another agent's question may have been answered while this one was on the screen.
        entry = with_precedents(self._project, self._ledger, self._ledger.get(answer.question))
        require_consent(against_choice(entry, answer.choice or ""))
        _say(Line(chosen, "bold", "→ "), Line("Enter saves. Type a reason first if you like, or b to go back.", "dim"))
        reason = read_text("Reason: ")
        if reason.casefold() == "q":
            raise EOFError
        if reason.casefold() not in ("b", "back"):
            self._keep(self._decider.answer([answer.but(reason=reason)], completes=False).entries)

    def _group(self, index: int) -> list[Entry]:
        """This question and the later ones of the same module or agent, where each has a recommendation."""
        modules = _group_names(self.queue[index])
        done = {answered.uid for answered in self.answered}
        return [
            entry
            for entry in self.queue[index : index + QUESTIONS_PER_SITTING]
            if entry.uid not in done and not modules.isdisjoint(_group_names(entry)) and _can_join_a_group(entry)
        ]

    def _accept_together(self, group: list[Entry], prompt: str) -> None:
        answers = []
        current = [with_precedents(self._project, self._ledger, self._ledger.get(one.uid)) for one in group]
        offered = [(entry, option) for entry in current if (option := recommended(entry))]
        previews = of_options(self._project, [option for _, option in offered])
        for (entry, option), preview in zip(offered, previews, strict=True):
            assert entry.question.recommendation
            advice = entry.question.recommendation
            if against_choice(entry, letter(advice.option)):
                tell(f"{entry.id} is left out, since its recommendation contradicts a standing decision.", "yellow")
                continue
            _say(
                Line(entry.question.headline, "", f"{entry.id}  ", "bold"),
                Line(option.label, "green", "  ★ ", "green"),
                Line(f"{option.impact} {advice.reason}", "dim", "    "),
                *views.rule_lines(option.rules, "    "),
                *([Line(preview, "magenta", "    ")] if preview else []),
            )
            answers.append(Answer(question=entry.uid, choice=letter(advice.option), wording=entry.question.wording))
        if answers and confirms(prompt.format(len(answers))):
            outcome, refusals = self._decider.answer_those_still_open(answers, completes=False)
            self._keep(outcome.entries)
            _say(*(Line(why, "yellow") for why in refusals))

    def _keep(self, saved: list[Entry]) -> None:
        self.answered += saved
        _say(*map(views.saved_line, saved))


def _is_a_remark() -> bool:
    return chooses("a this is my answer · r it is a remark, which decides nothing: ", "ar") == "r"


def _can_join_a_group(entry: Entry) -> bool:
    """One that the person put off is not swept along."""
    return entry.status == "pending" and bool(recommended(entry))


def _group_names(entry: Entry) -> set[str]:
    return set(entry.question.modules or entry.agents)


def _say(*lines: Line) -> None:
    write(lines, sys.stderr)
