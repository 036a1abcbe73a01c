"""`dpack hook`. Hosts may send every tool call here, so an event that is not ours loads nothing but Click."""

import json
import sys

import click

from decisionpack.hosts.events import Event, event_of


@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("host", default="claude")
@click.argument("event", default="")
def hook_command(host: str, event: str) -> None:
    """Handle a hook event of a coding agent, from stdin. `dpack setup` installs it. It always exits 0."""
    try:
        content = sys.stdin.buffer.read()
        payload = json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)
        if ours := event_of(host, payload, event):
            _handle(ours, content)
    except Exception as error:  # Whatever went wrong, the user's work must go on.
        from decisionpack.cli.screen import tell

        tell(f"dpack hook did nothing: {error}")


def _handle(event: Event, content: bytes) -> None:
    from decisionpack.cli.options import open_project
    from decisionpack.cli.screen import print_json
    from decisionpack.formats.json_text import parse_json
    from decisionpack.formats.text import decode, within_limit
    from decisionpack.hosts.hooks import Hook
    from decisionpack.hosts.place import project_for

    payload = parse_json(decode(within_limit(content, "stdin"), "stdin"))
    if reply := Hook(project_for(payload, open_project), event, payload).reply():
        print_json(reply)
