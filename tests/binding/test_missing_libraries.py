"""Where a library has no wheel, a rule that needs it says so and doesn't pass. All else works."""

import json
import runpy
import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from tests.hosts.conversation import Conversation
from tests.support import ROOT, commit_all, decide, finish, start, write

PACKAGES = {"re2": "google-re2", "ast_grep_py": "ast-grep-py"}
RULES = [
    ({"forbid": "secret", "in": ["*.py"]}, ["re2"]),
    ({"require": "import", "in": ["*.py"]}, ["re2"]),
    ({"must_have": "import", "in": ["*.py"]}, ["re2"]),
    ({"forbid": "print", "in": ["*.py"], "skip_comments": True}, ["re2", "ast_grep_py"]),
    ({"forbid_import": ["jwt"]}, ["ast_grep_py"]),
    ({"forbid_code": "print($$$)", "language": "python"}, ["ast_grep_py"]),
    ({"forbid_syntax": {"kind": "lambda"}, "language": "python"}, ["ast_grep_py"]),
    ({"forbid_dependency": ["pg"], "in": ["**/*.{json,py}"]}, []),
    ({"forbid_file": ["**/*.{orig,rej}"]}, []),
]
CODE = "import os  # not jwt, and no print\n"


@pytest.fixture(params=PACKAGES)
def missing(request, tmp_path, monkeypatch):
    """The rules were made where it is installed. From then on, no process can import it."""
    write("package.json", {"dependencies": {}})
    commit_all()
    for number, (rule, _) in enumerate(RULES):
        decide(f"Rule number {number}", rule)
    write(tmp_path / "site/sitecustomize.py", f"import sys\nsys.modules[{request.param!r}] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return request.param


def run(*arguments, stdin=None):
    with write("../stdin", json.dumps(stdin)).open() as given:
        return finish(start(*arguments, stdin=given))


def test_check_names_each_decision_that_it_could_not_check_and_runs_the_rest(missing):
    write("a.py", CODE)
    write("src/a.orig", "")
    write("package.json", {"dependencies": {"pg": "8"}})
    done = run("check", "--json")
    lacking = [f"DEC-{number:03}" for number, (_, needs) in enumerate(RULES, 1) if missing in needs]
    found = sorted((one["id"], one["kind"], PACKAGES[missing] in one["message"]) for one in done.json["violations"])
    assert found == [
        *((name, "unread", True) for name in lacking),
        ("DEC-008", "rule", False),
        ("DEC-009", "rule", False),
    ]
    assert (done.code, sorted(done.json["unchecked"])) == (1, lacking)
    assert PACKAGES[missing] in run("accept", lacking[0]).err
    again = run("decide", "Another", "--rule", json.dumps(RULES[3][0]))
    assert (again.code, PACKAGES[missing] in again.err) == (0, True)
    assert "Rule number 4" in run("brief", "--path", "a.py").out


def test_the_hooks_tell_the_agent_once_and_the_person_at_the_stop(missing):
    agent = Conversation()
    write("a.py", CODE)
    edit = agent.payload("PostToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
    assert [PACKAGES[missing] in run("hook", "claude", stdin=edit).out for _ in range(2)] == [True, False]
    assert PACKAGES[missing] in run("hook", "claude", stdin=agent.payload("Stop")).json["systemMessage"]


@pytest.mark.parametrize(
    ("tag", "system", "machine", "expected"),
    [
        ("manylinux_2_28_x86_64", "linux", "x86_64", {"google-re2", "ast-grep-py"}),
        ("macosx_14_0_arm64", "darwin", "arm64", {"google-re2", "ast-grep-py"}),
        ("win_amd64", "win32", "AMD64", {"google-re2", "ast-grep-py"}),
        ("win_arm64", "win32", "ARM64", {"google-re2"}),
        ("musllinux_1_2_x86_64", "linux", "x86_64", set()),
    ],
)
def test_an_install_asks_only_for_libraries_that_have_a_wheel(tag, system, machine, expected, monkeypatch):
    interface = SimpleNamespace(MetadataHookInterface=SimpleNamespace)
    monkeypatch.setitem(sys.modules, "hatchling.metadata.plugin.interface", interface)
    monkeypatch.setattr("packaging.tags.platform_tags", lambda: [tag])
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["metadata"]["hooks"]["custom"]
    runpy.run_path(str(ROOT / "hatch_build.py"))["Dependencies"](config=config).update(metadata := {})
    wanted = map(Requirement, metadata["dependencies"])
    environment = {"sys_platform": system, "platform_machine": machine}
    names = {one.name for one in wanted if not one.marker or one.marker.evaluate(environment)}
    assert (names.intersection(PACKAGES.values()), "click" in names) == (expected, True)
