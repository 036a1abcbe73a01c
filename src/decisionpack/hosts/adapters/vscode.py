"""VS Code. It may start a server outside the project, and it runs the hooks of Copilot CLI and of Claude Code."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from decisionpack.hosts.adapters import copilot
from decisionpack.hosts.adapters.interface import (
    AGENTS_COMMANDS,
    TOKEN,
    Event,
    Host,
    InstalledHook,
    Json,
    Setting,
    event_name,
)

_COPILOT = copilot.Adapter("copilot")
_SETTINGS = ".vscode/settings.json"


class Adapter(Host):
    title = "VS Code"
    signs = (".vscode",)
    mcp_file = ".vscode/mcp.json"
    mcp_key = "servers"
    server_options = ("-C", "${workspaceFolder}")
    token_reference = "${env:" + TOKEN + "}"
    hooks_file = _COPILOT.hooks_file
    hooks_version = _COPILOT.hooks_version
    permissions = {_SETTINGS: {("chat.tools.terminal.autoApprove", f"dpack {name}"): True for name in AGENTS_COMMANDS}}
    events = Host.events | {"compaction": "PreCompact"}
    borrowed_files = _COPILOT.borrowed_files
    tool_kinds = {
        "read_file": "read",
        **dict.fromkeys(("create_file", "replace_string_in_file", "insert_edit_into_file", "apply_patch"), "edit"),
        "multi_replace_string_in_file": "edit",
        "run_in_terminal": "shell",
    }

    def hooks(self, launcher: str = "", suffix: str = "") -> Iterator[tuple[str, Json]]:
        return _COPILOT.hooks(launcher, suffix)

    def obstacles(self, root: Path, hooks: Sequence[InstalledHook], setting: Setting) -> Iterator[str]:
        if setting(_SETTINGS, "chat.useHooks") is False:
            yield f"no hook runs, since {_SETTINGS} sets chat.useHooks to false. Take that out."

    def has_sent(self, payload: Json, configured: str) -> bool:
        is_copilots = "stop_reason" in payload or payload.get("tool_name") in copilot.BORROWED_TOOLS
        return _COPILOT.has_sent(payload, configured) and bool(event_name(payload)) and not is_copilots

    def inform(self, event: Event, text: str) -> Json:
        # Through Claude Code's settings, Copilot's payload looks the same, so both are served.
        for_copilot = _COPILOT.inform(event, text) if event.is_borrowed else {}
        return super().inform(event, text) | for_copilot

    def send_back(self, event: Event, text: str) -> Json:
        block = super().send_back(event, text)
        # A subagent's is read at the top.
        return {"hookSpecificOutput": {"hookEventName": "Stop", **block}} if event.moment == "stop" else block
