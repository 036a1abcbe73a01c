"""`dpack rule`, `accept` and `overrule`: a person's say in what a check flags."""

import sys
from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.options import (
    WORDS,
    db_option,
    id_argument,
    open_project,
    reason_option,
    rule_option,
    since_option,
    staged_option,
)
from decisionpack.cli.screen import Line, result, tell, write
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.prompt import parse_globs
from decisionpack.formats.rules import parse_rule
from decisionpack.hosts.adapters import channel_label
from decisionpack.language.words import counted, joined
from decisionpack.model import MEND_PREFIX, Entry
from decisionpack.project import Project
from decisionpack.service.decider import Decider
from decisionpack.service.mends import turn_down
from decisionpack.service.previews import Preview, keys_of


@click.command("rule")
@id_argument
@click.option("--forbid-dependency", multiple=True, type=WORDS, metavar="NAME", help="No manifest may list it.")
@click.option("--require-dependency", multiple=True, type=WORDS, metavar="NAME", help="Some manifest must list it.")
@click.option("--forbid-import", multiple=True, type=WORDS, metavar="MODULE", help="No code may import it.")
@click.option("--allow-types", is_flag=True, help="With --forbid-import: imports of types pass.")
@click.option("--forbid-code", type=WORDS, metavar="PATTERN", help="No code may be like this, such as 'print($$$)'.")
@click.option("--forbid-syntax", type=WORDS, metavar="RULE", help="No code may match this ast-grep rule.")
@click.option("--language", metavar="NAME", help="The language of --forbid-code or --forbid-syntax.")
@click.option("--forbid-file", multiple=True, type=WORDS, metavar="GLOB", help="No such file may exist.")
@click.option("--forbid", type=WORDS, metavar="REGEX", help="No line may match this.")
@click.option("--require", type=WORDS, metavar="REGEX", help="Some line must match this.")
@click.option("--must-have", type=WORDS, metavar="REGEX", help="Each file must have a line that matches this.")
@click.option("--when", type=WORDS, metavar="REGEX", help="With --must-have: only files that match this.")
@click.option("--skip-comments", is_flag=True, help="A regular expression doesn't see comments.")
@click.option("--frozen", multiple=True, type=WORDS, metavar="GLOB", help="No such file may change once it exists.")
@click.option("--in", "globs", multiple=True, type=WORDS, metavar="GLOB", help="The files; repeatable.")
@rule_option
@click.option("--core/--no-core", default=None, help="Whether every agent hears the decision at the start.")
@click.option("--paths", multiple=True, type=WORDS, metavar="GLOB", help="The decision's scope. Its rules follow.")
@click.option("--clear", is_flag=True, help="Remove the decision's earlier rules.")
@db_option
def rule_command(
    question: str,
    globs: tuple[str, ...],
    rules: list[Any],
    core: bool | None,
    paths: tuple[str, ...],
    clear: bool,
    **given: Any,
) -> None:
    """Attach a rule to the decision on ID, for `dpack check` to enforce, and show what it flags today."""
    written = {key: value for key, value in (given | {"in": globs}).items() if value not in (None, (), False)}
    sets_its_reach = core is not None or bool(paths)
    wanted = [*rules, written] if written or not (rules or clear or sets_its_reach) else rules
    project = open_project()
    decider = Decider(project, channel_label("cli"))
    scope = parse_globs(paths) or None
    parsed = [
        parse_rule({"in": scope or ()} | rule if isinstance(rule, dict) else rule, "dpack rule") for rule in wanted
    ]
    if sets_its_reach:
        entry = decider.set_reach(question, core=core, paths=scope)
        kind = "a core decision" if entry.is_core else "no core decision"
        result([Line(f"{entry.id} is {kind}, and applies to {joined(entry.paths) or 'every file'}.")])
    entry = decider.add_rules(question, parsed, clear=clear)
    standing = entry.decision.rules if entry.decision else ()
    result([Line(f"{entry.id} {describe_rule(rule)}") for rule in standing] or [Line(f"{entry.id} has no rule.")])
    offer_to_accept(project, decider, entry)


def offer_to_accept(project: Project, decider: Decider, entry: Entry) -> None:
    """Say what a saved decision's rules flag today. In a terminal, the person may accept that at once."""
    if not entry.decision or not (rules := entry.decision.rules):
        return
    preview = Preview(project.root, rules)
    if not preview.unaccepted(entry.decision):
        tell(preview.of(rules), "dim")
    elif not is_terminal():
        tell(f"{preview.of(rules)} `dpack accept {entry.id}` lets these pass, so that only new ones fail.", "yellow")
    else:
        tell(preview.of(rules), "yellow")
        if confirms("Accept these, so that only new ones fail? (y/n) "):
            write([_accepted(decider.accept(entry.uid, keys_of(preview.places(rules))))], sys.stderr)


@click.command("accept")
@id_argument
@db_option
def accept_command(question: str) -> None:
    """Accept what breaks the rules of the decision on ID today, so that only new violations fail.

    They are kept in the decision's record. Run it again after a clean-up, and the mended ones can't return.
    """
    entry = Decider(open_project(), channel_label("cli")).accept(question)
    result([*views.place_lines(entry.decision.accepted if entry.decision else (), numbered=False), _accepted(entry)])


def _accepted(entry: Entry) -> Line:
    count = len(entry.decision.accepted) if entry.decision else 0
    return Line(f"{entry.id}: {counted(count, 'violation')} accepted. Only new ones fail.", "green")


@click.command("overrule")
@id_argument
@reason_option
@staged_option
@since_option
@db_option
def overrule_command(question: str, reason: str, staged: bool, since: str | None) -> None:
    """Set aside a model's verdict that the code breaks the decision on ID. The lines that it quoted then pass.

    With a mend's ID, turn that mend down for good.
    """
    if question.upper().startswith(MEND_PREFIX):
        turn_down(open_project(), channel_label("cli"), question, reason)
        result([Line(f"Turned down: no agent is told of {question} again.", "green")])
        return
    places = Decider(open_project(), channel_label("cli")).overrule(question, reason, staged=staged, since=since)
    result([*views.place_lines(places), Line(f"Overruled: this doesn't break {question}.", "green")])
