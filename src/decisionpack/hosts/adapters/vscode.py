"""VS Code. It may start a server outside the project, and it runs the hooks of Copilot CLI and of Claude Code."""

from collections.abc import Iterator

from decisionpack.hosts.adapters import copilot
from decisionpack.hosts.adapters.interface import TOKEN, Event, Host, Json, event_name

_COPILOT = copilot.Adapter("copilot")


class Adapter(Host):
    title = "VS Code"
    signs = (".vscode",)
    mcp_file = ".vscode/mcp.json"
    mcp_key = "servers"
    server_options = ("-C", "${workspaceFolder}")
    token_reference = "${env:" + TOKEN + "}"
    hooks_file = _COPILOT.hooks_file
    hooks_version = _COPILOT.hooks_version
    tool_kinds = {
        "read_file": "read",
        **dict.fromkeys(("create_file", "replace_string_in_file", "insert_edit_into_file", "apply_patch"), "edit"),
        "run_in_terminal": "shell",
    }

    def hooks(self, launcher: str) -> Iterator[tuple[str, Json]]:
        return _COPILOT.hooks(launcher)

    def has_sent(self, payload: Json, configured: str) -> bool:
        return _COPILOT.has_sent(payload, configured) and bool(event_name(payload)) and "stop_reason" not in payload

    def inform(self, event: Event, text: str) -> Json:
        # Through Claude Code's settings, Copilot's payload looks the same, so both are served.
        for_copilot = _COPILOT.inform(event, text) if event.is_borrowed else {}
        return super().inform(event, text) | for_copilot

    def send_back(self, event: Event, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.events[event.moment], **super().send_back(event, text)}}
