"""`dpack serve`."""

import logging
import os

import click
import uvicorn

from decisionpack.cli.options import db_option, open_project, tell_notices
from decisionpack.cli.screen import tell
from decisionpack.service.decider import Decider
from decisionpack.service.inbox import read_plans
from decisionpack.web.app import DEFAULT_PORT, create_app, listen
from decisionpack.web.notifier import start_notifying
from decisionpack.web.sessions import Sessions

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help=f"By default {DEFAULT_PORT}, or any free one.")
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Beyond loopback, add --allow-host."
)
@click.option(
    "--allow-host", "allowed", multiple=True, metavar="NAME[:PORT]", help="A name that clients use; repeatable."
)
@click.option(
    "--remind-after", type=click.FloatRange(0.01), default=30, metavar="MINUTES", help="For critical questions."
)
@click.option("--rate-limit", type=click.IntRange(1), default=6000, metavar="N", help="Requests a minute for a token.")
@db_option
def serve_command(port: int | None, host: str, allowed: tuple[str, ...], remind_after: float, rate_limit: int) -> None:
    """Serve the inbox for a browser, and print the address that signs you in. Keep that address from agents.

    With tokens, it also serves MCP at /mcp and a JSON API at /api/v1. It sends notifications to the Apprise URLs in
    DECISIONPACK_NOTIFY.
    """
    if host not in _LOOPBACK and not allowed:
        raise click.UsageError("Listening beyond loopback needs --allow-host, with the name that clients will use.")
    project = open_project()
    with project.database.read():
        pass  # A ledger that can't be opened is better reported now than at the first request.
    notices = [*Decider(project, "web").catch_up(), *read_plans(project)]
    with listen(host, port) as listening:
        port = listening.getsockname()[1]
        local = f"{'[::1]' if host == '::1' else '127.0.0.1'}:{port}"
        hosts = [local, f"localhost:{port}", *allowed, *(f"{name}:{port}" for name in allowed if ":" not in name)]
        address = f"http://{local if host in _LOOPBACK else hosts[-1]}/"
        if urls := os.environ.get("DECISIONPACK_NOTIFY", "").split():
            logging.getLogger("apprise").disabled = True  # It would log the URLs, which hold secrets.
            start_notifying(project, urls, _public(allowed[0], port) if allowed else address, remind_after * 60, tell)
        sessions = Sessions(project)
        app = create_app(project, sessions, hosts, rate_limit)
        # Not wrapped, so that it can be clicked and copied.
        click.echo(f"Open the inbox: {address}?token={sessions.token}", err=True)
        tell_notices(notices)
        # An access log would hold the token.
        settings = uvicorn.Config(
            app, log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=2
        )
        uvicorn.Server(settings).run([listening])


def _public(name: str, port: int) -> str:
    """A name that doesn't end in our own port is a proxy's, which speaks TLS."""
    return f"{'http' if name.endswith(f':{port}') else 'https'}://{name}/"
