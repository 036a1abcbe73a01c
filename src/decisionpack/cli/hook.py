"""`dpack hook`. Hosts may send every tool call here, so an event that is not ours loads nothing but Click."""

import json
import sys

import click

from decisionpack.hosts.adapters import HOSTS, event_of


@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("host", default=next(iter(HOSTS)))
@click.argument("event", default="")
def hook_command(host: str, event: str) -> None:
    """Handle a hook event of a coding agent, from stdin. `dpack setup` installs it. It always exits 0."""
    try:
        content = sys.stdin.buffer.read()
        payload = json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)
        if event_of(host, payload, event):
            _handle(host, event, content)
    except Exception as error:  # Whatever went wrong, the user's work must go on.
        from decisionpack.cli.screen import tell

        tell(f"dpack hook did nothing: {error}")


def _handle(host: str, named: str, content: bytes) -> None:
    """The payload is parsed again, now with our limits and repairs, which are slow to load."""
    from decisionpack.cli.options import open_project
    from decisionpack.cli.screen import print_json
    from decisionpack.formats.json_text import parse_json
    from decisionpack.formats.text import decode, within_limit
    from decisionpack.hosts.hooks import reply_to
    from decisionpack.service.workplace import project_for

    event = event_of(host, parse_json(decode(within_limit(content, "stdin"), "stdin")), named)
    if event and (reply := reply_to(event, project_for(event.folder, event.home, open_project))):
        print_json(reply)
