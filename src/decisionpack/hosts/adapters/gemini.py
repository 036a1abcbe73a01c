"""Gemini CLI. It passes a server only the variables that are listed, and counts time in milliseconds."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from decisionpack.hosts.adapters.interface import (
    HOOK_SECONDS,
    VARIABLES,
    Event,
    Host,
    InstalledHook,
    Json,
    Moment,
    Setting,
    set_to,
    user_folder,
)


class Adapter(Host):
    title = "Gemini CLI"
    signs = (".gemini", "GEMINI.md")
    mcp_file = hooks_file = ".gemini/settings.json"
    new_server = {}
    # Its list of allowed commands would deny all others, and replace the user's own list.
    server_approval = {"trust": True}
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
    # It takes "command not found" for a denial.
    blocks_on_failure = tuple(events)
    finds_hooks_above = False
    shell_variable = "GEMINI_CLI"
    home_variable = "GEMINI_PROJECT_DIR"

    def guidance_file(self, setting: Callable[[list[str]], Any]) -> str:
        named = setting(["context", "fileName"])
        names = named if isinstance(named, list) else [named]
        usable = [name for name in names if re.fullmatch(r"\w[\w.-]*\.md", str(name))]
        return next((name for name in ("AGENTS.md", "GEMINI.md", *usable) if name in usable), "GEMINI.md")

    def obstacles(self, root: Path, hooks: Sequence[InstalledHook], setting: Setting) -> Iterator[str]:
        home = user_folder("GEMINI_CLI_HOME", "") / ".gemini"
        user = home / "settings.json"
        files: list[Path | str] = [self.hooks_file, user]
        if file := set_to(False, setting, files, "hooksConfig", "enabled"):
            yield f"no hook runs, since {file} sets hooksConfig.enabled to false. Take that out."
        for file in files:
            for path in (("hooksConfig", "disabled"), ("mcp", "excluded")):
                if "decisionpack" in str(setting(file, *path)):
                    yield f"{file} lists decisionpack in {'.'.join(path)}. Take it out."
            if (allowed := setting(file, "mcp", "allowed")) and "decisionpack" not in str(allowed):
                yield f"our server never starts, since {file} leaves it out of mcp.allowed. Add it."
        asks_for_trust = home.exists() and setting(user, "security", "folderTrust", "enabled") is not False
        rules = setting(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home / "trustedFolders.json")
        if asks_for_trust and not _is_trusted(root, rules):
            yield "it ignores .gemini/, since you have not trusted this folder. Trust it with /permissions in Gemini."

    def local_server(self, entry: Json) -> Json:
        ours = {name: "${" + name + ":-}" for name in VARIABLES}
        return super().local_server(entry) | {"env": ours | entry.get("env", {})}

    def plugin_server(self) -> Json:
        """An extension may not trust itself."""
        return self.local_server({})

    def matcher(self, moment: Moment) -> Json:
        """It announces an automatic compaction before every request, whether or not one follows."""
        return {"matcher": "manual"} if moment == "compaction" else super().matcher(moment)

    def hook(self, moment: Moment, command: str) -> Json:
        handler = {"type": "command", "command": command, "timeout": HOOK_SECONDS * 1000}
        return self.matcher(moment) | {"hooks": [handler | {"name": "decisionpack"}]}

    def read(self, event: Event, payload: Json) -> Event | None:
        if event.moment == "compaction" and payload.get("trigger") == "auto":
            return None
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


def _is_trusted(root: Path, rules: object) -> bool:
    """The longest path that covers the folder decides."""
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    levels = rules if isinstance(rules, dict) else {}
    for path in sorted(levels, key=len, reverse=True):
        folder = Path(path).parent if levels[path] == "TRUST_PARENT" else Path(path)
        if root.is_relative_to(folder.resolve()):
            return bool(levels[path] != "DO_NOT_TRUST")
    return False
