"""Reruns, worktrees and where the ledger lives."""

import shutil
from pathlib import Path

import pytest

from tests.support import (
    commit_all,
    dpack,
    finding,
    finish,
    gap,
    git,
    output,
    questions,
    start,
    statuses,
    write,
    write_plan,
)

A, B, C = gap("GET /a"), gap("GET /b"), gap("GET /c")


def test_promise_asked_once():
    write_plan([A, B])
    dpack("run", code=3)
    dpack("answer", "GQ-002", "B", code=0)
    before = questions()
    write_plan([C, gap("GET   /b"), A, A])
    dpack("run", code=3)
    assert statuses() == {"GQ-001": "pending", "GQ-002": "answered", "GQ-003": "pending"}
    assert all(questions()[name]["uid"] == question["uid"] for name, question in before.items())


def test_a_vanished_gap_is_withdrawn_unless_answered_and_returns_with_its_id():
    write_plan([A, B])
    dpack("run", code=3)
    dpack("answer", "GQ-001", "A", code=0)
    write_plan([])
    dpack("run", code=0)
    assert statuses() == {"GQ-001": "answered", "GQ-002": "withdrawn"}
    assert [one["question_id"] for one in output("decisions")["gap_decisions"]] == ["GQ-001"]
    assert "withdrawn" in dpack("answer", "GQ-002", "A", code=1).err
    write_plan([B])
    dpack("run", code=3)
    assert statuses() == {"GQ-001": "answered", "GQ-002": "pending"}


def test_a_changed_severity_or_finding_id_is_the_same_question():
    write_plan([A], [finding("shop uses Jest but cart uses Vitest")])
    dpack("run", code=3)
    dpack("answer", "CQ-001", "A", code=0)
    write_plan([gap("GET /a", severity="critical")], [finding("shop uses Jest but cart uses Vitest", finding_id="F-9")])
    dpack("run", code=3)
    assert statuses() == {"GQ-001": "pending", "CQ-001": "answered"}
    assert questions()["GQ-001"]["severity"] == "critical"
    dpack("validate", code=0)


def test_a_retrofit_run_withdraws_only_within_its_modules():
    modules = {"shop": [], "cart": []}
    write_plan([A, gap("GET /b", "cart")], modules=modules)
    dpack("run", code=3)
    write_plan([], modules=modules)
    dpack("run", "--modules", "shop", code=0)
    assert statuses() == {"GQ-001": "withdrawn", "GQ-002": "pending"}


def test_worktrees_share_the_ledger_and_keep_each_others_questions(tmp_path):
    write_plan([A, B])
    commit_all()
    other = tmp_path / "other"
    git("worktree", "add", other)
    dpack("run", code=3)
    write_plan([B, C], folder=other)
    dpack("run", other, code=3)
    write_plan([A])
    dpack("run", code=3)
    assert set(statuses().values()) == {"pending"}
    assert [one["question_id"] for one in output("gaps_questions")["questions"]] == ["GQ-001"]

    dpack("-C", other, "answer", "GQ-001", "A", code=0)
    assert output("decisions")["summary"]["total_questions"] == 1
    write_plan([C], folder=other)
    dpack("run", other, code=3)
    assert statuses() == {"GQ-001": "answered", "GQ-002": "withdrawn", "GQ-003": "pending"}
    git("clean", "-xfd")
    assert len(statuses()) == 3


def test_a_deleted_worktree_keeps_nothing_open(tmp_path):
    write_plan([A])
    commit_all()
    git("worktree", "add", tmp_path / "other")
    write_plan([A, B], folder=tmp_path / "other")
    dpack("run", tmp_path / "other", code=3)
    dpack("run", code=3)
    git("worktree", "remove", "--force", tmp_path / "other")
    write_plan([])
    dpack("run", code=0)
    assert statuses() == {"GQ-001": "withdrawn", "GQ-002": "withdrawn"}


def test_a_fresh_ledger_keeps_a_copy_of_decisions_that_it_lacks(example):
    dpack("run", "--answers", "answers.json", code=0)
    before = Path("agent_output/reconciliation/decisions.json").read_bytes()
    dpack("run", "--db", "new.db", "--modules", "stations", "--answers", write("a.json", {"GQ-001": "A"}), code=0)
    assert [file.read_bytes() for file in Path().rglob("decisions.before-*")] == [before]


def test_two_plans_in_one_repository_wait_only_for_their_own():
    write_plan([A], folder="one")
    write_plan([], folder="two")
    commit_all()
    dpack("run", "one", code=3)
    dpack("run", "two", code=0)
    assert statuses() == {"GQ-001": "pending"}


def test_a_ledger_survives_moving_and_git_init(here, tmp_path, monkeypatch):
    write_plan([A, B])
    dpack("run", code=3)
    monkeypatch.chdir(shutil.move(here, tmp_path / "moved"))
    commit_all()
    assert ".decisionpack" not in git("ls-files")
    write_plan([A])
    dpack("run", code=3)
    assert statuses() == {"GQ-001": "pending", "GQ-002": "withdrawn"}


def test_the_flag_beats_the_environment_which_beats_the_settings(monkeypatch):
    write_plan([A])
    write("decisionpack.toml", 'db = "settings.db"')
    dpack("run", code=3)
    monkeypatch.setenv("DECISIONPACK_DB", f"sqlite:///{Path('environment.db').absolute()}")
    dpack("run", code=3)
    dpack("run", "--db", "flag.db", code=3)
    assert sorted(path.name for path in Path().rglob("*.db")) == ["environment.db", "flag.db", "settings.db"]


def test_one_database_keeps_projects_apart():
    write_plan([A])
    dpack("run", code=3)
    write("decisionpack.toml", 'project = "other"')
    assert statuses() == {}
    write("decisionpack.toml", 'projet = "other"')
    assert "projet: unknown key" in dpack("list", code=2).err
    write("decisionpack.toml", 'fail_on = "always"')
    assert "fail_on: Input should be 'critical', 'warning', 'info' or 'never'" in dpack("list", code=2).err


def test_a_projects_name_is_the_same_however_its_accents_are_saved():
    write_plan([A])
    write("decisionpack.toml", 'project = "caf\u00e9"')
    dpack("run", code=3)
    write("decisionpack.toml", 'project = "cafe\u0301"')
    assert statuses() == {"GQ-001": "pending"}


def test_an_unwritable_place_is_an_error_and_not_a_second_ledger():
    write_plan([A])
    commit_all()
    write(".git/decisionpack", "a file in the way")
    assert ".git/decisionpack/ledger.db can't be used" in dpack("run", code=2).err
    assert not Path(".decisionpack").exists()


def test_looking_creates_no_ledger(here):
    assert "no ledger" in dpack("list", code=0).err
    dpack("answer", "GQ-001", "A", code=2)
    assert list(here.iterdir()) == []


def test_many_first_runs_at_once_make_each_question_once(example):
    runs = [start("run") for _ in range(6)]
    assert [finish(run).code for run in runs] == [3] * 6
    assert len(statuses()) == 7


def test_branches_of_one_checkout_keep_each_others_questions():
    write(".gitignore", "*_questions.json\ndecisions.json\n")
    write_plan([A])
    commit_all()
    dpack("run", code=3)
    git("switch", "-c", "feature")
    write_plan([B, C])
    commit_all()
    dpack("run", code=3)
    git("switch", "main")
    assert [one["id"] for one in dpack("run", "--json", code=3).json["questions"]] == ["GQ-001"]
    assert set(statuses().values()) == {"pending"}

    dpack("answer", "GQ-003", "A")
    git("merge", "feature")
    write_plan([])
    dpack("run")
    assert statuses() == {"GQ-001": "withdrawn", "GQ-002": "withdrawn", "GQ-003": "answered"}
    assert output("decisions")["summary"]["total_questions"] == 1
    dpack("verify")


def test_a_deleted_branch_keeps_nothing_open():
    write_plan([])
    commit_all()
    git("switch", "-c", "feature")
    write_plan([A])
    dpack("run", code=3)
    commit_all()
    git("switch", "main")
    git("branch", "-D", "feature")
    dpack("run")
    assert statuses() == {"GQ-001": "withdrawn"}


@pytest.mark.parametrize("folder", ["specs/001-recipes", "specs", "docs"])
def test_a_run_from_a_subfolder_is_the_projects_run(specs, folder):
    write("docs/prd.md", "## Open questions\n- Who pays?\n")
    commit_all()
    dpack("-C", folder, "run", code=3)
    dpack("-C", folder, "run", Path("docs/prd.md").resolve(), code=3)
    assert list(Path().rglob("agent_output")) == [Path("agent_output")]
    assert dpack("-C", folder, "scan", "--json").json == dpack("scan", "--json").json


def test_the_settings_keep_their_comments_and_list_only_what_no_layout_finds(specs):
    write("decisionpack.toml", '# Ours\r\n[catalogue]\r\nprinter = ["Zebra"]\r\n')
    for name in ("a.md", "b.md", "a.md"):
        dpack("run", write(name, "# Notes"))
    dpack("run", "specs/001-recipes/spec.md", code=3)
    assert (
        Path("decisionpack.toml")
        .read_bytes()
        .endswith(b'["a.md", "b.md"]\r\n# Ours\r\n[catalogue]\r\nprinter = ["Zebra"]\r\n')
    )
    write("decisionpack.toml", 'plan = ["../outside.md"]')
    assert "not inside the project" in dpack("scan", code=2).err


def test_two_questions_with_one_alias_both_reach_the_files():
    write_plan([A])
    dpack("run", "--db", "other.db", "--answers", write("a.json", {"GQ-001": "A"}))
    write_plan([B])
    dpack("run", "--answers", "a.json")
    dpack("export", "--db", "other.db")
    write_plan([A, B])
    dpack("run")
    assert len({one["question_id"] for one in output("decisions")["gap_decisions"]}) == 2
