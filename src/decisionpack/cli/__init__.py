"""The `dpack` command. This file loads only Click, so that `--help` is instant; a command loads what it uses."""

import codecs
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from decisionpack.errors import DecisionPackError

# Section -> command -> (its module, its line in --help).
COMMANDS = {
    "Start here": {
        "setup": ("hosts", "Connect your coding agents."),
        "adopt": ("adopt", "Take over what the project has decided, with checks."),
        "review": ("review", "Have a model find what the plan leaves open."),
        "inbox": ("inbox", "Answer the open questions in this terminal."),
        "serve": ("serve", "Answer them in a browser."),
        "decide": ("decide", "Record a decision that nobody asked about."),
        "check": ("check", "Catch work that breaks a decision."),
    },
    "One question": {
        "list": ("browse", "List the open questions."),
        "show": ("browse", "Show one in full."),
        "answer": ("answer", "Answer it."),
        "discuss": ("answer", "Ask back, or remark; it decides nothing."),
        "defer": ("answer", "Put it off."),
    },
    "One decision": {
        "search": ("browse", "Find it."),
        "supersede": ("answer", "Change it."),
        "revoke": ("answer", "End it."),
        "rule": ("rules", "Attach a check to it."),
        "accept": ("rules", "Let what breaks its rules today pass."),
        "overrule": ("rules", "Set a model's verdict on it, or a mend, aside."),
    },
    "The plan": {
        "scan": ("scan", "Show what it marks as open; write nothing."),
        "run": ("run", "Ask those questions, and write decisions.json."),
        "conflicts": ("conflicts", "Find statements that contradict each other."),
        "apply": ("check", "Write answers into its documents."),
    },
    "Agents run these": {
        "brief": ("brief", "Print the standing decisions."),
        "ask": ("ask", "Ask a person."),
        "wait": ("ask", "Wait for an answer, or collect it."),
        "respond": ("ask", "Reply to a person's remark."),
        "propose": ("ask", "Propose a decision, or checks for one."),
        "withdraw": ("ask", "Take a question back."),
        "mcp": ("mcp", "Serve the MCP tools on stdio."),
        "hook": ("hook", "Handle a hook event."),
    },
    "Files and upkeep": {
        "export": ("exchange", "Write decisions to files, for git."),
        "import": ("exchange", "Add decisions from files."),
        "doctor": ("hosts", "Say what is wrong with the set-up."),
        "log": ("browse", "Show the history."),
        "stats": ("stats", "Show the decisions' health, and how questions fare."),
        "validate": ("validate", "Check an SDP, an SDP log or a pack folder."),
        "schema": ("schema", "Print a format's JSON Schema."),
        "token": ("team", "Create, list and revoke a server's tokens."),
        "verify": ("team", "Replay the history against the current state."),
        "copy": ("team", "Copy the ledger into another database."),
    },
}
_MODULES = {name: module for section in COMMANDS.values() for name, (module, _) in section.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, EOFError):
            click.echo("\nInterrupted. Everything finished so far is saved.", err=True)
            ctx.exit(130)
        except (DecisionPackError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            from decisionpack.cli.screen import tell

            tell(f"Error: {error}")
            ctx.exit(error.exit_code if isinstance(error, DecisionPackError) else 2)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("-C", "folder", metavar="DIR", help="Run as if started in DIR.")
@click.option("--db", metavar="PATH|URL", help="The ledger to use, instead of the project's.")
@click.version_option(package_name="decisionpack", prog_name="dpack")
@click.pass_context
def dpack(ctx: click.Context, folder: str | None, db: str | None) -> None:
    """Tell coding agents what you have decided, catch them when they break it, and see what they decide for you.

    Exit codes: 0 done, 1 a check failed, 2 bad input or usage, 3 waiting for a person.
    """
    if folder:
        os.chdir(folder)
    ctx.meta["db"] = db


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Pipes carry UTF-8 in every locale. A terminal keeps its own encoding, unless that is the C locale's.
            keep = stream.isatty() and codecs.lookup(stream.encoding).name != "ascii"
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="replace")
    dpack(prog_name="dpack")
