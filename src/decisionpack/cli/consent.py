"""Submitting from a terminal, where a person can be asked about each objection."""

from decisionpack.cli.keyboard import chooses, confirms, is_terminal
from decisionpack.cli.screen import tell
from decisionpack.errors import RefusedError
from decisionpack.model import Stated
from decisionpack.service.decider import Decider, Outcome
from decisionpack.service.objections import Objection
from decisionpack.service.submissions import Submission


class Consent:
    """What the person has said to the objections to one submission. `can_remark` offers to send words as a remark."""

    def __init__(self, decider: Decider, given: Submission | Stated, *, can_remark: bool = False) -> None:
        self._decider, self.given, self._can_remark = decider, given, can_remark
        self._confirmed: list[str] = []

    def ask(self) -> None:
        """Raises `RefusedError` if the person backs out."""
        while left := [each for each in self._decider.objections_to(self.given) if each.key not in self._confirmed]:
            self._ask_about(left[0])

    def submit(self) -> Outcome:
        """Without a terminal nobody can be asked, so the objections come back as warnings."""
        while True:
            outcome = self._decider.submit(self.given, confirmed=self._confirmed, unattended=not is_terminal())
            if outcome.status != "needs confirmation":
                return outcome.unless_refused()
            self._ask_about(outcome.objections[0])

    def _ask_about(self, objection: Objection) -> None:
        given = self.given
        tell(objection.text, "bold red" if objection.against else "yellow")
        if isinstance(given, Submission) and objection.kind == "rules":
            self.given = given.but(keeps_rules=chooses("Should these checks go on applying? (y/n) ", "yn") == "y")
        elif isinstance(given, Submission) and self._can_remark and objection.kind in ("talk", "question"):
            if chooses("a this is my answer · r it is a remark, which decides nothing: ", "ar") == "r":
                self.given = given.as_a_remark()
                return
            self.given = given.but(words_are="answer")
        elif not confirms(f"{'Both would bind. ' if objection.against else ''}Save it anyway? (y/n) "):
            raise RefusedError(f"Nothing was saved. {objection.cure}")
        if objection.key:
            self._confirmed.append(objection.key)
