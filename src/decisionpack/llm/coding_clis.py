"""The coding CLI that the user already has, run in an empty folder with no tools and no hooks."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from decisionpack.errors import InputError, ReaderError
from decisionpack.formats.json_text import dump_json, parse_json
from decisionpack.formats.text import Text, decode, read_text
from decisionpack.llm.interface import Task

_GEMINI_NOT_SIGNED_IN = 41
_NOT_SIGNED_IN = re.compile(r"log ?in|sign ?in|logged|authenticat|unauthori[sz]ed|api key|\b401\b", re.IGNORECASE)
# These CLIs read "@path" in a prompt as "attach that file", which a plan's text must not be able to do.
_HARMLESS_AT = "＠"
_CLAUDE_ISOLATION = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")
_CLAUDE_ARGUMENTS = ("-p", *_CLAUDE_ISOLATION, "--output-format", "json")
_CODEX_FEATURES_OFF = ("hooks", "shell_tool", "plugins", "apps", "view_image")
# Gemini leaves out a tool that is denied outright, and with none left it sends an empty list of them. So the second
# rule keeps one listed, and the first denies every call of it.
_GEMINI_POLICY = """\
rule = [
    { priority = 999, toolName = "list_directory", argsPattern = ".*", decision = "deny" },
    { priority = 998, toolName = "list_directory", decision = "allow" },
    { priority = 997, toolName = "*", decision = "deny" },
]
"""


@dataclass(frozen=True)
class _Finished:
    code: int
    out: str
    err: str
    folder: Path

    def envelope(self) -> dict[str, Any]:
        """The JSON object on stdout. Empty if there is none."""
        with suppress(InputError):
            found = parse_json(Text("the output", self.out[max(self.out.find("{"), 0) :]))
            return found if isinstance(found, dict) else {}
        return {}

    def failure(self, said: object = "") -> ReaderError:
        return ReaderError(" ".join(str(said or self.err or self.out).split())[-300:] or f"it exited with {self.code}")


def _claude_arguments(schema: dict[str, Any], _folder: Path) -> list[str]:
    return [*_CLAUDE_ARGUMENTS, "--json-schema", json.dumps(schema)]


def _claude_reply(finished: _Finished, key: str = "structured_output") -> Any:
    envelope = finished.envelope()
    if finished.code or envelope.get("is_error") or envelope.get(key) is None:
        raise finished.failure(envelope.get("result") or envelope.get("subtype"))
    return envelope[key]


def _claude_reply_in_words(finished: _Finished) -> Any:
    return parse_json(Text("its reply", str(_claude_reply(finished, "result"))))


def _codex_arguments(schema: dict[str, Any], folder: Path) -> list[str]:
    (folder / "schema.json").write_text(json.dumps(_with_every_key_required(schema)))
    settings = [f"features.{name}=false" for name in _CODEX_FEATURES_OFF]
    servers = ",".join(f"{dump_json(name, indent=None)}={{enabled=false}}" for name in _codex_servers())
    settings += ['web_search="disabled"', "notify=[]", f"mcp_servers={{{servers}}}"]
    return [
        *("exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"),
        *(word for setting in settings for word in ("-c", setting)),
        *("--output-schema", str(folder / "schema.json"), "--output-last-message", str(folder / "reply.json"), "-"),
    ]


def _codex_servers() -> list[str]:
    """Each is switched off by name, since --ignore-user-config would drop the user's model provider too."""
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    if not file.exists():
        return []
    try:
        servers = tomllib.loads(read_text(file, str(file)).text).get("mcp_servers")
    except tomllib.TOMLDecodeError as error:
        raise ReaderError(f"{file} is not valid TOML: {error}. Correct it, then try again.") from None
    return list(servers) if isinstance(servers, dict) else []


def _codex_reply(finished: _Finished) -> Any:
    if finished.code or not (finished.folder / "reply.json").exists():
        raise finished.failure()
    return parse_json(read_text(finished.folder / "reply.json", "its reply"))


def _gemini_arguments(_schema: dict[str, Any], folder: Path) -> list[str]:
    (folder / "deny.toml").write_text(_GEMINI_POLICY)
    # No flag switches the user's hooks off, but the settings of a trusted folder do.
    (folder / "empty/.gemini").mkdir()
    (folder / "empty/.gemini/settings.json").write_text('{"hooksConfig": {"enabled": false}}')
    isolation = ["-e", "none", "--allowed-mcp-server-names", "none", "--policy", str(folder / "deny.toml")]
    order = "Carry out the assignment above. Use no tool. Reply with its JSON object alone."
    return ["-p", order, "-o", "json", *isolation, "--skip-trust"]


def _gemini_reply(finished: _Finished) -> Any:
    envelope = finished.envelope()
    if finished.code == _GEMINI_NOT_SIGNED_IN:
        raise ReaderError("it is not logged in")
    if finished.code or envelope.get("error") or not isinstance(envelope.get("response"), str):
        error = envelope.get("error")
        raise finished.failure(error.get("message") if isinstance(error, dict) else error)
    return parse_json(Text("its reply", envelope["response"]))


@dataclass(frozen=True)
class _Program:
    arguments: Callable[[dict[str, Any], Path], list[str]]
    reply: Callable[[_Finished], Any]
    signing_in: str
    variables: dict[str, str] = field(default_factory=dict)


PROGRAMS = {
    "claude": _Program(_claude_arguments, _claude_reply, "Start `claude` and use /login"),
    "codex": _Program(_codex_arguments, _codex_reply, "Run `codex login`"),
    "gemini": _Program(
        _gemini_arguments, _gemini_reply, "Start `gemini` and sign in", {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    ),
}
# npm installs claude.cmd on Windows, and cmd.exe mangles JSON in an argument. The prompt has the schema too.
_CLAUDE_AS_A_BATCH_FILE = replace(
    PROGRAMS["claude"],
    arguments=lambda _schema, _folder: [
        *_CLAUDE_ARGUMENTS,
        "--append-system-prompt",
        "Reply with the JSON object alone.",
    ],
    reply=_claude_reply_in_words,
)


def installed(name: str) -> str | None:
    """A relative entry of PATH would let a repository supply the program."""
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found if found and Path(found).is_absolute() else None


class CodingCli:
    def __init__(self, name: str) -> None:
        path = installed(name)
        if not path:
            cure = "Install it, or leave --with out and have your coding agent do the reading."
            raise ReaderError(f"{name} is not on PATH. {cure}")
        self.name, self.description = name, f"{name} ({path})"
        self._path, self._program = path, PROGRAMS[name]
        if name == "claude" and path.casefold().endswith((".cmd", ".bat")):
            self._program = _CLAUDE_AS_A_BATCH_FILE

    async def read(self, task: Task) -> None:
        """It remembers nothing, so its one further try gets all of the material again."""
        reply = await self._reply_to(task, "")
        if objections := task.take(reply):
            again = f"\n\nYou have replied once:\n{dump_json(reply, indent=None)}\n\nThis was rejected:\n{objections}"
            # What was good in the first reply is saved, and the rejections stand.
            with suppress(ReaderError):
                task.take(await self._reply_to(task, again))

    async def _reply_to(self, task: Task, more: str) -> Any:
        with tempfile.TemporaryDirectory(prefix="dpack-", ignore_cleanup_errors=True) as scratch:
            finished = await self._run(replace(task, material=task.material + more), Path(scratch))
            try:
                reply = self._program.reply(finished)
            except ReaderError as error:
                cure = f" {self._program.signing_in}, then try again." if _NOT_SIGNED_IN.search(str(error)) else ""
                raise ReaderError(f"{self.name} failed: {str(error).rstrip('.')}.{cure}") from None
            except InputError as error:
                raise ReaderError(f"{self.name} gave no usable reply: {error}") from None
        return json.loads(dump_json(reply).replace(_HARMLESS_AT, "@"))

    async def _run(self, task: Task, folder: Path) -> _Finished:
        prompt = f"{task.instructions}\n\nThe reply's JSON Schema: {json.dumps(task.schema)}\n\n{task.material}"
        (folder / "empty").mkdir()
        try:
            process = await asyncio.create_subprocess_exec(
                self._path,
                *self._program.arguments(task.schema, folder),
                cwd=folder / "empty",
                env={name: value for name, value in os.environ.items() if not name.startswith("DECISIONPACK_")}
                | self._program.variables,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise ReaderError(f"{self.description} can't be started: {error.strerror}. Install it again.") from None
        try:
            out, err = await process.communicate(prompt.replace("@", _HARMLESS_AT).encode())
        except asyncio.CancelledError:
            _end_with_its_children(process.pid)
            await process.communicate()
            raise
        return _Finished(process.returncode or 0, decode(out, "").text, decode(err, "").text, folder)


def _end_with_its_children(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32/taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def _with_every_key_required(schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's structured output has no optional keys, only nullable ones."""
    if "items" in schema:
        return schema | {"items": _with_every_key_required(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {
        name: _with_every_key_required(shape)
        | ({} if name in schema.get("required", ()) else {"type": [shape["type"], "null"]})
        for name, shape in schema["properties"].items()
    }
    return schema | {"properties": properties, "required": list(properties), "additionalProperties": False}
