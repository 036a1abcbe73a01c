"""The docs tell the truth."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

import decisionpack
from decisionpack.formats.keymap import KEYMAPS
from scripts.command_reference import reference
from tests.preloaded import path_with_dpack
from tests.support import DPACK, ROOT, dpack

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_console_examples_print_what_they_show(page, here, tmp_path):
    """A page's commands run in order beside a copy of `examples/`. In the output, `...` stands for anything."""
    shutil.copytree(ROOT / "examples", here / "examples")
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    script = "".join(f"{command}\necho '<<<next>>>'\n" for command, _ in steps)
    environment = os.environ | {"PATH": path_with_dpack()}
    done = subprocess.run(
        ["bash", "-c", f"exec 2>&1 </dev/null\n{script}"], env=environment, stdout=subprocess.PIPE, text=True
    )
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for (command, shown), printed in zip(steps, done.stdout.split("<<<next>>>\n")[:-1], strict=True):
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page):
    done = subprocess.run([sys.executable, "-c", "".join(blocks(page, "python"))], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == reference(), "run `make docs`"


def test_links_between_pages_resolve():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_rule_checkpoint_and_criterion_maps_to_a_test():
    rows = dict(
        re.findall(r"^\| ([\w-]+) \|.*\| (`test_.*) \|$", (ROOT / "docs/conformance.md").read_text(), re.MULTILINE)
    )
    required = (
        [f"R-{n:03}" for n in range(1, 15)] + [f"CP-{n:03}" for n in range(1, 8)] + [f"V-{n}" for n in range(1, 9)]
    )
    assert set(required) <= rows.keys()
    existing = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    for name in re.findall(r"`(test_\w+)`", " ".join(rows.values())):
        assert f"def {name}(" in existing, name


def test_every_compressed_key_is_documented():
    page = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    for keys in KEYMAPS.values():
        for path, name in keys.items():
            assert f"`{path.rpartition('.')[2]}` {name}" in page


def test_help_loads_no_heavy_library():
    imports = subprocess.run(
        [DPACK[0], "-X", "importtime", *DPACK[1:], "--help"], capture_output=True, text=True
    ).stderr
    assert "click" in imports
    assert not re.search(r"pydantic|sqlalchemy|rich|alembic|mcp|fastapi", imports)


def test_the_demo_plays_a_codebase_and_a_plan_and_ends_with_valid_decisions(tmp_path):
    command = [sys.executable, ROOT / "scripts/demo.py"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment, check=True
    )
    told = "Standing decisions.*renew.js:1: .* breaks a rule.*D-choice-001.*other phones.*package.json:4: .* breaks"
    assert re.search(told, done.stdout, re.DOTALL)
    (decided,) = tmp_path.rglob("decisions.json")
    dpack("validate", decided.parent)


def test_the_python_reference_names_every_export_and_method():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    methods = [name for role in (decisionpack.Agent, decisionpack.Person) for name in dir(role) if name[0] != "_"]
    assert [name for name in (*decisionpack.__all__, *methods) if f"`{name}" not in page] == []


def test_the_files_that_the_guides_name_exist():
    for page in (ROOT / "docs/architecture.md", ROOT / "CONTRIBUTING.md"):
        for name in re.findall(r"`(\w+/[\w/]+\.(?:py|toml))`", page.read_text(encoding="utf-8")):
            assert (ROOT / "src/decisionpack" / name).exists() or (ROOT / name).exists(), name
