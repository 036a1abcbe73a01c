"""Gemini CLI. It passes a server only the variables that are listed, and counts time in milliseconds."""

import os
import re
from collections.abc import Callable
from typing import Any

from decisionpack.hosts.adapters.interface import HOOK_SECONDS, VARIABLES, Event, Host, Json, Moment


class Adapter(Host):
    title = "Gemini CLI"
    signs = (".gemini", "GEMINI.md")
    mcp_file = hooks_file = ".gemini/settings.json"
    new_server = {}
    url_key = "httpUrl"
    events = {"start": "SessionStart", "prompt": "BeforeAgent", "stop": "AfterAgent"}

    def guidance_file(self, setting: Callable[[list[str]], Any]) -> str:
        named = setting(["context", "fileName"])
        names = named if isinstance(named, list) else [named]
        usable = [name for name in names if re.fullmatch(r"\w[\w.-]*\.md", str(name))]
        return next((name for name in ("AGENTS.md", "GEMINI.md", *usable) if name in usable), "GEMINI.md")

    def local_server(self, entry: Json) -> Json:
        ours = {name: "${" + name + ":-}" for name in VARIABLES}
        return super().local_server(entry) | {"env": ours | entry.get("env", {})}

    def hook(self, moment: Moment, command: str) -> Json:
        # It takes "command not found" for a denial, which would stop every prompt of a teammate who lacks dpack.
        handler = {"type": "command", "command": f"{command}; exit 0", "timeout": HOOK_SECONDS * 1000}
        return {"hooks": [handler | {"name": "decisionpack"}]}

    def home(self, payload: Json) -> str | None:
        return os.environ.get("GEMINI_PROJECT_DIR")

    def send_back(self, event: Event, text: str) -> Json:
        return {"decision": "deny", "reason": text}
