"""Hooks, `brief` and `scan` on a large plan. Usage: speed_plan.py [PROJECT PLAN-FOLDER]; without them, it makes one.

The first scan is held against release 0.1.0, which is taken from git.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from filling import fill, prompt
from large_plan import write_large_plan
from measure import DPACK, finish, medians, release, report, timed

ROUNDS = 7
edits = count()


def prepare(root, plan):
    """A committed project in which the plan was run, and 40 decisions stand."""
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    timed([DPACK, "run", *plan], root)
    listed = json.loads(subprocess.check_output([DPACK, "list", "--json"], cwd=root, stderr=subprocess.DEVNULL))
    chosen = [one["id"] for one in listed["questions"] if "asks_for" not in one["options"][0]][::2][:30]
    (root / "answers.json").write_text(json.dumps(dict.fromkeys(chosen, "A")))
    timed([DPACK, "run", *plan, "--answers", "answers.json"], root)
    fill(root, [prompt(n, [{"forbid": f"import banned{n}", "in": ["*.py"]}]) for n in range(10)])
    timed([DPACK, "export"], root)
    for command in (["add", "-A"], ["-c", "user.name=x", "-c", "user.email=x@example.com", "commit", "-qm", "Plan"]):
        subprocess.run(["git", *command], cwd=root, check=True)


def hook(root, event, edit=None):
    if edit:
        with edit.open("a") as file:
            file.write(f"\n- The system MUST keep draft {next(edits)} for 9 days in MySQL\n")
    payload = json.dumps({"hook_event_name": event, "cwd": str(root)})
    return timed([DPACK, "hook", "claude"], root, stdin=payload)[0]


def cold(command, root):
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
    return timed(command, root)


with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
    root, plan = Path(scratch, "project"), sys.argv[2:]
    shutil.copytree(sys.argv[1], root, copy_function=shutil.copyfile) if plan else write_large_plan(root)
    documents = sorted(root.rglob("*.md"), key=lambda file: file.stat().st_size)
    print(f"{len(documents)} documents, {sum(file.stat().st_size for file in documents) / 1e6:.1f} MB")
    scan, released = [DPACK, "scan", *plan], [*release(scratch), "scan", *plan]
    first, before = medians([lambda: cold(scan, root)[0], lambda: timed(released, root)[0]], 3)
    report("a first scan / release 0.1.0", first / before, most=0.5, detail=f"{first:.2f} s, {before:.2f} s")
    report("memory of a first scan, MB", cold(scan, root)[1], most=300)

    prepare(root, plan)
    jobs = {
        "brief": (1.5, lambda: timed([DPACK, "brief"], root)[0]),
        "a second scan": (2.5, lambda: timed(scan, root)[0]),
    }
    jobs["a start"] = (1.5, lambda: hook(root, "SessionStart"))
    long_one = documents[len(documents) * 3 // 4]
    for group in (jobs, {"Stop after a plan edit": (2.5, lambda: hook(root, "Stop", long_one))}):
        listing, *times = medians(
            [lambda: timed([DPACK, "list"], root)[0], *(job for _, job in group.values())], ROUNDS
        )
        for (name, (most, _)), time in zip(group.items(), times, strict=True):
            report(f"{name} / list", time / listing, most=most, detail=f"{time:.2f} s, {listing:.2f} s")
finish()
