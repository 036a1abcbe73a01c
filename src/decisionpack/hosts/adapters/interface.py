"""What an adapter tells us about its host. The defaults are what most hosts do."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Moment = Literal["start", "prompt", "stop", "plan", "plan approved", "dialog"]
TOKEN = "DECISIONPACK_TOKEN"
# Without these, our server would use a local ledger.
VARIABLES = ("DECISIONPACK_DB", "DECISIONPACK_URL", TOKEN)
HOOK_SECONDS = 60
_ONLY_FOR_A_COMMAND = ("command", "args", "env", "env_vars", "cwd")


class Note(NamedTuple):
    """What a person said in the host's own dialog. An option is a label and its impact."""

    question: str
    options: list[tuple[str, str]]
    answer: str
    remark: str = ""


class Event(NamedTuple):
    """A payload in our own terms. `home` is where the host was started, and `folder` where its agent is now."""

    host: "Host"
    moment: Moment
    home: str
    # Whether the hook stands in another host's settings.
    is_borrowed: bool
    conversation: str | None = None
    folder: str = ""
    is_resumed: bool = False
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
    # What goes before `mcp` on the server's command line.
    server_options: tuple[str, ...] = ()
    url_key = "url"
    token_reference = "${" + TOKEN + "}"

    hooks_file: str
    hooks_version: int | None = None
    # Its name for the event of each moment, and the tool that this is about, if any.
    events: dict[Moment, str] = {"start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"}
    tools: dict[Moment, str] = {}
    deny_rules: tuple[str, ...] = ()
    # What an earlier release wrote, and `setup` replaces.
    outdated: tuple[str, ...] = ()
    # Whether other hosts may use its events' names and its variables.
    is_imitated = False
    # Whether text that is added at a prompt surely reaches the model. If not, it is given again at the stop.
    hears_at_a_prompt = True
    context_characters = 9000
    # Its name in the ledger, if that is not the name of its file.
    agent = ""

    def __init__(self, name: str) -> None:
        self.name = name

    def guidance_file(self, setting: Callable[[list[str]], Any]) -> str | None:
        """The instructions that it always reads. `setting` looks a path of keys up in its `mcp_file`."""
        return "AGENTS.md"

    def server(self, before: Json, url: str) -> Json:
        """Our entry in its `mcp_file`. What the user has put into it stays."""
        if url:
            kept = {name: value for name, value in before.items() if name not in _ONLY_FOR_A_COMMAND}
            return self.remote_server(kept, url.rstrip("/").removesuffix("/mcp") + "/mcp")
        if before.keys() & {"url", "httpUrl", self.url_key}:
            return before
        return self.local_server(before or self.new_server)

    def local_server(self, entry: Json) -> Json:
        if is_a_wrapper(entry) or "mcp" in entry.get("args", ()):
            return entry
        return entry | {"command": "dpack", "args": [*entry.get("args", self.server_options), "mcp"]}

    def remote_server(self, entry: Json, url: str) -> Json:
        transport = {"type": "http"} if "type" in self.new_server else {}
        headers = {"Authorization": f"Bearer {self.token_reference}"} | entry.get("headers", {})
        return entry | transport | {self.url_key: url, "headers": headers}

    def hooks(self, launcher: str) -> Iterator[tuple[str, Json]]:
        """Each event with our entry for it in `hooks_file`. A command must be valid in sh and in PowerShell 5.1."""
        for moment, event in self.events.items():
            yield event, self.hook(moment, f"{launcher}dpack hook {self.name}")

    def hook(self, moment: Moment, command: str) -> Json:
        matcher = {"matcher": self.tools[moment]} if moment in self.tools else {}
        return matcher | {"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]}

    def has_sent(self, payload: Json, configured: str) -> bool:
        """For a host that also runs the hooks in the settings of another, the `configured` one."""
        return False

    def moment_of(self, payload: Json, named: str) -> Moment | None:
        name, tool = event_name(payload) or named, payload.get("tool_name")
        for moment, event in self.events.items():
            if event == name and self.tools.get(moment, tool) == tool:
                return moment
        return None

    def home(self, payload: Json) -> str | None:
        return None

    def read(self, event: Event, payload: Json) -> Event | None:
        """Fill the event in from its payload. None if we should keep quiet."""
        return event._replace(
            conversation=payload.get("session_id") or payload.get("sessionId"),
            folder=payload.get("cwd", ""),
            is_resumed=payload.get("source") in ("resume", "compact"),
        )

    def lets_it_stop(self, payload: Json) -> bool:
        """After it was sent back once, or it would never get away. And in plan mode, which mends nothing."""
        is_a_second_stop = payload.get("stop_hook_active") or payload.get("stopHookActive")
        return bool(is_a_second_stop) or payload.get("permission_mode") == "plan"

    def inform(self, event: Event, text: str) -> Json:
        """The reply that adds text for the model."""
        return {"hookSpecificOutput": {"hookEventName": self.events[event.moment], "additionalContext": text}}

    def send_back(self, event: Event, text: str) -> Json:
        """The reply that stops what the agent is about to do, such as ending its turn."""
        return {"decision": "block", "reason": text}

    def remind(self, event: Event, text: str) -> Json:
        """The reply that makes the agent go on at the end of its turn, though nothing is broken."""
        return self.send_back(event, text)


def event_name(payload: Json) -> str | None:
    return payload.get("hook_event_name") or payload.get("hookEventName")


def is_a_wrapper(server: Json) -> bool:
    """Whether it is started with a command of the user's own, such as `uv run dpack mcp`."""
    return bool(server.get("command", "dpack") != "dpack")
