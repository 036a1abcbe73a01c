"""One file for each host. Every hook event loads them all, so they import nothing slow."""

import os
from importlib import import_module

from decisionpack.hosts.adapters.interface import PLUGIN, Event, Host, Json

# The first is the one that a bare `dpack hook` speaks to.
_FILES = ("claude", "codex", "cursor", "vscode", "copilot", "gemini", "opencode")
HOSTS: dict[str, Host] = {name: import_module(f"{__name__}.{name}").Adapter(name) for name in _FILES}


def event_of(configured: str, payload: Json, named: str = "") -> Event | None:
    """None unless it is ours. `configured` is the host whose settings ran us, and those may have `named` the event."""
    is_from_a_plugin, configured = configured.endswith(PLUGIN), configured.removesuffix(PLUGIN)
    if configured not in HOSTS:
        return None
    host = next((host for host in HOSTS.values() if host.has_sent(payload, configured)), HOSTS[configured])
    dialects = [host, *(other for other in HOSTS.values() if other.is_imitated)]
    moment = next(filter(None, (dialect.moment_of(payload, named) for dialect in dialects)), None)
    if not moment or moment not in host.events:
        return None
    home = next(filter(None, (dialect.home(payload) for dialect in dialects)), "")
    is_borrowed = host.hooks_file != HOSTS[configured].hooks_file
    return host.read(Event(host, moment, home, is_borrowed, is_from_a_plugin), payload)


def channel_label(channel: str) -> str:
    """A command that was typed into an agent's shell may be a person's, or the agent's. People should see where."""
    titles = [host.title for host in HOSTS.values() if host.shell_variable and os.environ.get(host.shell_variable)]
    return f"{channel}, in the shell of {titles[0]}" if titles else channel
