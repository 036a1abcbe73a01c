"""`dpack hook`."""

import os
from pathlib import Path

import click

from decisionpack.cli.options import open_project, read_argument
from decisionpack.cli.screen import print_json, tell
from decisionpack.formats.json_text import parse_json
from decisionpack.hosts.claude_hooks import respond


@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("host", metavar="claude", default="claude")
def hook_command(host: str) -> None:
    """Handle a Claude Code hook event from stdin. `dpack setup claude` installs it. It always exits 0."""
    try:
        payload = parse_json(read_argument("-"))
        folder = Path(payload.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or ".")
        if host == "claude" and (reply := respond(open_project(folder), payload)):
            print_json(reply)
    except Exception as error:  # Whatever went wrong, the user's work must go on.
        tell(f"dpack hook did nothing: {error}")
