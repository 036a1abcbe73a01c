"""How many breaking changes are caught, and how many innocent ones are flagged, on `data/changes`.

binding_quality.py                 rules alone
binding_quality.py FOLDER          also write each change's assignment to FOLDER/N.assignment.json
binding_quality.py FOLDER          again, once a model has written FOLDER/N.reply.json: rules and model together
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import DPACK, finish, report

from decisionpack import Person

PROJECTS = sorted(Path(__file__).with_name("data").glob("changes/*.json"))
GIT = ["git", "-c", "user.name=x", "-c", "user.email=x@example.com"]


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)


def prepare(root, project):
    """Returns each decision's id."""
    for name, content in project["files"].items():
        write(root / name, content)
    for command in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*GIT, *command], cwd=root, check=True)
    with Person(folder=root) as person:
        return {decision.pop("key"): person.decide(**decision).id for decision in project["decisions"]}


def apply(root, edit):
    file = root / edit["path"]
    if edit.get("delete"):
        file.unlink()
    else:
        write(file, edit["content"] if "content" in edit else file.read_text().replace(edit["old"], edit["new"]))


def check(root, *options):
    done = subprocess.run([DPACK, "check", "--json", *map(str, options)], cwd=root, capture_output=True, text=True)
    if done.returncode == 2:
        print(done.stderr)
    return done.stdout


def flagged(root, *options):
    return {violation["id"] for violation in json.loads(check(root, *options) or "{}").get("violations", ())}


exchange = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
projects = [json.loads(file.read_text()) for file in PROJECTS]
# Numbered at random, so that a file's name tells a judge nothing.
numbers = random.Random(0).sample(range(100, 1000), sum(len(project["changes"]) for project in projects))
results = []
with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_CACHE_HOME"] = scratch
    for project in projects:
        clean = Path(scratch, project["name"])
        ids = prepare(clean, project)
        ruled = {ids[key] for key, decision in zip(ids, project["decisions"], strict=True) if decision.get("rules")}
        for change in project["changes"]:
            number = numbers.pop()
            root = shutil.copytree(clean, Path(scratch, str(number)))
            for edit in change["edits"]:
                apply(root, edit)
            result = change | {"id": ids[change["decision"]], "rules": flagged(root), "both": None}
            if exchange and (reply := exchange / f"{number}.reply.json").exists():
                result["both"] = flagged(root, "--reply", reply)
            elif exchange:
                write(exchange / f"{number}.assignment.json", check(root, "--judge"))
            results.append(result | {"has_rule": result["id"] in ruled})

breaking, innocent = ([result for result in results if result["breaks"] is wanted] for wanted in (True, False))
with_rules = [result for result in breaking if result["has_rule"]]
passed = [one["key"] for one in with_rules if one["id"] not in one["rules"]]
print(f"Of {len(with_rules)} breaks of a decision with rules, these pass them: {passed}")
false_alarms = [one["key"] for one in results if one["rules"] - ({one["id"]} if one["breaks"] else set())]
report("false alarms of rules", len(false_alarms), most=0, detail=str(false_alarms))
if all(result["both"] is not None for result in results):
    missed = [one["key"] for one in breaking if one["id"] not in one["both"]]
    alarms = [one["key"] for one in innocent if one["both"]]
    report("breaks caught", 1 - len(missed) / len(breaking), least=0.9, detail=f"of {len(breaking)}; missed {missed}")
    report("innocent changes flagged", len(alarms) / len(innocent), most=0.05, detail=f"of {len(innocent)}: {alarms}")
    print("Flagged for another decision too:", [one["key"] for one in breaking if one["both"] - {one["id"]}])
finish()
