"""Claude Code, which also has a plan mode, a question dialog and permission rules."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from decisionpack.hosts.adapters.interface import (
    AGENTS_COMMANDS,
    Event,
    Host,
    InstalledHook,
    Json,
    Note,
    Setting,
    set_to,
    user_folder,
)

_FOR_PEOPLE = ("answer", "discuss", "defer", "decide", "supersede", "revoke", "rule", "accept", "overrule", "token")
# These are for people too, and act without an argument.
_ALSO_BARE = ("inbox", "import", "serve")
_SHELLS = ("Bash", "PowerShell")
_TOO_WIDE = (
    *(f"dpack -* {name} *" for name in _FOR_PEOPLE + _ALSO_BARE),
    *(f"dpack -* {name}" for name in _ALSO_BARE),
    "dpack *--answers*",
    *(f"dpack {start}adopt {flag}" for start in ("", "-* ") for flag in ("*--yes*", "-y*", "* -y*")),
)
_SERVERS = ("mcp__decisionpack", "mcp__plugin_decisionpack_decisionpack")
_ALLOWED = [*_SERVERS, *(f"{tool}(dpack {name}:*)" for tool in _SHELLS for name in AGENTS_COMMANDS)]
# The hook before a command does this job. These go on doing it where hooks are switched off.
_DENIED = [f"{tool}(dpack {name}:*)" for tool in _SHELLS for name in _FOR_PEOPLE + _ALSO_BARE]
# What the dialog writes where a person gave no answer.
_NO_ANSWER = ("[No preference]", "[User dismissed", "[User did not answer")


class Adapter(Host):
    title = "Claude Code"
    agent = "claude-code"
    signs = (".claude", "CLAUDE.md", ".mcp.json")
    skills_folder = ".claude/skills"
    mcp_file = ".mcp.json"
    hooks_file = ".claude/settings.json"
    events = Host.events | {
        "failed tool": "PostToolUseFailure",
        "plan": "PreToolUse",
        "plan approved": "PostToolUse",
        "dialog": "PostToolUse",
    }
    tools = {"plan": "ExitPlanMode", "plan approved": "ExitPlanMode", "dialog": "AskUserQuestion"}
    tool_kinds = {
        "Read": "read",
        **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
        **dict.fromkeys(("Bash", "PowerShell"), "shell"),
        **dict.fromkeys(("Agent", "Task"), "delegate"),
    }
    shell_variable = "CLAUDECODE"
    home_variable = "CLAUDE_PROJECT_DIR"
    permissions = {hooks_file: {("permissions", "allow"): _ALLOWED, ("permissions", "deny"): _DENIED}}
    # Copilot runs these hooks too.
    blocks_on_failure = ("before tool",)
    finds_hooks_above = False
    # PowerShell 5.1 has no ||, and these rules also matched `dpack -C . search token x`.
    outdated = (
        "dpack hook claude || true",
        *(f"{tool}({command})" for tool in _SHELLS for command in _TOO_WIDE),
        *(f"Bash(dpack -* {name}*)" for name in (*_FOR_PEOPLE, *_ALSO_BARE, "adopt")),
        *(f"{tool}(dpack {rule})" for tool in ("Bash", "PowerShell") for rule in ("adopt:*", "-* adopt *", "-* adopt")),
    )
    is_imitated = True

    def guidance_file(self, setting: object) -> None:
        """It needs none, since it shows the model our server's instructions."""

    def obstacles(self, root: Path, hooks: Sequence[InstalledHook], setting: Setting) -> Iterator[str]:
        files: list[Path | str] = [
            ".claude/settings.local.json",
            self.hooks_file,
            user_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
        ]
        if file := set_to(True, setting, files, "disableAllHooks"):
            yield f"no hook runs, since {file} sets disableAllHooks. Take that out."
        for file in files:
            if "decisionpack" in str(setting(file, "disabledMcpjsonServers")):
                yield f"our server never starts, since {file} lists it in disabledMcpjsonServers. Take it out."

    def read(self, event: Event, payload: Json) -> Event | None:
        # Its own helpers, such as the one that sums a conversation up, have no type and no work to mend.
        if event.moment == "subagent stop" and payload.get("agent_type") == "":
            return None
        given, response = payload.get("tool_input", {}), payload.get("tool_response")
        if not isinstance(response, dict):
            response = {}
        if response.get("awaitingLeaderApproval") or response.get("afkTimeoutMs") or response.get("unanswered"):
            return None
        if event.moment == "plan" and isinstance(given.get("plan"), str):
            event = event._replace(plan=given["plan"])
        if event.moment == "dialog":
            event = event._replace(notes=list(_notes(given, response)))
        return super().read(event, payload)

    def remind(self, event: Event, text: str) -> Json:
        """It shows a block as an error, and this is a calmer way to go on."""
        return self.inform(event, text) if event.moment == "stop" else self.send_back(event, text)


def _notes(given: Json, response: Json) -> Iterator[Note]:
    annotations = response.get("annotations") or given.get("annotations") or {}
    unanswered = []
    for asked in given.get("questions") or response.get("questions") or ():
        text, remarks = asked["question"], annotations.get(asked["question"], {})
        answer = (response.get("answers") or {}).get(text, "")
        if isinstance(answer, list):
            answer = ", ".join(answer)
        if _is_a_persons(answer) and not remarks.get("unanswered"):
            yield Note(text, _options(asked), answer, remarks.get("notes") or "")
        else:
            unanswered.append(asked)
    # Words that were typed in place of choosing belong to all that was left.
    if unanswered and _is_a_persons(response.get("response")):
        options = _options(unanswered[0]) if len(unanswered) == 1 else []
        yield Note(" ".join(asked["question"] for asked in unanswered), options, response["response"])


def _options(asked: Json) -> list[tuple[str, str]]:
    return [(option["label"], option.get("description") or "") for option in asked.get("options", ())]


def _is_a_persons(answer: object) -> bool:
    return isinstance(answer, str) and bool(answer.strip()) and not answer.strip().startswith(_NO_ANSWER)
