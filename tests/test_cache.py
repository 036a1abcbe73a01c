"""A cache never changes a result, and a bad one only costs time."""

import json
import shutil
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decisionpack.plans import documents
from tests.compatibility.surface import RELEASED
from tests.support import commit_all, dpack, snapshot, write

FILES = [
    "specs/001-moorings/spec.md",
    "specs/001-moorings/tasks.md",
    "specs/002-payments/plan.md",
    "docs/adr/0003-x.md",
]
FILES += ["specs/001-moorings/contracts/api.yaml", "notes.md", "decisionpack.toml"]
TEXTS = [
    None,
    "## Technical Context\n**Testing**: Mocha\n",
    "- **FR-009**: An unpaid booking MUST expire after 3 days\n",
    "- **FR-009**: Labels MUST be printed with Zebra\n- [ ] T009 Build GET /lights\n",
    "# 3. Dymo\n## Status\nAccepted\n## Decision\nLabels are printed with Dymo.\n## Open questions\n- Which size?\n",
    b"## Open questions\n- Caf\xe9?\n",
    "openapi: 3.0.0\npaths:\n  /lights:\n    get: {}\n",
]
# A reminder is given once, so it would differ between any two runs.
NO_REMINDERS = "judge_on_stop = false\n"
SETTINGS = [NO_REMINDERS + more for more in ('plan = ["notes.md"]', '[catalogue]\nprinter = ["Zebra", "Dymo"]', "")]
STEPS = st.tuples(st.sampled_from(FILES), st.sampled_from(TEXTS), st.sampled_from(SETTINGS), st.sampled_from("ABR"))
FOLDERS = count()


def results():
    stop = json.dumps({"hook_event_name": "Stop", "cwd": str(Path.cwd())})
    commands = [["scan", "--json"], ["check", "--json", "--fail-on", "info"], ["brief"], ["hook", "claude"]]
    return [dpack(*command, stdin=stop, code=(0, 1, 2)) for command in commands]


@pytest.fixture
def harbour(here):
    shutil.copytree(RELEASED / "0.1.0/project", here, dirs_exist_ok=True)
    Path(".decisionpack").mkdir()
    shutil.copy(RELEASED / "0.1.0/answered.db", ".decisionpack/ledger.db")
    write("decisionpack.toml", NO_REMINDERS)
    commit_all()


@settings(max_examples=8)
@given(st.lists(STEPS, min_size=2, max_size=4))
def test_a_cache_never_changes_a_result(harbour, tmp_path, monkeypatch, steps):
    for file, text, setting, choice in steps:
        content = setting if file.endswith(".toml") else text
        Path(file).unlink(missing_ok=True) if content is None else write(file, content)
        dpack("revoke", "CQ-014", code=(0, 1)) if choice == "R" else dpack("supersede", "CQ-014", choice, code=(0, 1))
        warm = results()
        with monkeypatch.context() as cold:
            cold.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold{next(FOLDERS)}"))
            assert results() == warm


def test_a_damaged_or_unwritable_cache_only_costs_time(harbour, tmp_path):
    expected, project, cache = results(), snapshot("."), tmp_path / "cache"
    kept = snapshot(cache)
    assert len(kept) > 10
    for damage in (lambda content: content[:-9], lambda content: content.replace(b"Jest", b"Test"), lambda _: b""):
        for file, content in kept.items():
            file.write_bytes(damage(content))
        assert results() == expected
    shutil.rmtree(cache)
    write(cache, "a file in the way")
    assert results() == expected
    assert snapshot(".").keys() == project.keys()


def test_an_edit_parses_only_its_own_module(harbour, monkeypatch):
    dpack("scan")
    parsed, parse = [], documents.parse_markdown
    monkeypatch.setattr(documents, "parse_markdown", lambda path, *rest: parsed.append(path) or parse(path, *rest))
    dpack("scan")
    write("app.py", "")
    results()
    assert parsed == []
    write("specs/002-payments/spec.md", "# Payments")
    dpack("scan")
    assert {Path(path).parent.name for path in parsed} == {"002-payments"}
