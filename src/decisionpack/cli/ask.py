"""`dpack ask`, `wait`, `respond`, `propose` and `withdraw`: an agent's commands."""

from collections.abc import Sequence
from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.options import (
    WAITING,
    WORDS,
    db_option,
    id_argument,
    json_option,
    open_project,
    read_argument,
    rule_option,
)
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.formats.listing import reply_json
from decisionpack.formats.yaml_text import parse_data
from decisionpack.limits import MAX_PROMPT_BYTES
from decisionpack.model import Entry
from decisionpack.project import LedgerView
from decisionpack.service import agent_questions
from decisionpack.service.agent_questions import wait
from decisionpack.service.previews import of_options

_SECONDS = click.FloatRange(0)


@click.command("ask")
@click.argument("file", metavar="FILE|-")
@click.option("--wait", "seconds", metavar="S", type=_SECONDS, default=0, help="Wait this many seconds for the answer.")
@json_option
@db_option
def ask_command(file: str, seconds: float, as_json: bool) -> None:
    """Ask a person the Structured Decision Prompt in FILE (JSON or YAML), or a list of them.

    The question is saved at once. Asking it again gives the same id, and its decision once there is one.
    Exits 0 when answered and 3 while open. `dpack schema ask` prints the format.
    """
    source = read_argument(file, MAX_PROMPT_BYTES)
    data = parse_data(source)
    project = open_project()
    reader = project.as_agent("dpack", "cli")
    questions = agent_questions.parse(reader, data, source.name)
    ledger = project.as_agent(questions[0].source.agent, "cli")
    entries = agent_questions.ask(project, ledger, questions)
    if seconds and any(entry.is_open for entry in entries) and not any(entry.has_news for entry in entries):
        tell(f"Asked {', '.join(entry.id for entry in entries)}. Waiting up to {seconds:g} s.")
        current = wait(ledger, [entry.uid for entry in entries], seconds, ledger.actor.name)
        entries = agent_questions.updated(entries, current)
    _reply(ledger, entries, several=isinstance(data, list) or "questions" in data, as_json=as_json)


@click.command("wait")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--timeout", metavar="S", type=_SECONDS, help="Stop waiting after this many seconds; 0 only looks.")
@click.option("--agent", metavar="NAME", type=WORDS, default="", help="Who collects the answer, if not the asker.")
@json_option
@db_option
def wait_command(ids: tuple[str, ...], timeout: float | None, agent: str, as_json: bool) -> None:
    """Wait until the question ID is answered, deferred or withdrawn, or a person remarks on it.

    Exits 0 when answered, 3 when pending or deferred, and 1 when withdrawn. Running out of time answers nothing.
    """
    ledger = open_project().as_agent(agent or "agent", "cli")
    _reply(ledger, wait(ledger, ids, timeout, agent), several=len(ids) > 1, as_json=as_json)


@click.command("respond")
@id_argument
@click.argument("text", type=WORDS)
@click.option("--revise", metavar="FILE|-", help="A prompt with the question's new words. It keeps its id.")
@click.option("--agent", metavar="NAME", type=WORDS, default="", help="Who responds, if not the asker.")
@json_option
@db_option
def respond_command(question: str, text: str, revise: str | None, agent: str, as_json: bool) -> None:
    """Reply to a person's remark on ID. Or say that you have redone what a decision overturned."""
    revision = parse_data(read_argument(revise, MAX_PROMPT_BYTES)) if revise else None
    entry = agent_questions.respond(open_project().as_agent(agent or "agent", "cli"), question, text, agent, revision)
    said = f"Sent. {entry.id} is {entry.status}." if entry.is_open else f"Noted on {entry.id}."
    print_json(reply_json(entry)) if as_json else result([Line(said)])


@click.command("propose")
@click.argument("question", metavar="[ID]", required=False)
@click.option(
    "--decision", metavar="TEXT", type=WORDS, help="Offer this as a new decision, such as what the user said."
)
@click.option("--paths", multiple=True, type=WORDS, metavar="GLOB", help="With --decision, where it applies.")
@rule_option
@click.option("--reason", type=WORDS, default="", help="Why.")
@click.option("--agent", metavar="NAME", type=WORDS, default="agent", help="Who proposes it.")
@json_option
@db_option
def propose_command(
    question: str | None,
    decision: str | None,
    paths: tuple[str, ...],
    rules: list[Any],
    reason: str,
    agent: str,
    as_json: bool,
) -> None:
    """Propose a decision, or rules for the standing decision on ID. Neither binds until a person confirms it."""
    if (question is None) == (decision is None) or (question and paths):
        raise click.UsageError("Give either ID, or --decision with any --paths.")
    if question and not rules:
        raise click.UsageError("Give at least one --rule.")
    project = open_project()
    ledger = project.as_agent(agent, "cli")
    if question:
        entry = agent_questions.propose_rules(project, ledger, question, rules, reason)
    else:
        entry = agent_questions.propose_decision(project, ledger, decision or "", reason, paths, rules)
    if today := "".join(of_options(project, entry.question.options)):
        tell(today, "dim")
    _reply(ledger, [entry], several=False, as_json=as_json)


@click.command("withdraw")
@id_argument
@click.option("--reason", type=WORDS, default="", help="Why it no longer matters.")
@json_option
@db_option
def withdraw_command(question: str, reason: str, as_json: bool) -> None:
    """Take back an agent's unanswered question. Asking it again reopens it under the same id."""
    ledger = open_project().as_agent("agent", "cli")
    entry = ledger.withdraw(question, reason)
    print_json(reply_json(entry)) if as_json else result([Line(f"{entry.id} is withdrawn.")])


def _reply(ledger: LedgerView, entries: Sequence[Entry], *, several: bool, as_json: bool) -> None:
    reminders = agent_questions.reminders(ledger)
    if as_json:
        print_json(reminders | ({"questions": list(map(reply_json, entries))} if several else reply_json(entries[0])))
    else:
        result(
            [
                *(line for entry in entries for line in views.reply_lines(entry)),
                *views.redo_lines(reminders.get("redo", ())),
            ]
        )
    for entry in entries:
        if entry.is_open and entry.question.thread and entry.question.thread[-1].from_person:
            tell(f"A person remarked on {entry.id}. That decides nothing. Reply with `dpack respond {entry.id} TEXT`.")
        elif entry.is_open and entry.question.assumptions:
            tell(f"Your assumption on {entry.id} is noted, so go on with it.")
    if waiting := " ".join(entry.id for entry in entries if entry.is_open):
        all_assumed = all(entry.question.assumptions for entry in entries if entry.is_open)
        meaning = "nothing is decided" if all_assumed else "don't assume an answer"
        tell(f"No person has answered yet, so {meaning}. `dpack wait {waiting}` collects it later.")
        raise SystemExit(WAITING)
    if any(entry.status != "answered" for entry in entries):
        raise SystemExit(1)
