"""`dpack hook`. Hosts may send every tool call here, so an event that is not ours loads nothing but Click."""

import json
import os
import sys
from pathlib import Path

import click

from decisionpack.hosts.events import is_ours


@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("host", metavar="claude", default="claude")
def hook_command(host: str) -> None:
    """Handle a Claude Code hook event from stdin. `dpack setup claude` installs it. It always exits 0."""
    try:
        content = sys.stdin.buffer.read()
        if host == "claude" and is_ours(
            json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)
        ):
            _handle(content)
    except Exception as error:  # Whatever went wrong, the user's work must go on.
        from decisionpack.cli.screen import tell

        tell(f"dpack hook did nothing: {error}")


def _handle(content: bytes) -> None:
    from decisionpack.cli.options import open_project
    from decisionpack.cli.screen import print_json
    from decisionpack.formats.json_text import parse_json
    from decisionpack.formats.text import decode, within_limit
    from decisionpack.hosts.claude_hooks import respond

    payload = parse_json(decode(within_limit(content, "stdin"), "stdin"))
    folder = Path(payload.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    if reply := respond(open_project(folder), payload):
        print_json(reply)
