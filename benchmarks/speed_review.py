"""Taking a reply of 50 points on a large plan, and the size of its assignment."""

import json
import os
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

from large_plan import write_large_plan
from measure import DPACK, finish, medians, report, timed


def points(root):
    """Each on its own requirement, spread over all documents."""
    files = sorted(root.glob("specs/*/*.md"))
    for nth in range(10):
        for file in files:
            lines = [(at, line) for at, line in enumerate(file.read_text().split("\n"), 1) if "MUST" in line]
            evidence = [
                {"path": str(file.relative_to(root)), "line": at, "quote": line[:80]}
                for at, line in lines[2 * nth :][:2]
            ]
            options = [{"label": f"Keep side {side}", "impact": "The other changes."} for side in (1, 2)]
            yield {
                "kind": "conflict",
                "severity": "warning",
                "question": "Which?",
                "context": "They differ.",
                "options": options,
                "evidence": evidence,
            }


with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
    root = Path(scratch, "project")
    write_large_plan(root)
    size = sum(file.stat().st_size for file in root.rglob("*.md"))
    sent = subprocess.check_output([DPACK, "review", "--json"], cwd=root)
    report("the assignment, KB", len(sent) / 1000, most=12 + size // 10_000)
    read, supply = [document["path"] for document in json.loads(sent)["documents"]], points(root)

    def take():
        reply = json.dumps({"read": read, "points": list(islice(supply, 50))})
        return timed([DPACK, "review", "--reply", "-"], root, codes=(0,), stdin=reply)[0]

    taking, listing = medians([take, lambda: timed([DPACK, "list"], root)[0]], 5)
    report("a reply of 50 points / list", taking / listing, most=3, detail=f"{taking:.2f} s, {listing:.2f} s")
finish()
