"""Codex. It passes a server only the variables that are listed, and drops one that is slow to start."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from decisionpack.hosts.adapters.interface import (
    ASKING_COMMANDS,
    SIGNATURE,
    TOKEN,
    VARIABLES,
    Host,
    InstalledHook,
    Json,
    Setting,
    is_a_wrapper,
    set_to,
    user_folder,
)

_RULES = f"""\
# {SIGNATURE}. These commands write to the ledger, so they run outside the sandbox.
prefix_rule(pattern = ["dpack", {json.dumps(ASKING_COMMANDS)}], decision = "allow")
"""
_DEFAULT_HOOK_SECONDS = 600


class Adapter(Host):
    title = "Codex"
    signs = (".codex",)
    mcp_file = ".codex/config.toml"
    mcp_key = "mcp_servers"
    new_server = {}
    server_approval = {"default_tools_approval_mode": "approve"}
    hooks_file = ".codex/hooks.json"
    tool_kinds = {
        "Bash": "shell",
        "apply_patch": "edit",
        "spawn_agent": "delegate",
        "collaborationspawn_agent": "delegate",
    }
    shell_variable = "CODEX_THREAD_ID"

    def own_files(self) -> dict[str, str]:
        return {".codex/rules/decisionpack.rules": _RULES}

    def obstacles(self, root: Path, hooks: Sequence[InstalledHook], setting: Setting) -> Iterator[str]:
        config, main = user_folder("CODEX_HOME", ".codex") / "config.toml", _main_checkout(root)
        if file := set_to(False, setting, [self.mcp_file, config], "features", "hooks"):
            yield f"no hook runs, since {file} sets features.hooks to false. Take that out."
        if not config.parent.exists():
            return
        levels = (setting(config, "projects", str(folder), "trust_level") for folder in (root, main))
        if next(filter(None, levels), None) != "trusted":
            yield "it ignores .codex/, since you have not trusted this project. Start Codex here, and trust it."
        skipped = [hook.event for hook in hooks if not _is_trusted(hook, main / self.hooks_file, config, setting)]
        if skipped:
            yield f"it skips hooks that are new, changed or off: {', '.join(skipped)}. Trust them with /hooks in Codex."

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


def _main_checkout(root: Path) -> Path:
    """A linked worktree has the trust and the hooks of the main one."""
    link = root / ".git"
    found = link.is_file() and re.match(r"gitdir: (.+)/\.git/worktrees/", link.read_text(errors="replace"))
    return (root / found[1]).resolve() if found else root


def _is_trusted(hook: InstalledHook, file: Path, config: Path, setting: Setting) -> bool:
    """Codex keeps a hash of each hook as it was when the user trusted it."""
    from hashlib import sha256

    event = re.sub(r"\B(?=[A-Z])", "_", hook.event).lower()
    identity = {"event_name": event, "hooks": [{"async": False, "timeout": _DEFAULT_HOOK_SECONDS} | hook.handler]}
    if hook.matcher:
        identity["matcher"] = hook.matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    state = ("hooks", "state", ":".join(map(str, [file, event, *hook.place])))
    is_unchanged = setting(config, *state, "trusted_hash") == f"sha256:{sha256(text.encode()).hexdigest()}"
    return bool(is_unchanged) and setting(config, *state, "enabled") is not False
