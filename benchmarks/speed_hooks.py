"""Each hook on 2,000 files and 300 decisions, against starting Python and importing Click."""

import json
import os
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from filling import WORDS
from large_repository import code_file, git, write_repository
from measure import DPACK, finish, medians, report, seconds, timed

from decisionpack.hosts.adapters.interface import HOOK_SECONDS

ROUNDS = 15
conversations = count()


def hook(event, says="", **more):
    payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(root), **more})
    done = []
    taken = seconds(lambda: done.append(subprocess.run([DPACK, "hook", "claude"], input=payload, **CAPTURED)))
    if says not in done[0].stdout or done[0].stderr:
        sys.exit(f"{event} did not say {says!r}: {done[0]}")
    return taken


def start():
    global session
    git(root, "checkout", "--quiet", ".")
    session = f"conversation {next(conversations)}"
    return hook("SessionStart", "Standing decisions", source="startup")


def tool(name, says, file, added=""):
    with (root / file).open("a") as edited:
        edited.write(added)
    return hook("PostToolUse", says, tool_name=name, tool_input={"file_path": str(root / file)})


CAPTURED = {"capture_output": True, "text": True}
BREAK = f"import old{WORDS[2]}\n"
JOBS = {
    "a start": (5, start),
    "a prompt": (2, lambda: hook("UserPromptSubmit", "DEC-", prompt=f"Move the {WORDS[150]} into its own file")),
    "a read": (2, lambda: tool("Read", "DEC-", code_file(1, 0))),
    "a command": (2, lambda: hook("PreToolUse", tool_name="Bash", tool_input={"command": "dpack search token"})),
    "an edit": (3, lambda: tool("Edit", "DEC-", code_file(0, 0), "total = 1\n")),
    "a stop": (5, lambda: hook("Stop", "DEC-")),
    "a second stop": (5, lambda: hook("Stop", stop_hook_active=True)),
    "a later prompt": (2, lambda: hook("UserPromptSubmit", prompt="Go on")),
    "an edit that breaks a rule": (3, lambda: tool("Edit", "breaks a rule", code_file(2, 0), BREAK)),
    "a stop that sends it back": (5, lambda: hook("Stop", "breaks a rule")),
}

with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
    root = Path(scratch, "repository")
    write_repository(root, packages=4, decisions=300)
    timed([DPACK, "export"], root)
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=Start")
    print(f"Building the snapshot, with an empty cache: {start():.2f} s")

    click = [sys.executable, "-c", "import click"]
    bare, *times = medians(
        [lambda: seconds(lambda: subprocess.run(click, **CAPTURED)), *(job for _, job in JOBS.values())], ROUNDS
    )
    for (name, (most, _)), time in zip(JOBS.items(), times, strict=True):
        report(
            f"{name} / importing Click", time / bare, most=most, detail=f"{time * 1000:.0f} ms, {bare * 1000:.0f} ms"
        )

    start()
    for file in [*root.rglob("*.py"), *root.rglob("*.ts")]:
        file.write_text(file.read_text() + (BREAK if file.suffix == ".py" else "const total = 1\n"))
    report("a stop after all files changed / the timeout", hook("Stop", "breaks a rule") / HOOK_SECONDS, most=0.5)
finish()
