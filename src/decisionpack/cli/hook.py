"""`dpack hook`. A plain call doesn't come here: `__main__.py` takes it to the same place without loading Click."""

import click

from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.hooks import handle


@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("host", default=next(iter(HOSTS)))
@click.argument("event", default="")
@click.pass_context
def hook_command(ctx: click.Context, host: str, event: str) -> None:
    """Handle a hook event of a coding agent, from stdin. `dpack setup` installs it. It always exits 0."""
    handle(host, event, ctx.meta.get("db"))
