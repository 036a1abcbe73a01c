"""The web's pages with 5,000 decisions and with 50, in a repository of 200 files. One decision in five has a rule.

Usage: python benchmarks/speed_pages.py [ledger] [exported]
With `exported`, each decision also has its committed record in decisions/.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from filling import WORDS
from measure import DPACK, finish, medians, report, seconds
from replicas import serving

from decisionpack.formats.prompt import parse_statement
from decisionpack.project import Project

FEW, MANY, FOLDERS, ROUNDS = 50, 5000, 20, 21
PAGES = {
    "Decisions": "/decisions",
    "its health filter": "/decisions?health=unchecked",
    "what applies to a path": "/decisions?path=src/part3/file1.py",
    "a decision's page": "/decisions/DEC-001",
    "the Overview": "/overview",
    "the empty inbox": "/",
}


def statement(number):
    word = f"{WORDS[number % len(WORDS)]}{number}"
    rules = [] if number % 5 else [{"forbid_import": [word]}]
    return parse_statement({"text": f"Do without {word}.", "paths": [f"src/part{number % FOLDERS}/**"], "rules": rules})


def repository(folder, decisions, *, is_exported):
    for number in range(10 * FOLDERS):
        file = folder / f"src/part{number % FOLDERS}/file{number // FOLDERS}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"import {WORDS[number]}{number}\n" if number < FOLDERS else "import os\n")
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    project = Project.find(folder)
    project.as_person("bench").decide(list(map(statement, range(decisions))))
    project.close()
    commit = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "commit", "-qm", "All"]
    steps = [["git", "add", "."], commit]
    for command in [[DPACK, "export"], *steps] if is_exported else steps:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


def loading(client, path):
    return lambda: seconds(lambda: client.get(path).raise_for_status())


for kind in sys.argv[1:] or ["ledger", "exported"]:
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (repository(Path(scratch, str(n)), n, is_exported=kind == "exported") for n in (FEW, MANY))
        with serving(few) as (small, _), serving(many) as (large, _):
            for name, path in PAGES.items():
                jobs = [loading(small, path), loading(large, path)]
                first = [job() for job in jobs]
                before, after = medians(jobs, ROUNDS)
                detail = (
                    f"{after * 1000:.0f} ms, {before * 1000:.0f} ms; the first time {first[1]:.2f} s, {first[0]:.2f} s"
                )
                report(f"{kind}, {name}, {MANY:,} decisions / {FEW}", after / before, most=2, detail=detail)
finish()
