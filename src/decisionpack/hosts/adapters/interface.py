"""What an adapter tells us about its host. The defaults are what most hosts do."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Moment = Literal[
    "start", "prompt", "before tool", "after tool", "failed tool", "stop", "compaction",
    "subagent start", "subagent stop", "subagent end", "plan", "plan approved", "dialog",
]  # fmt: skip
# "ours" is a tool of our own server with which an agent asks or waits.
ToolKind = Literal["read", "edit", "shell", "delegate", "ours", ""]
# By its path of keys: rules that go into a list, or a value that is set unless the user has set one.
Permissions = dict[tuple[str, ...], Any]
# Takes a file of settings and a path of keys. None if either is missing.
Setting = Callable[..., Any]
TOKEN = "DECISIONPACK_TOKEN"
# Without these, our server would use a local ledger.
VARIABLES = ("DECISIONPACK_DB", "DECISIONPACK_URL", TOKEN)
HOOK_SECONDS = 60
SIGNATURE = "Written by `dpack setup`"
# After a host's name, in the commands of its plugin's hooks.
PLUGIN = "-plugin"
# No flag makes one of these decide anything.
ASKING_COMMANDS = ("ask", "wait", "respond", "propose", "withdraw")
AGENTS_COMMANDS = (*ASKING_COMMANDS, "brief", "check", "review", "scan", "search", "list", "show")
_OUR_TOOLS = r".*decisionpack.*[-_](ask|wait|respond|propose.*)"
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
_ONLY_FOR_A_COMMAND = ("command", "args", "env", "environment", "env_vars", "cwd")


class Note(NamedTuple):
    """What a person said in the host's own dialog. An option is a label and its impact."""

    question: str
    options: list[tuple[str, str]]
    answer: str
    remark: str = ""


class Tool(NamedTuple):
    """A tool call. `given` are its arguments as the host sent them, and `folder` is where its command runs."""

    kind: ToolKind = ""
    given: Json = {}
    paths: Sequence[str] = ()
    command: str = ""
    folder: str = ""
    reply: str = ""


class InstalledHook(NamedTuple):
    """One of ours in a project's settings. `place` is the index of its group, and its own in that."""

    event: str
    command: str
    matcher: str = ""
    place: Sequence[int] = ()
    handler: Json = {}


class Event(NamedTuple):
    """A payload in our own terms. `home` is where the host was started, and `folder` where its agent is now."""

    host: "Host"
    moment: Moment
    home: str
    # Whether the hook stands in another host's settings.
    is_borrowed: bool
    is_from_a_plugin: bool = False
    conversation: str | None = None
    subagent: str | None = None
    folder: str = ""
    # All the folders that the host has open, if it has several.
    workspace: Sequence[str] = ()
    source: Literal["new", "resume", "compact"] = "new"
    # The user's words, or a subagent's task.
    prompt: str = ""
    tool: Tool = Tool()
    # At a stop: whether the agent must not be held.
    lets_go: bool = False
    plan: str = ""
    notes: Sequence[Note] = ()


class Host:
    title: str
    # Paths that show that a project uses it.
    signs: tuple[str, ...]
    skills_folder = ".agents/skills"

    # JSON with comments, or TOML.
    mcp_file: str
    mcp_key = "mcpServers"
    new_server: Json = {"type": "stdio"}
    # What lets our tools run without asking the user.
    server_approval: Json = {}
    # What goes before `mcp` on the server's command line.
    server_options: tuple[str, ...] = ()
    url_key = "url"
    token_reference = "${" + TOKEN + "}"

    hooks_file: str
    hooks_version: int | None = None
    # Its name for the event of each moment, and the tool that this is about, if any.
    events: dict[Moment, str] = {
        "start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "before tool": "PreToolUse",
        "after tool": "PostToolUse",
        "stop": "Stop",
        "subagent start": "SubagentStart",
        "subagent stop": "SubagentStop",
    }
    tools: dict[Moment, str] = {}
    # Its tools that we care about.
    tool_kinds: dict[str, ToolKind] = {}
    # For each file of its settings.
    permissions: dict[str, Permissions] = {}
    # Where a failing hook stops the work. There a teammate who lacks dpack must get an exit code of 0.
    blocks_on_failure: tuple[Moment, ...] = ()
    # Whether its payloads don't name their event, so that our commands must.
    needs_event_names = False
    # Whether it finds the project's hooks when it is started in a subfolder.
    finds_hooks_above = True
    # The files of other hosts whose hooks it runs too.
    borrowed_files: tuple[str, ...] = ()
    # What an earlier release wrote, and `setup` replaces.
    outdated: tuple[str, ...] = ()
    # Whether other hosts may use its events' names and its variables.
    is_imitated = False
    # Whether text that is added at a prompt surely reaches the model. If not, it is given again at the stop.
    hears_at_a_prompt = True
    hears_before_a_tool = True
    # For a host whose start is not always heard.
    briefs_at_a_prompt = False
    # Whether a payload says which subagent it comes from.
    names_its_subagents = True
    # A variable that is set in its agent's shell. It only ever labels a decision: people type into that shell too.
    shell_variable = ""
    # The variable in which it tells a hook where it was started.
    home_variable = ""
    # Its name in the ledger, if that is not the name of its file.
    agent = ""

    def __init__(self, name: str) -> None:
        self.name = name

    def guidance_file(self, setting: Callable[[list[str]], Any]) -> str | None:
        """The instructions that it always reads. `setting` looks a path of keys up in its `mcp_file`."""
        return "AGENTS.md"

    def own_files(self) -> dict[str, str]:
        """Those that are wholly ours, by path. Each holds the `SIGNATURE`."""
        return {}

    def obstacles(self, root: Path, hooks: Sequence[InstalledHook], setting: Setting) -> Iterator[str]:
        """What keeps it from using this set-up on this machine, each with its cure."""
        return iter(())

    def server(self, before: Json, url: str) -> Json:
        """Our entry in its `mcp_file`. What the user has put into it stays."""
        if url:
            kept = {name: value for name, value in before.items() if name not in _ONLY_FOR_A_COMMAND}
            entry = self.remote_server(kept, url.rstrip("/").removesuffix("/mcp") + "/mcp")
        elif before.keys() & {"url", "httpUrl", self.url_key}:
            entry = before
        else:
            entry = self.local_server(before or self.new_server)
        if is_a_wrapper(entry):
            return entry
        return entry | {name: entry.get(name, value) for name, value in self.server_approval.items()}

    def local_server(self, entry: Json) -> Json:
        arguments = entry.get("args", self.server_options)
        if arguments == [*self.server_options, "mcp"]:  # As earlier releases wrote it.
            arguments = self.server_options
        if is_a_wrapper(entry) or "mcp" in arguments:
            return entry
        return entry | {"command": "dpack", "args": [*arguments, "mcp", "--core"]}

    def plugin_server(self) -> Json:
        return self.server({}, "")

    def remote_server(self, entry: Json, url: str) -> Json:
        transport = {"type": "http"} if "type" in self.new_server else {}
        headers = {"Authorization": f"Bearer {self.token_reference}"} | entry.get("headers", {})
        return entry | transport | {self.url_key: url, "headers": headers}

    def hooks(self, launcher: str = "", suffix: str = "") -> Iterator[tuple[str, Json]]:
        """Each event with our entry for it in `hooks_file`. A command must be valid in sh and in PowerShell 5.1."""
        for moment, event in self.events.items():
            command = f"{launcher}dpack hook {self.name}{suffix}"
            if self.needs_event_names:
                command += f" {event}"
            if suffix == PLUGIN or moment in self.blocks_on_failure:
                command += "; exit 0"
            yield event, self.hook(moment, command)

    def hook(self, moment: Moment, command: str) -> Json:
        return self.matcher(moment) | {"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]}

    def matcher(self, moment: Moment) -> Json:
        """Before an edit, a hook's words would arrive no sooner than after it, so one run is saved."""
        if moment == "before tool":
            names = [name for name, kind in self.tool_kinds.items() if kind in ("shell", "delegate")]
        elif moment == "failed tool":
            names = [name for name, kind in self.tool_kinds.items() if kind == "shell"]
        elif moment == "after tool":
            names = [*(name for name, kind in self.tool_kinds.items() if kind != "delegate"), _OUR_TOOLS]
        else:
            return {"matcher": self.tools[moment]} if moment in self.tools else {}
        return {"matcher": f"^({'|'.join(names)})$"}

    def kind_of(self, tool: str) -> ToolKind:
        return "ours" if "decisionpack" in tool and re.fullmatch(_OUR_TOOLS, tool) else self.tool_kinds.get(tool, "")

    def has_sent(self, payload: Json, configured: str) -> bool:
        """For a host that also runs the hooks in the settings of another, the `configured` one."""
        return False

    def moment_of(self, payload: Json, named: str) -> Moment | None:
        name, tool = event_name(payload) or named, _first(payload, "tool_name", "toolName")
        moments = [moment for moment, event in self.events.items() if event == name]
        for_this_tool = (moment for moment in moments if self.tools.get(moment) == tool)
        return next(for_this_tool, None) or next((moment for moment in moments if moment not in self.tools), None)

    def home(self, payload: Json) -> str | None:
        return os.environ.get(self.home_variable)

    def read(self, event: Event, payload: Json) -> Event | None:
        """Fill the event in from its payload. None if we should keep quiet."""
        tool = self.tool_in(payload)
        if event.moment in ("before tool", "after tool", "failed tool") and not tool.kind:
            return None
        source = payload.get("source")
        return event._replace(
            conversation=_first(payload, "session_id", "sessionId"),
            subagent=_first(payload, "agent_id", "agentId"),
            folder=payload.get("cwd", ""),
            source=source if source in ("resume", "compact") else "new",
            prompt=_first(payload, "prompt") or _first(tool.given, "prompt", "message"),
            tool=tool,
            lets_go=self.lets_it_stop(payload),
        )

    def tool_in(self, payload: Json) -> Tool:
        kind = self.kind_of(_first(payload, "tool_name", "toolName"))
        given = payload.get("tool_input") or payload.get("toolArgs") or {}
        if isinstance(given, str):
            given = json.loads(given) if given.startswith("{") else {"command": given}
        command = _first(given, "command", "cmd", "input", "patchText")
        edits = [given, *given.get("replacements", ())]
        paths = [edit[key] for edit in edits for key in _PATH_KEYS if isinstance(edit.get(key), str)]
        if kind == "edit" and not paths:
            from decisionpack.hosts.shell import patched_files

            paths = patched_files(command)
        reply = next(
            filter(None, map(payload.get, ("tool_response", "toolResult", "tool_result", "tool_output", "error"))), ""
        )
        return Tool(kind, given, paths, command, _first(given, "workdir", "dir_path", "working_directory"), str(reply))

    def lets_it_stop(self, payload: Json) -> bool:
        """After it was sent back once, or it would never get away. And in plan mode, which mends nothing."""
        is_a_second_stop = payload.get("stop_hook_active") or payload.get("stopHookActive")
        return bool(is_a_second_stop) or payload.get("permission_mode") == "plan"

    def inform(self, event: Event, text: str) -> Json:
        """The reply that adds text for the model."""
        return {"hookSpecificOutput": {"hookEventName": self.events[event.moment], "additionalContext": text}}

    def send_back(self, event: Event, text: str) -> Json:
        """The reply that keeps the agent from ending its turn."""
        return {"decision": "block", "reason": text}

    def deny(self, event: Event, text: str) -> Json:
        """The reply that keeps a tool from running."""
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": denial}

    def with_a_line(self, reply: Json, line: str) -> Json:
        """The reply with a line for the person, which the model never sees."""
        return reply | {"systemMessage": line}

    def printed(self, reply: Json) -> str:
        return json.dumps(reply)

    def remind(self, event: Event, text: str) -> Json:
        """The reply that makes the agent go on at the end of its turn, though nothing is broken."""
        return self.send_back(event, text)


def _first(payload: Json, *keys: str) -> str:
    """Hosts have their own spellings."""
    return next((payload[key] for key in keys if isinstance(payload.get(key), str)), "")


def event_name(payload: Json) -> str | None:
    return payload.get("hook_event_name") or payload.get("hookEventName")


def is_a_wrapper(server: Json) -> bool:
    """Whether it is started with a command of the user's own, such as `uv run dpack mcp`."""
    command = server.get("command", "dpack")
    return command != "dpack" and not (isinstance(command, list) and command[:1] == ["dpack"])


def user_folder(variable: str, default: str) -> Path:
    """Where a host keeps one user's settings."""
    return Path(os.environ.get(variable) or Path.home() / default)


def set_to(value: object, setting: Setting, files: Sequence[Path | str], *path: str) -> Path | str | None:
    """The file that gives a setting this value, unless one before it gives another."""
    file = next((file for file in files if setting(file, *path) is not None), None)
    return file if file and setting(file, *path) == value else None
