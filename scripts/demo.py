"""Play both ways in on copies of the examples: a codebase, and then a plan. Stored replies stand in for a model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
CHECK_FAILED, WAITING = 1, 3
ROUTE = "src/routes/renew.js"
BREAKING = "import { db } from '../db.js';\n\nexport const renew = (loan) => db.query('update loans …', [loan]);\n"
MENDED = """\
import { extend } from '../stores/loans.js';

export function renew(loan) {
  if (loan.isOverdue) throw new Error('Return it first');
  return extend(loan);
}
"""
CHOICE = {
    "question": "May an overdue loan be renewed?",
    "chosen": "Refuse to renew an overdue loan",
    "alternatives": ["Renew it, and keep the fine"],
    "evidence": [{"path": ROUTE, "quote": "loan.isOverdue"}],
}


class Copy:
    def __init__(self, name, scratch):
        self.folder = Path(shutil.copytree(EXAMPLES / name, scratch / name))
        # The demo must never write to a ledger that the user has configured.
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("DECISIONPACK_")}
        self._environment["XDG_CACHE_HOME"] = str(scratch / "cache")

    def run(self, *arguments, codes=(0,), **options):
        command = [sys.executable, "-m", "decisionpack", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self._environment, encoding="utf-8", check=False, **options)
        if done.returncode not in codes:
            sys.exit(f"dpack {arguments[0]} exited {done.returncode}. {done.stderr or ''}")
        return done.stdout

    def show(self, said, *arguments, **options):
        print(f"\n{said}\n$ dpack {' '.join(arguments)}", flush=True)
        self.run(*arguments, **options)

    def hook(self, said, event, **payload):
        sent = json.dumps({"hook_event_name": event, "session_id": "demo", **payload})
        told = json.loads(self.run("hook", "claude", input=sent, capture_output=True))["hookSpecificOutput"]
        print(f"\n{said}", *told["additionalContext"].split("\n"), sep="\n  | ", flush=True)

    def commit(self):
        who = ["-c", "user.name=demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"]
        for command in (["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "Start", "--no-verify"]):
            subprocess.run(["git", *command], cwd=self.folder, check=True)


def in_a_codebase(copy):
    copy.commit()
    copy.show("1. A model distils AGENTS.md, and proves a check.", "adopt", "--reply", "stored-adoption.json")
    copy.show("2. You confirm.", "adopt", "--yes")
    copy.hook("3. An agent starts, and is told:", "SessionStart")
    (copy.folder / ROUTE).write_text(BREAKING, encoding="utf-8")
    edit = {"tool_name": "Write", "tool_input": {"file_path": ROUTE}}
    copy.hook("4. It writes a route that queries the database. At once it hears:", "PostToolUse", **edit)
    (copy.folder / ROUTE).write_text(MENDED, encoding="utf-8")
    copy.hook("5. It mends that, and ends its turn:", "Stop")
    assigned = json.loads(copy.run("check", "--judge", "--json", capture_output=True))["decisions"]
    reply = {"verdicts": [{"id": one["id"], "verdict": "kept"} for one in assigned], "choices": [CHOICE]}
    copy.run("check", "--reply", "-", input=json.dumps(reply), capture_output=True)
    copy.show("6. It reports one choice, for you to keep, change or let go.", "inbox")


def with_a_plan(copy):
    copy.show("7. A model reviews a plan, and its quotes are verified.", "review", "--reply", "stored-review.json")
    if sys.stdin.isatty() and sys.stderr.isatty():
        said = "8. You answer. Choose server-sent events when that comes up, and quit with q when you like."
        copy.show(said, "inbox", codes=(0, WAITING))
    waiting = json.loads(copy.run("list", "--json", capture_output=True))["questions"]
    if waiting:
        (copy.folder / "answers.json").write_text(json.dumps({question["id"]: "A" for question in waiting}))
        copy.show("8. The demo answers A to what is open.", "run", "--no-input", "--answers", "answers.json")
    copy.show("9. An agent has put socket.io into package.json.", "check", codes=(0, CHECK_FAILED))
    copy.show("10. The answers are in decisions.json, for other tools.", "validate")


def main():
    scratch = Path(tempfile.mkdtemp(prefix="dpack-demo-"))
    print(f"The demo works on copies of the examples, in {scratch}. Stored replies stand in for a model.")
    in_a_codebase(Copy("lending-desk", scratch))
    with_a_plan(Copy("recipe-box", scratch))


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
