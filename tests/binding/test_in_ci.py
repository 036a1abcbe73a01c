"""Shallow clones, SARIF and the GitHub Action."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.support import ROOT, commit_all, decide, dpack, git, needs, write

SARIF_SCHEMA = ROOT / "tests/typescript/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.fixture
def broken():
    commit_all()
    decide("No {jwt} [here](x)", {"forbid_import": ["jwt"]})
    decide("No pg", {"forbid_import": ["pg"]})
    dpack("export")
    write("a b.py", "import jwt\nimport pg  # ::error::é\n")
    commit_all()


def test_a_shallow_clone_is_told_that_history_is_missing(broken, here, tmp_path, monkeypatch):
    git("branch", "old", "HEAD~1")
    git("clone", "--depth=1", "--no-single-branch", f"file://{here}", tmp_path / "ci")
    monkeypatch.chdir(tmp_path / "ci")
    for ref in ("origin/old", "HEAD~1"):
        assert "fetch-depth: 0" in dpack("check", "--since", ref, code=2).err
    dpack("check", "--since", "HEAD")


def test_sarif_fits_the_schema_and_code_scanning(broken):
    needs(SARIF_SCHEMA.exists(), "The SARIF schema")
    write("package.json", "{")
    decide("Use zod", {"require_dependency": ["zod"]})
    document = dpack("check", "--format", "sarif", code=1).json
    jsonschema.Draft4Validator(json.loads(SARIF_SCHEMA.read_bytes())).validate(document)
    (run,) = document["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    results = {result["ruleId"]: result for result in run["results"]}
    assert rules.keys() == results.keys() == {"DEC-001", "DEC-002", "DEC-003", "unread"}
    assert all(rule[key]["text"] for rule in rules.values() for key in ("shortDescription", "fullDescription", "help"))
    assert "No {{jwt}} \\[here\\](x)" in results["DEC-001"]["message"]["text"]
    assert results["DEC-002"]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.py"},
        "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 24},
    }


def test_a_sarif_file_is_no_part_of_the_work():
    decide("No debugger", {"forbid": "debugger", "in": ["**"]})
    write("a.js", "debugger")
    dpack("check", "--sarif", "out.sarif", code=1)
    Path("a.js").unlink()
    dpack("check", code=0)


def test_decisions_that_share_an_alias_keep_their_rule_ids_whichever_is_broken(tmp_path):
    for module in ("jwt", "pg"):
        ledger = ("--db", tmp_path / f"{module}.db")
        dpack("decide", f"No {module}", "--rule", json.dumps({"forbid_import": [module]}), *ledger, code=0)
        dpack("export", *ledger, code=0)

    def rule_ids(code):
        write("a.py", code)
        (run,) = dpack("check", "--format", "sarif", code=1).json["runs"]
        return {result["ruleId"] for result in run["results"]}

    both = rule_ids("import jwt, pg")
    assert len(both) == 2
    assert rule_ids("import jwt") | rule_ids("import pg") == both


@pytest.mark.parametrize(("since", "code", "found"), [("HEAD~1", 1, 2), ("HEAD", 0, 0), ("", 1, 2), ("$(no)", 2, None)])
def test_the_actions_script(broken, tmp_path, since, code, found):
    (tmp_path / "dpack").mkdir()
    (tmp_path / "dpack/bin").symlink_to(Path(sys.executable).parent)
    outputs = write(tmp_path / "outputs", "")
    step = next(step for step in ACTION["runs"]["steps"] if step.get("id") == "check")
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(outputs), "GITHUB_ACTION_PATH": str(ROOT)}
    environment = os.environ | runner | dict.fromkeys(step["env"], "") | {"SINCE": since}
    done = subprocess.run(["bash", "-e", "-c", step["run"]], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout.startswith("::stop-commands::")) == (code, True)
    file = outputs.read_text().strip().removeprefix("sarif=")
    assert (len(json.loads(Path(file).read_bytes())["runs"][0]["results"]) if file else None) == found


def test_actionlint_accepts_the_action_and_its_steps():
    """actionlint reads an action's inputs and outputs, but only a workflow's steps, so those get a workflow too."""
    needs(shutil.which("actionlint"), "actionlint")
    shutil.copy(ROOT / "action.yml", ".")
    use = {"id": "dpack", "uses": "./", "with": dict.fromkeys(ACTION["inputs"], "x")}
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    jobs = {
        "user": [use, {"run": "true", "env": {"A": "${{ steps.dpack.outputs.sarif }}"}}],
        "own": ACTION["runs"]["steps"],
    }
    jobs = {name: {"runs-on": "ubuntu-latest", "steps": steps} for name, steps in jobs.items()}
    write(".github/workflows/a.yml", yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs}))
    commit_all()
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
