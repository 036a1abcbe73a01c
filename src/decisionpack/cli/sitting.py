"""Walking a person through open questions in the terminal."""

import sys
from collections.abc import Sequence

from decisionpack.cli import views
from decisionpack.cli.consent import Consent
from decisionpack.cli.keyboard import MovedOnError, confirms, discard_typed_keys, read_line, read_text
from decisionpack.cli.options import tell_notices
from decisionpack.cli.screen import Line, tell, write
from decisionpack.errors import InputError, RefusedError
from decisionpack.language.words import counted, joined
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Answer, Entry, letter
from decisionpack.project import Project
from decisionpack.service.decider import Decider, Outcome
from decisionpack.service.dialogs import Offer, offer_for
from decisionpack.service.inbox import recommended
from decisionpack.service.precedents import with_precedents
from decisionpack.service.previews import of_options
from decisionpack.service.submissions import Submission


class Sitting:
    """Choosing and saving are separate steps, and each answer is committed before the next question appears."""

    def __init__(self, project: Project, decider: Decider, entries: Sequence[Entry]) -> None:
        self._project = project
        self._decider = decider
        self._ledger = self._decider.ledger
        # One that waits for another comes after the others.
        self.queue = sorted((entry for entry in entries if not entry.damaged), key=lambda entry: bool(entry.waits_for))
        self._answered: list[Entry] = []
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
                    f"\n{entry.id} {'no longer matters.' if entry.is_moot else settled}",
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
        return any(entry.uid == done.uid for done in self._answered)

    def _show(self, index: int, *, reworded: bool) -> None:
        entry = self.queue[index]
        first = index - index % QUESTIONS_PER_SITTING
        size = min(len(self.queue) - first, QUESTIONS_PER_SITTING)
        done = {answered.uid for answered in self._answered}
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
            self._keep(Consent(self._decider, self._offer.submission).submit())
        elif reply == "t":
            tell("Your remark or question. It decides nothing (empty goes back):")
            return self._remark(entry, read_text("> "))
        elif reply == "n":
            return self._confirm(Submission(answer.but(dismiss=True)), "Not an issue")
        elif reply == str(count + 1):
            tell("Your words (empty goes back):")
            if text := read_text("> "):
                return self._confirm(Submission(answer.but(text=text), words_are="unsaid"), text)
        else:
            return self._choose(entry, answer.but(choice=reply))
        return ""

    def _choose(self, entry: Entry, answer: Answer) -> str:
        try:
            options = [entry.question.options[index] for index in entry.option_indexes(answer.choice or "")]
        except InputError:
            tell(
                f"Nothing is chosen. Type a number from 1 to {len(entry.question.options) + 1}, or t, n, s, f or q.",
                "yellow",
            )
            return ""
        labels = "; ".join(option.label for option in options)
        if not any(option.takes for option in options):
            return self._confirm(Submission(answer), labels)
        tell(f"{labels} (empty goes back):")
        text = read_text("> ")
        if not text:
            return ""
        return self._confirm(
            Submission(answer.but(text=text)), "; ".join(option.with_value(text) for option in options)
        )

    def _remark(self, entry: Entry, text: str) -> str:
        if not text:
            return ""
        _say(views.sent_line(self._decider.discuss(entry.uid, text)))
        return "skip"

    def _confirm(self, submission: Submission, chosen: str) -> str:
        consent = Consent(self._decider, submission, can_remark=True)
        consent.ask()
        given = consent.given
        assert isinstance(given, Submission)
        if given.remark:
            _say(views.sent_line(consent.submit().entry))
            return "skip"
        _say(Line(chosen, "bold", "→ "), Line("Enter saves. Type a reason first if you like, or b to go back.", "dim"))
        reason = read_text("Reason: ")
        if reason.casefold() == "q":
            raise EOFError
        if reason.casefold() not in ("b", "back"):
            consent.given = given.but(typed=given.typed.but(reason=reason))
            self._keep(consent.submit())
        return ""

    def _group(self, index: int) -> list[Entry]:
        """This question and the later ones of the same module or agent, where each has a recommendation."""
        modules = _group_names(self.queue[index])
        done = {answered.uid for answered in self._answered}
        return [
            entry
            for entry in self.queue[index : index + QUESTIONS_PER_SITTING]
            if entry.uid not in done and not modules.isdisjoint(_group_names(entry)) and _can_join_a_group(entry)
        ]

    def _accept_together(self, group: list[Entry], prompt: str) -> None:
        submissions = []
        current = self._ledger.by_uid([entry.uid for entry in group])
        offered = [(entry, option) for entry in current if (option := recommended(entry))]
        previews = of_options(self._project, [option for _, option in offered])
        for (entry, option), preview in zip(offered, previews, strict=True):
            assert entry.question.recommendation
            advice = entry.question.recommendation
            answer = Answer(question=entry.uid, choice=letter(advice.option), wording=entry.question.wording)
            if objections := self._decider.objections_to(Submission(answer)):
                tell(f"{entry.id} is left out. {objections[0].text}", "yellow")
                continue
            _say(
                Line(entry.question.headline, "", f"{entry.id}  ", "bold"),
                Line(option.label, "green", "  ★ ", "green"),
                Line(f"{option.impact} {advice.reason}", "dim", "    "),
                *views.rule_lines(option.rules, "    "),
            )
            if preview:
                _say(Line(preview, "magenta", "    "))
            submissions.append(Submission(answer))
        if submissions and confirms(prompt.format(len(submissions))):
            outcome, left_out = self._decider.submit_each((submission, ()) for submission in submissions)
            self._keep(outcome)
            _say(*(Line(why, "yellow") for why in left_out))

    def _keep(self, outcome: Outcome) -> None:
        self._answered += outcome.entries
        _say(*map(views.saved_line, outcome.entries))
        tell_notices(outcome.notices)


def _can_join_a_group(entry: Entry) -> bool:
    """One that the person put off is not swept along."""
    return entry.status == "pending" and bool(recommended(entry))


def _group_names(entry: Entry) -> set[str]:
    return set(entry.question.modules or entry.agents)


def _say(*lines: Line) -> None:
    write(lines, sys.stderr)
