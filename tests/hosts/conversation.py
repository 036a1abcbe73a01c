"""An agent's steps, with the hook events that Claude Code sends around them."""

import json
import subprocess
from pathlib import Path
from secrets import token_hex

from tests.support import dpack, write


class Conversation:
    """Each step returns what the model is told. `said` is what it was told at its start."""

    def __init__(self, event="SessionStart", **names):
        self._names = {"session_id": token_hex(4), "cwd": str(Path.cwd())} | names
        self.said = self.send(event, source="startup")

    def payload(self, event, **more):
        return self._names | {"hook_event_name": event} | more

    def send(self, event, **more):
        done = dpack("hook", "claude", stdin=json.dumps(self.payload(event, **more)))
        assert done.err == ""
        self.reply = json.loads(done.out or "{}")
        inner = self.reply.get("hookSpecificOutput", {})
        return self.reply.get("reason") or inner.get("additionalContext") or inner.get("permissionDecisionReason", "")

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def read(self, path):
        return self.send("PostToolUse", tool_name="Read", tool_input={"file_path": str(Path(path).resolve())})

    def write(self, path, text):
        given = {"file_path": str(write(path, text).resolve()), "content": text}
        return self.send("PostToolUse", tool_name="Write", tool_input=given)

    def append(self, path, text):
        given = {"file_path": str(write(path, Path(path).read_text() + text).resolve()), "new_string": text}
        return self.send("PostToolUse", tool_name="Edit", tool_input=given)

    def shell(self, command):
        subprocess.run(["bash", "-c", command], cwd=self._names["cwd"], capture_output=True)
        return self.send("PostToolUse", tool_name="Bash", tool_input={"command": command})

    def go_to(self, folder):
        self._names["cwd"] = str(Path(folder).resolve())

    def subagent(self, task):
        self.send("PreToolUse", tool_name="Agent", tool_input={"prompt": task})
        return Conversation("SubagentStart", **self._names, agent_id=token_hex(4))

    def stop(self, **more):
        return self.send("SubagentStop" if "agent_id" in self._names else "Stop", **more)
