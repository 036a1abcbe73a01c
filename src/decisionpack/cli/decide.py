"""`dpack decide`: a decision that nobody asked about."""

from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.consent import Consent
from decisionpack.cli.options import (
    WORDS,
    db_option,
    json_option,
    module_names,
    open_project,
    reason_option,
    rule_option,
    tell_notices,
)
from decisionpack.cli.rules import offer_to_accept
from decisionpack.cli.screen import print_json, result
from decisionpack.formats.listing import reply_json
from decisionpack.formats.prompt import parse_statement
from decisionpack.hosts.adapters import channel_label
from decisionpack.service.decider import Decider


@click.command("decide")
@click.argument("text", type=WORDS)
@reason_option
@click.option("--modules", metavar="A,B", type=WORDS, callback=module_names, help="The modules that it is about.")
@click.option("--paths", multiple=True, type=WORDS, metavar="GLOB", help="The only files that it is about; repeatable.")
@rule_option
@click.option("--core", is_flag=True, help="Every agent hears it at the start.")
@json_option
@db_option
def decide_command(as_json: bool, **written: Any) -> None:
    """Record TEXT as a decision, such as "Use pnpm, never npm". This command is for people.

    A plain choice between technologies that dpack knows gets its rules by itself.
    """
    project, stated = open_project(), parse_statement(written)
    decider = Decider(project, channel_label("cli"))
    outcome = Consent(decider, stated).submit()
    entry = outcome.entry
    if as_json:
        print_json(reply_json(entry))
    else:
        result([views.saved_line(entry), *views.rule_lines(entry.decision.rules if entry.decision else ())])
    tell_notices(outcome.warnings)
    offer_to_accept(project, decider, entry)
