"""Shallow clones, SARIF, the GitHub Action and the pre-commit hook."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.binding.test_change_report import chose
from tests.preloaded import dpack_program, path_with_dpack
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


@pytest.fixture
def step(tmp_path, here):
    """Runs one of the Action's steps as a runner does, and returns how it ended, its outputs and its summary."""
    (tmp_path / "runner temp").mkdir()

    def run(name, script=None, **given):
        step = next(step for step in ACTION["runs"]["steps"] if step.get("id") == name)
        outputs, summary = write(tmp_path / "outputs", ""), write(tmp_path / "summary", "")
        runner = {
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": tmp_path / "runner temp",
            "GITHUB_WORKSPACE": here,
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_OUTPUT": outputs,
            "GITHUB_STEP_SUMMARY": summary,
        }
        environment = os.environ | runner | dict.fromkeys(step["env"], "") | {"DPACK": dpack_program()} | given
        command = ["bash", script] if script else ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done, dict(line.split("=", 1) for line in outputs.read_text().splitlines()), summary.read_text()

    return run


@pytest.mark.parametrize(
    ("since", "code", "found", "said"),
    [
        ("HEAD~1", 1, 2, "### dpack: 2 violations"),
        ("HEAD", 0, 0, "dpack: nothing is broken."),
        ("", 1, 2, "### dpack: 2 violations"),
        ("$(touch ran)", 2, None, "**dpack could not finish"),
    ],
)
def test_the_actions_script(broken, step, since, code, found, said):
    done, outputs, summary = step("check", SINCE=since)
    assert (done.returncode, done.stdout.startswith("::stop-commands::")) == (code, True)
    file = outputs.get("sarif")
    assert (len(json.loads(Path(file).read_bytes())["runs"][0]["results"]) if file else None) == found
    assert summary.startswith(said)
    assert not Path("ran").exists()


def test_twice_in_a_job_each_use_has_its_own_file_and_category(broken, step):
    first, second = (step("check", SINCE=since)[1] for since in ("HEAD~1", "HEAD"))
    assert (first["category"], second["category"]) == ("decisionpack", "decisionpack-2")
    assert "DEC-001" in Path(first["sarif"]).read_text()
    assert json.loads(Path(second["sarif"]).read_bytes())["runs"][0]["results"] == []


def test_in_a_container_the_checkout_of_another_user_is_checked(broken, step, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "dubious" in dpack("check", "--since", "HEAD", code=2).err
    assert step("check", SINCE="HEAD")[0].returncode == 0


def test_the_actions_model_is_asked_once_and_its_choices_reach_the_summary(step, install):
    commit_all()
    calls = install("claude", chose("loans"))
    done, _, summary = step("check", SINCE="HEAD", MODEL="claude")
    assert (done.returncode, len(calls())) == (0, 1)
    assert "**Open** Allow 5 loans" in summary


def test_a_model_that_fails_fails_the_job_and_leaves_the_report_on_the_rules(step, install):
    commit_all()
    decide("Be polite")
    write("a.txt", "Go away\n")
    install("claude", "signed out")
    done, _, summary = step("check", SINCE="HEAD", MODEL="claude")
    assert (done.returncode, "Not logged in" in done.stdout) == (2, True)
    assert summary.startswith("**dpack could not finish")
    assert "Nothing checked 1 project-wide decision." in summary


@pytest.fixture
def pip(tmp_path):
    """The environment of an earlier use in the job, whose pip only says what it is asked for."""

    def placed(folder):
        write(tmp_path / "runner temp/dpack" / folder / "python", '#!/bin/sh\nprintf "%s\\n" "$@"\n').chmod(0o755)

    return placed


@pytest.mark.parametrize(
    ("system", "folder", "model", "packages"),
    [
        ("Linux", "bin", "", [f"{ROOT}"]),
        ("Linux", "bin", "codex", [f"{ROOT}"]),
        ("Windows", "Scripts", "openai:$(touch ran) --pre", [f"{ROOT}[models]"]),
        ("macOS", "bin", "anthropic:x", [f"{ROOT}[models]", "pydantic-ai-slim[anthropic]"]),
    ],
)
def test_the_action_installs_what_its_model_needs(step, pip, system, folder, model, packages):
    pip(folder)
    done, outputs, _ = step("install", RUNNER_OS=system, MODEL=model)
    assert done.stdout.partition("--disable-pip-version-check\n")[2].splitlines() == packages
    assert outputs["dpack"].endswith(f"/dpack/{folder}/dpack")
    assert not Path("ran").exists()


def test_where_setup_pythons_build_does_not_run_the_runners_own_installs_it(step, tmp_path):
    package = tmp_path / "empty-1-py3-none-any.whl"
    with zipfile.ZipFile(package, "w") as wheel:
        wheel.writestr("empty-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: empty\nVersion: 1\n")
        wheel.writestr("empty-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("empty-1.dist-info/RECORD", "")
    for module in ("venv", "pip"):
        write(f"{module}.py", "raise SystemExit('The repository was run')")
    given = {"SETUP_PYTHON": "/no/x64/bin/python", "GITHUB_ACTION_PATH": package, "PATH": path_with_dpack()}
    done, outputs, _ = step("install", script=ROOT / "scripts/action-install", PIP_NO_INDEX="1", **given)
    assert (done.returncode, outputs["libraries"].split(":")[0]) == (0, "/no/x64/lib"), done.stderr
    assert list(tmp_path.glob("runner temp/dpack/lib/*/site-packages/empty-1.dist-info"))


def test_inputs_are_no_code_and_the_upload_decides_nothing():
    steps = ACTION["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    assert all(step["continue-on-error"] for step in steps if "uses" in step)
    assert {"since", "fail-on", "working-directory", "upload-sarif"} <= ACTION["inputs"].keys()


def test_pre_commit_checks_what_is_staged_or_pushed_or_all_files(broken, tmp_path, monkeypatch):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert hook["id"] == "dpack-check"
    write(".pre-commit-config.yaml", {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]})
    commit_all()
    monkeypatch.setenv("PATH", path_with_dpack())

    def blamed(*command):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        files = set(re.findall(r"^(.+):1: ", done.stdout, re.MULTILINE))
        assert done.returncode == bool(files), done.stdout
        return files

    pre_commit = (sys.executable, "-m", "pre_commit")
    assert blamed(*pre_commit, "run", "--all-files") == {"a b.py"}
    assert blamed(*pre_commit, "run") == set()
    write("-new.py", "import jwt\n")
    git("add", "-A")
    assert blamed(*pre_commit, "run", "--all-files") == {"a b.py", "-new.py"}
    assert blamed(*pre_commit, "run") == {"-new.py"}
    blamed(*pre_commit, "install")
    assert blamed("git", "commit", "-m", "Work") == {"-new.py"}
    git("commit", "--no-verify", "-m", "Work")
    assert blamed(*pre_commit, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD") == {"-new.py"}
    assert blamed("git", "commit", "--amend", "-m", "Other words") == set()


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


def test_the_workflow_for_other_systems_is_valid_and_runs_the_quick_tests():
    workflow = ROOT / ".github/workflows/other-systems.yml"
    folders = re.search(r"QUICK := (.*)", (ROOT / "Makefile").read_text())[1].split()
    assert f"-p tests.quick tests/{{{','.join(folders)}}}" in workflow.read_text()
    done = subprocess.run([needs(shutil.which("actionlint"), "actionlint"), workflow], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
