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
    events = {
        "start": "SessionStart",
        "prompt": "BeforeAgent",
        "before tool": "BeforeTool",
        "after tool": "AfterTool",
        "stop": "AfterAgent",
        "compaction": "PreCompress",
        "subagent start": "BeforeTool",
        "subagent stop": "BeforeTool",
        "subagent end": "AfterTool",
    }
    tools = {"subagent start": "invoke_agent", "subagent stop": "complete_task", "subagent end": "invoke_agent"}
    tool_kinds = {"read_file": "read", "write_file": "edit", "replace": "edit", "run_shell_command": "shell"}
    hears_before_a_tool = names_its_subagents = False
    briefs_at_a_prompt = True
    shell_variable = "GEMINI_CLI"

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
        return self.matcher(moment) | {"hooks": [handler | {"name": "decisionpack"}]}

    def home(self, payload: Json) -> str | None:
        return os.environ.get("GEMINI_PROJECT_DIR")

    def read(self, event: Event, payload: Json) -> Event | None:
        # Words at a start would cost a resumed conversation its prompt, and are lost after /clear.
        if event.moment == "start" and payload.get("source") in ("resume", "clear"):
            event = event._replace(moment="compaction")
        return super().read(event, payload)

    def inform(self, event: Event, text: str) -> Json:
        if event.moment != "subagent start":
            return super().inform(event, text)
        # This replaces the arguments, so all the others go along.
        given = event.tool.given | {"prompt": f"{event.prompt}\n\n{text}"}
        return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": given}}

    def send_back(self, event: Event, text: str) -> Json:
        return {"decision": "deny", "reason": text}

    deny = send_back

    def with_a_line(self, reply: Json, line: str) -> Json:
        """It would show the line in place of the reason."""
        return reply or super().with_a_line(reply, line)
