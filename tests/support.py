"""Running the command, and writing small plans."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from decisionpack import cli
from tests.preloaded import dpack_program

ROOT = Path(__file__).resolve().parents[1]
OUT = Path("agent_output/reconciliation")
# For a test of how Python starts and what it loads. `dpack_program()` is quicker.
DPACK = [sys.executable, "-m", "decisionpack"]


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def dpack(*arguments, stdin=None, code=0):
    """Run a command in this process. It must exit with `code`, or one of a tuple of them, and without a traceback."""
    folder = Path.cwd()
    try:
        result = CliRunner().invoke(cli.dpack, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    finally:
        os.chdir(folder)
    assert result.exit_code in (code if isinstance(code, tuple) else (code,)), result.output
    return Done(result.exit_code, result.stdout, result.stderr)


def start(*arguments, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    # What `preexec_fn` does would reach only the launcher.
    program = DPACK if "preexec_fn" in options else [dpack_program(options.get("env"))]
    return subprocess.Popen([*program, *map(str, arguments)], **(pipes | options))


def finish(process):
    try:
        out, err = process.communicate(timeout=180)
    except subprocess.TimeoutExpired:
        # Pipes left open would fail whichever test is running when they are collected.
        process.kill()
        process.communicate()
        raise
    assert "Traceback" not in err, err
    return Done(process.returncode, out, err)


def git(*arguments, cwd=None):
    return subprocess.run(["git", *map(str, arguments)], cwd=cwd, check=True, capture_output=True, text=True).stdout


def commit_all(cwd=None):
    if not Path(cwd or ".", ".git").exists():
        git("init", "-q", cwd=cwd)
    git("add", "-A", cwd=cwd)
    git("commit", "-qm", "Work", "--allow-empty", cwd=cwd)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2, ensure_ascii=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def gap(description, module="shop", severity="warning", gap_type="missing_endpoint", story="US-1"):
    listed = [{"gap_type": gap_type, "description": description, "severity": severity}]
    return {"story_id": story, "module_id": module, "chain_status": "partial", "gaps": listed}


def finding(description, modules=("shop",), category="conflict", finding_id="F-1", **more):
    fields = {"finding_id": finding_id, "category": category, "description": description, "severity": "warning"}
    return {**fields, "affected_modules": list(modules), **more}


def write_plan(chains=(), findings=(), modules=None, folder="."):
    listed = [{"module_id": name, "cross_module_deps": needs} for name, needs in (modules or {"shop": []}).items()]
    write(folder / OUT / "global_flow.json", {"modules": listed})
    write(folder / OUT / "traceability.json", {"chains": list(chains)})
    write(Path(folder, "agent_output/reviews/prd_review/findings.json"), {"findings": list(findings)})


def output(node, folder="."):
    return json.loads((folder / OUT / f"{node}.json").read_bytes())


def questions(*options):
    return {
        question["id"]: question for question in dpack("list", "--all", "--json", *options, code=0).json["questions"]
    }


def statuses(*options):
    return {name: question["status"] for name, question in questions(*options).items()}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def tracker():
    """The pack's tracker, rebuilt from the history."""
    state = {}
    for event in dpack("log", "--json", code=0).json["events"]:
        state |= event["data"].get("changes", {})
    return state


def prompt(topic="search", **more):
    """A strict SDP."""
    return {
        "id": "D-design-001",
        "phase": "design",
        "agent": "architect",
        "context": f"I am designing {topic}.",
        "options": [
            {"label": "Use SQLite", "description": "Nothing to run."},
            {"label": "Use PostgreSQL", "description": "Scales further."},
        ],
        "recommendation": {"option_index": 0, "rationale": "It is small."},
        **more,
    }


def ask(document, *options, code=3):
    return dpack("ask", "-", "--json", *options, stdin=json.dumps(document), code=code)


def needs(present, what):
    """Skip for want of a program, except in CI, which installs them all."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed; .ci/run shows how")
    return present


def scan(*arguments, kind=None, code=0):
    items = dpack("scan", *arguments, "--json", code=code).json["items"]
    return [item for item in items if kind in (None, item["kind"])]


def token(name, role, *options):
    return dpack("token", "create", name, "--role", role, *options, code=0).out.strip()


def decide(text, *rules, options=()):
    """Record a decision that nobody asked about, and return its id."""
    written = (word for rule in rules for word in ("--rule", json.dumps(rule)))
    return dpack("decide", text, *written, *options, "--json").json["id"]


def flagged(*options):
    """What `check` finds, as kinds and places."""
    report = dpack("check", "--json", *options, code=(0, 1))
    assert report.code == bool(report.json["violations"])
    return [f"{one['kind']} {one['path']}:{one['line']}" for one in report.json["violations"]]


def hook(event, host="claude", **more):
    out = dpack("hook", host, stdin=json.dumps({"hook_event_name": event, "cwd": str(Path.cwd()), **more})).out
    return json.loads(out) if out else None
