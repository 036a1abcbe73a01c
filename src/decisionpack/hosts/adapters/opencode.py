"""OpenCode. Its hooks are JavaScript, so `opencode.js` relays them to us in the form of Claude Code's."""

from pathlib import Path

from decisionpack.hosts.adapters.interface import TOKEN, Event, Host, Json


class Adapter(Host):
    title = "OpenCode"
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    mcp_file = "opencode.json"
    mcp_key = "mcp"
    new_server = {"type": "local"}
    token_reference = "{env:" + TOKEN + "}"
    hooks_file = ".opencode/plugins/decisionpack.js"
    events = Host.events | {"compaction": "PreCompact"}
    tool_kinds = {"read": "read", **dict.fromkeys(("write", "edit", "apply_patch"), "edit"), "bash": "shell"}
    hears_before_a_tool = False
    shell_variable = "OPENCODE"

    def own_files(self) -> dict[str, str]:
        return {self.hooks_file: Path(__file__).with_suffix(".js").read_text(encoding="utf-8")}

    def local_server(self, entry: Json) -> Json:
        return self.new_server | {"command": ["dpack", "mcp", "--core"]} | entry

    def remote_server(self, entry: Json, url: str) -> Json:
        return super().remote_server(entry, url) | {"type": "remote"}

    def inform(self, event: Event, text: str) -> Json:
        return {"context": text}

    def send_back(self, event: Event, text: str) -> Json:
        return {"reason": text}

    deny = send_back
