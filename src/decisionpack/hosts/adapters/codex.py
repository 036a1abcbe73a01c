"""Codex. It passes a server only the variables that are listed, and drops one that is slow to start."""

from decisionpack.hosts.adapters.interface import TOKEN, VARIABLES, Host, Json, is_a_wrapper


class Adapter(Host):
    title = "Codex"
    signs = (".codex",)
    mcp_file = ".codex/config.toml"
    mcp_key = "mcp_servers"
    new_server = {}
    hooks_file = ".codex/hooks.json"
    tool_kinds = {"Bash": "shell", "apply_patch": "edit", "spawn_agent": "delegate"}
    shell_variable = "CODEX_THREAD_ID"

    def server(self, before: Json, url: str) -> Json:
        entry = super().server(before, url)
        if is_a_wrapper(before) and before.get("env_vars") != list(VARIABLES):
            return entry
        # Release 0.1.0 wrote this, also beside a wrapper. It stops Codex for a teammate who lacks dpack.
        return {name: value for name, value in entry.items() if (name, value) != ("required", True)}

    def local_server(self, entry: Json) -> Json:
        listed = entry.get("env_vars", [])
        entry = super().local_server(entry) | {"env_vars": listed + [name for name in VARIABLES if name not in listed]}
        entry.setdefault("startup_timeout_sec", 30)
        return entry

    def remote_server(self, entry: Json, url: str) -> Json:
        return {"bearer_token_env_var": TOKEN} | entry | {"url": url}
