"""Checking with git's help: frozen files, renames, ignored files, and checkouts that hide something."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from decisionpack.binding import rule_check
from decisionpack.binding.work import Work
from decisionpack.formats.globs import Scope
from decisionpack.formats.tree import Tree
from decisionpack.model import Rule
from tests.support import commit_all, decide, dpack, flagged, git, hook, write

NO_JWT = {"forbid_import": ["jwt"]}
OLD_CODE = "import jwt\n" + "".join(f"value{number} = {number}\n" for number in range(9))


@pytest.fixture
def migrations():
    write("db/1.sql", "create a;\ncreate b;\n")
    write("db/2.bin", b"\0\1")
    commit_all()
    decide("Applied migrations stay", {"frozen": ["db/**"]})


def test_frozen_paths_take_new_files_and_other_line_endings(migrations):
    write("db/3.sql", "create c;\n")
    write("db/1.sql", "create a;\r\ncreate b;\r\n")
    assert flagged() == []
    commit_all()
    write("db/3.sql", "create d;\n")
    assert flagged("--since", "HEAD~") == []
    assert flagged() == ["rule db/3.sql:1"]


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (lambda: write("db/1.sql", "create a;\ndrop b;\n"), "db/1.sql:2"),
        (lambda: write("db/2.bin", b"\0\2"), "db/2.bin:1"),
        (lambda: git("mv", "db/1.sql", "db/0.sql"), "db/1.sql:1"),
        (lambda: git("rm", "db/1.sql"), "db/1.sql:1"),
    ],
)
def test_a_frozen_file_may_not_change(migrations, change, place):
    change()
    assert place in hook("Stop")["reason"]
    git("add", "-A")
    assert flagged() == flagged("--staged") == [f"rule {place}"]
    commit_all()
    assert flagged("--since", "HEAD~") == [f"rule {place}"]
    assert flagged() == []


def test_accepting_one_edit_of_a_frozen_file_accepts_no_other(migrations):
    write("db/1.sql", "create a;\ndrop b;\n")
    dpack("accept", "DEC-001")
    assert flagged() == []
    write("db/1.sql", "create a;\ndrop b;\ndrop a;\n")
    assert flagged() == ["rule db/1.sql:2"]


def test_frozen_paths_outside_git_do_not_pass():
    write("db/1.sql", "create a;\n")
    decide("Applied migrations stay", {"frozen": ["db/**"]})
    assert "Frozen files could not be checked" in dpack("check", code=1).out


def test_an_accepted_violation_follows_its_file_and_excuses_no_other():
    write("a.py", OLD_CODE)
    dpack("accept", decide("No JWT", NO_JWT))
    commit_all()
    git("mv", "a.py", "b.py")
    assert flagged() == flagged("--staged") == []
    assert hook("Stop") is None
    commit_all()
    git("mv", "b.py", "c [1].py")
    commit_all()
    git("mv", "c [1].py", "d.py")
    assert flagged() == flagged("--since", "HEAD~2") == []
    write("copy.py", OLD_CODE)
    assert flagged() == ["rule copy.py:1"]
    commit_all()
    write("a.py", "import jwt\n")
    assert len(flagged()) == 2


def test_a_new_file_does_not_inherit_from_a_deleted_one():
    write("a.py", OLD_CODE)
    dpack("accept", decide("No JWT", NO_JWT))
    commit_all()
    git("rm", "a.py")
    write("b.py", "import jwt\nprint('something else')\n")
    commit_all()
    assert flagged() == ["rule b.py:1"]


def test_an_accepted_forbidden_file_may_be_renamed():
    write("a.bak", "old")
    dpack("accept", decide("No copies", {"forbid_file": ["*.bak"]}))
    commit_all()
    git("mv", "a.bak", "b.bak")
    assert flagged() == []


def test_a_move_is_new_to_the_stop_hook_only_if_it_enters_the_scope():
    write("src/a.py", OLD_CODE)
    write("b.py", "import jwt\n")
    commit_all()
    decide("No JWT", NO_JWT | {"in": ["src/**"]})
    git("mv", "src/a.py", "src/c.py")
    git("mv", "b.py", "src/b.py")
    said = hook("Stop")["reason"]
    assert "src/b.py" in said
    assert "src/c.py" not in said


def test_the_files_are_those_that_git_sees():
    write("kept/tracked.log", "")
    commit_all()
    write(".gitignore", "[a-Z]*.tmp\n*.log\nbuild/\n!new/deep/wanted.log\n")
    for name in ("a.tmp", "b.tmp", "kept/a.log", "build/x/a.md", "new/a.py", "new/deep/a.log", "new/deep/wanted.log"):
        write(name, "")
    seen = git("ls-files", "--cached", "--others", "--exclude-standard").split()
    assert sorted(Tree(Path()).files()) == sorted(seen)
    assert sorted(Tree(Path("new")).files()) == ["a.py", "deep/wanted.log"]
    # A folder that is named outright is read.
    assert (Tree(Path("build")).files(), Tree(Path("build/x")).files()) == (["x/a.md"], ["a.md"])


def test_outside_git_a_malformed_line_of_gitignore_is_passed_over():
    write(".gitignore", "[a-Z]*.tmp\nb.py\n")
    write("a.py", "import jwt")
    write("b.py", "import jwt")
    decide("No JWT", NO_JWT)
    assert flagged() == ["rule a.py:1"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_name_that_is_not_utf8_is_checked():
    commit_all()
    name = os.fsdecode(b"caf\xe9")
    write(f"{name}/{name}.py", "import jwt\n")
    write(f"{name}/requirements.txt", "flask\n")
    write(f"decisions/{name}.md", "# Notes")
    decided = decide("None", NO_JWT, {"forbid_file": ["*.py"]}, {"forbid_dependency": ["flask"]}, {"frozen": ["*.py"]})
    expected = ["rule caf?/caf?.py:1", "rule caf?/caf?.py:1", "rule caf?/requirements.txt:1"]
    assert flagged() == flagged("--since", "HEAD") == expected
    assert "caf?.py" in hook("Stop")["reason"]
    dpack("check", "--format", "sarif", code=1)
    dpack("accept", decided)
    dpack("export")
    commit_all()
    assert flagged() == []
    write(f"{name}/{name}.py", "import jwt\nimport os\n")
    git("add", "-A")
    assert flagged("--staged") == ["rule caf?/caf?.py:2"]


@pytest.fixture
def sparse_clone(tmp_path, monkeypatch):
    write("api/requirements.txt", "flask\n")
    write("web/a.py", "import jwt\n")
    decide("Flask, no JWT", NO_JWT, {"require_dependency": ["flask"]})
    dpack("export")
    commit_all()
    write("api/b.py", "import jwt\n")
    commit_all()
    git("clone", "--sparse", ".", tmp_path / "sparse")
    monkeypatch.chdir(tmp_path / "sparse")
    git("sparse-checkout", "set", "web")


def test_a_sparse_checkout_reads_the_records_from_git(sparse_clone):
    assert flagged() == ["rule web/a.py:1"]
    assert "Not checked: 2 files outside this sparse checkout, in api" in dpack("check", code=1).err
    assert flagged("--since", "HEAD~") == ["rule api/b.py:1"]
    assert "Flask, no JWT" in dpack("brief").out
    assert decide("Another") == "DEC-002"


def test_a_record_that_git_cannot_give_does_not_pass(sparse_clone):
    blob = git("ls-files", "--stage", "decisions/*-d_*").split()[1]
    Path(".git/objects", blob[:2], blob[2:]).unlink()
    assert "git sparse-checkout add decisions" in dpack("check", code=2).err


def test_a_dubious_repository_does_not_pass(sparse_clone, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in dpack("check", code=1).out
    for options in (["--staged"], ["--since", "HEAD"]):
        assert "safe.directory" in dpack("check", *options, code=2).err


def test_long_work_shows_progress_on_a_terminal_only(monkeypatch, capsys):
    write("a.py", "")
    monkeypatch.setattr(rule_check, "_MANY_FILES", 1)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    for is_a_terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda answer=is_a_terminal: answer)
        rule_check.run_rules([Rule(forbid_import=("jwt",))], Work(Path.cwd()))
        assert ("Checking files" in capsys.readouterr().err) == is_a_terminal


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map("".join)


@given(
    st.lists(joined("a", "b/", ".", "./", "/", "*", "**/", "?", "[ab]", "{a,b}", "\\a", "!", " "), max_size=2),
    st.lists(joined("a", "b", "b/a", "a.a"), max_size=20, unique=True),
)
@example(["b/**", "b/a/**"], ["b", "b.a/a", "b/a", "b/a/a", "b0/a", "ba/a", "a/b/a"])
def test_the_quick_search_loses_no_file_of_a_scope(globs, paths):
    scope = Scope(tuple(globs))
    assert set(scope.among(sorted(paths))) == set(filter(scope.holds, paths))


def test_expressions_that_are_searched_together_keep_their_own_meaning():
    write("a.txt", "a\nONE\n")
    write("b.txt", "TWO\n")
    write("c.md", "four\n")
    named = [{"forbid": f"(?P<word>{word})", "in": ["*.md"]} for word in ("three", "four")]
    decide("No numbers", {"forbid": "(?i)^one$", "in": ["*.txt"]}, {"forbid": "two", "in": ["*.txt"]}, *named)
    assert flagged() == ["rule a.txt:2", "rule c.md:1"]
