"""Copilot CLI. It also runs Claude Code's hooks. Its own payloads don't name their event, so our commands do."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from decisionpack.hosts.adapters.interface import (
    HOOK_SECONDS,
    Event,
    Host,
    InstalledHook,
    Json,
    Moment,
    Setting,
    ToolKind,
    set_to,
    user_folder,
)

_EVENT_BY_KEY = {
    "stopReason": "agentStop",
    "source": "sessionStart",
    "prompt": "userPromptSubmitted",
    "agentName": "subagentStart",
}
# What it calls its tools when it runs Claude Code's hooks.
BORROWED_TOOLS: dict[str, ToolKind] = {"Read": "read", "Write": "edit", "Edit": "edit", "Bash": "shell"}


class Adapter(Host):
    title = "Copilot CLI"
    signs = (".github/copilot-instructions.md", ".github/mcp.json")
    mcp_file = ".github/mcp.json"
    hooks_file = ".github/hooks/decisionpack.json"
    hooks_version = 1
    events = {
        "start": "sessionStart",
        "prompt": "userPromptSubmitted",
        "before tool": "preToolUse",
        "after tool": "postToolUse",
        "stop": "agentStop",
        "compaction": "preCompact",
        "subagent start": "subagentStart",
        "subagent stop": "subagentStop",
    }
    tool_kinds = {
        "view": "read",
        **dict.fromkeys(("create", "edit", "apply_patch"), "edit"),
        **dict.fromkeys(("bash", "powershell"), "shell"),
        **BORROWED_TOOLS,
    }
    is_imitated = needs_event_names = True
    blocks_on_failure = ("before tool",)
    borrowed_files = (".claude/settings.json",)
    shell_variable = "COPILOT_CLI"

    def obstacles(self, root: Path, hooks: Sequence[InstalledHook], setting: Setting) -> Iterator[str]:
        home = user_folder("COPILOT_HOME", ".copilot")
        files: list[Path | str] = [
            ".github/copilot/settings.local.json",
            ".github/copilot/settings.json",
            home / "settings.json",
        ]
        if file := set_to(True, setting, files, "disableAllHooks"):
            yield f"no hook runs, since {file} sets disableAllHooks. Take that out."
        trusted = setting(home / "config.json", "trustedFolders") or ()
        if home.exists() and not any(root.is_relative_to(str(folder)) for folder in trusted):
            yield "`copilot -p` ignores .github/, since this folder is not trusted. Start Copilot here, and trust it."

    def plugin_server(self) -> Json:
        """It would start the server in the plugin's folder."""
        return super().plugin_server() | {"cwd": "."}

    def hook(self, moment: Moment, command: str) -> Json:
        return {"type": "command", "bash": command, "powershell": command, "timeoutSec": HOOK_SECONDS}

    def has_sent(self, payload: Json, configured: str) -> bool:
        """Claude Code sends no time. VS Code does, but it is asked before this."""
        return configured in ("copilot", "vscode") or (configured == "claude" and "timestamp" in payload)

    def moment_of(self, payload: Json, named: str) -> Moment | None:
        guessed = next((event for key, event in _EVENT_BY_KEY.items() if key in payload), "")
        return super().moment_of(payload, named or guessed)

    def read(self, event: Event, payload: Json) -> Event | None:
        # A subagent's end also comes as a stop, where a block is ignored.
        if event.moment == "stop" and payload.keys() & {"agentId", "agent_id"}:
            return None
        if payload.get("source") == "resume":
            # It has not kept the brief.
            payload = payload | {"source": "compact"}
        return super().read(event, payload)

    def inform(self, event: Event, text: str) -> Json:
        return {"additionalContext": text}

    def deny(self, event: Event, text: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": text}

    def printed(self, reply: Json) -> str:
        """It shows the person only a line of progress that comes before the reply."""
        rest = {key: value for key, value in reply.items() if key != "systemMessage"}
        progress = [{"type": "progress", "message": reply["systemMessage"]}] if rest != reply else []
        return "\n".join(map(json.dumps, [*progress, rest]))
