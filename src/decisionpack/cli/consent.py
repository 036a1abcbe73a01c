"""Asking before a decision is saved that contradicts a standing one, or that drops its rules."""

import sys
from collections.abc import Sequence

from decisionpack.cli import views
from decisionpack.cli.keyboard import chooses, confirms
from decisionpack.cli.screen import Line, write
from decisionpack.errors import RefusedError
from decisionpack.model import Answer, Entry, Hint
from decisionpack.service.deciding import rules_at_stake


def require_consent(against: Sequence[Hint]) -> None:
    if against:
        write(
            (Line(f"This contradicts {hint.id}, which stands: {hint.answer}", "bold red") for hint in against),
            sys.stderr,
        )
        if not confirms("Both would bind. Save it anyway? (y/n) "):
            raise RefusedError(f"Nothing was saved. `dpack supersede {against[0].id}` changes that decision.")


def with_say_on_rules(entry: Entry, answer: Answer) -> Answer:
    if rules := rules_at_stake(entry, answer):
        write(views.rule_lines(rules), sys.stderr)
        return answer.but(keep_rules=chooses("Should these checks go on applying? (y/n) ", "yn") == "y")
    return answer
