"""One set of decisions for many repositories: followed from another, or held by the folder above."""

import json
import os
from pathlib import Path

import pytest

from tests.hosts.conversation import Conversation
from tests.support import commit_all, decide, dpack, flagged, git, prompt, snapshot, write

ID = "DEC-platform-001"
NO_JWT = {"forbid_import": ["jwt"]}


def standing():
    return {one["id"]: one["answer"] for one in dpack("brief", "--json").json["decisions"]}


@pytest.fixture
def platform(tmp_path):
    """Runs a command in the followed repository, and commits what it decides."""
    folder = write(tmp_path / "platform/decisionpack.toml", "export = true").parent
    commit_all(folder)

    def run(*arguments, **options):
        dpack("-C", folder, *arguments, **options)
        commit_all(folder)

    run("decide", "No JWT", "--rule", json.dumps(NO_JWT))
    commit_all()
    return run


def follow(source="../platform", code=0):
    return dpack("import", "--as", "platform", "--", source, code=code)


@pytest.mark.parametrize("by_url", [False, True])
def test_copies_bind_in_a_fresh_clone_and_say_where_they_came_from(platform, by_url, tmp_path, here, monkeypatch):
    platform("ask", "-", stdin=json.dumps(prompt()), code=3)
    platform("answer", "D-design-001", "A")
    platform("decide", "Use tabs")
    platform("revoke", "DEC-002")
    decide("Be brief")
    dpack("export")
    follow((tmp_path / "platform").as_uri() if by_url else "../platform")
    assert len(list(Path("decisions/platform").glob("*.md"))) == 2
    commit_all()
    git("clone", "-q", here, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert standing() == {"DEC-001": "Be brief", ID: "No JWT", "DESIGN-platform-001": "Use SQLite"}
    assert ("followed from platform" in dpack("show", ID).out, decide("Be kind")) == (True, "DEC-002")
    write("a.py", "import jwt")
    assert f"{ID} decided" in dpack("check", code=1).out


def test_again_it_brings_changes_and_revocations(platform, here):
    follow()
    before = snapshot(here / "decisions")
    assert ("up to date" in follow().out, snapshot(here / "decisions")) == (True, before)
    platform("supersede", "DEC-001", "--custom", "No JWT at all", "--keep-rules")
    assert (follow().out.split()[:2], standing()) == (["changed", ID], {ID: "No JWT at all"})
    platform("revoke", "DEC-001")
    assert (follow().out.split()[:2], standing(), flagged()) == (["ended", ID], {}, [])
    platform("decide", "No JWT")
    assert (follow().out.split()[:2], standing()) == (["added", ID], {ID: "No JWT"})


def test_accepted_violations_and_an_opt_out_outlast_an_update(platform):
    write("a.py", "import jwt")
    follow()
    dpack("accept", ID)
    platform("rule", "DEC-001", "--rule", '{"forbid_import": ["jose"]}')
    follow()
    write("b.py", "import jose")
    assert flagged() == ["rule b.py:1"]
    dpack("revoke", ID, "--reason", "We serve tokens")
    platform("supersede", "DEC-001", "--custom", "No tokens", "--keep-rules")
    assert (follow().out.split()[:2], standing(), flagged()) == (["overridden", ID], {}, [])
    dpack("answer", ID, "--custom", "No tokens")
    follow()
    assert "rule b.py:1" in flagged()


def test_two_clones_that_update_alike_merge(platform, tmp_path, here, monkeypatch):
    follow()
    commit_all()
    git("clone", "-q", here, tmp_path / "clone")
    platform("supersede", "DEC-001", "--custom", "No tokens", "--keep-rules")
    for folder in (here, tmp_path / "clone"):
        monkeypatch.chdir(folder)
        follow()
        commit_all()
    git("pull", "--no-rebase", "--no-edit")
    assert (standing(), flagged()) == ({ID: "No tokens"}, [])


@pytest.mark.parametrize(
    "source",
    [
        "../nowhere",
        "../empty",
        "http://ann:secret@127.0.0.1:9/x.git",
        "--upload-pack=touch ../ran",
        "ext::touch ../ran",
    ],
)
def test_a_source_that_cannot_be_reached_changes_nothing(platform, source, here, tmp_path):
    (tmp_path / "empty").mkdir()
    follow()
    before = snapshot(tmp_path / "project")
    said = follow(source, code=2).err
    assert ("nothing has changed" in said, "secret" in said, snapshot(here)) == (True, False, before)
    assert "unknown option" not in said


@pytest.mark.parametrize("name", ["../up", "closed", "parent", "Two Words", ""])
def test_a_name_is_a_plain_word(platform, name):
    assert "--as" in dpack("import", "../platform", "--as", name, code=2).err


@pytest.fixture
def repositories():
    for name in ("api", "web"):
        commit_all(write(f"{name}/src/a.py", "").parents[1])
    decide("No JWT", NO_JWT)
    decide("The API prints nothing", {"forbid_code": "print($$$)", "language": "py"}, options=["--paths", "api/src/**"])


def test_a_parent_folders_decisions_hold_in_its_repositories(repositories, here, monkeypatch):
    for name in ("api", "web"):
        write(f"{name}/src/a.py", "import jwt\nprint(1)")
    assert sorted(flagged()) == ["rule api/src/a.py:1", "rule api/src/a.py:2", "rule web/src/a.py:1"]
    assert (flagged("web"), "2 checked in code" in dpack("check", code=1).out) == (["rule web/src/a.py:1"], True)
    assert "inside each repository" in dpack("accept", "DEC-001", code=2).err
    monkeypatch.chdir("web")
    assert (standing(), flagged()) == ({"DEC-parent-001": "No JWT"}, ["rule src/a.py:1"])
    assert "Wrote 0" in dpack("export").out
    dpack("accept", "DEC-parent-001")
    dpack("-C", here, "supersede", "DEC-001", "--custom", "No tokens", "--keep-rules")
    assert (standing(), flagged()) == ({"DEC-parent-001": "No tokens"}, [])


@pytest.mark.parametrize("start", [".", "web"])
def test_they_hold_in_the_hooks_too(repositories, start):
    agent = Conversation(cwd=str(Path(start).resolve()))
    assert ("No JWT" in agent.said, agent.read("web/src/a.py")) == (True, "")
    assert "src/a.py:1" in agent.write("web/src/a.py", "import jwt")
    commit_all(write("web/src/b.py", "import jwt").parents[1])
    assert "src/b.py:1" in agent.stop()


def test_a_submodule_is_named_as_unchecked(tmp_path):
    commit_all(write(tmp_path / "library/a.py", "import jwt").parent)
    commit_all()
    git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "vendor/library")
    decide("No JWT", NO_JWT)
    assert "Not checked, as submodules: vendor/library" in dpack("check").err


def test_the_address_is_kept_and_another_source_is_refused(platform, tmp_path):
    follow()
    platform("decide", "Be brief")
    assert "Be brief" in dpack("import", "--as", "platform").out
    dpack("-C", write(tmp_path / "other/decisionpack.toml", "export = true").parent, "decide", "Be long")
    assert ("another name" in follow("../other", code=2).err, len(standing())) == (True, 2)


def test_an_acceptance_and_an_update_in_two_clones_both_hold(platform, tmp_path, here, monkeypatch):
    write("a.py", "import jwt")
    follow()
    commit_all()
    git("clone", "-q", here, tmp_path / "clone")
    dpack("accept", ID)
    dpack("export")
    commit_all()
    monkeypatch.chdir(tmp_path / "clone")
    platform("supersede", "DEC-001", "--custom", "No tokens", "--keep-rules")
    follow()
    commit_all()
    git("pull", "--no-rebase", "--no-edit")
    assert (standing(), flagged()) == ({ID: "No tokens"}, [])
    platform("rule", "DEC-001", "--rule", '{"forbid_import": ["jose"]}')
    follow()
    write("b.py", "import jose")
    assert flagged() == ["rule b.py:1"]


@pytest.mark.parametrize("pulls", ["behind", "ahead"])
@pytest.mark.parametrize("is_revoked", [False, True])
def test_clones_that_updated_at_different_times_merge_to_the_latest(platform, tmp_path, here, is_revoked, pulls):
    write("a.py", "import jwt")
    follow()
    commit_all()
    git("clone", "-q", here, clone := tmp_path / "clone")
    platform("supersede", "DEC-001", "--custom", "No tokens", "--keep-rules")
    follow()
    commit_all()
    platform(*(["revoke", "DEC-001"] if is_revoked else ["supersede", "DEC-001", "--custom", "Sign them"]))
    dpack("-C", clone, "import", "--as", "platform")
    commit_all(clone)
    os.chdir(clone if pulls == "ahead" else here)
    git("pull", "--no-rebase", "--no-edit", here if pulls == "ahead" else clone, "main")
    assert (standing(), flagged()) == ({} if is_revoked else {ID: "Sign them"}, [])
    if not is_revoked:
        platform("supersede", "DEC-001", "--custom", "Seal them")
        follow()
        assert (standing(), flagged()) == ({ID: "Seal them"}, [])


def test_a_path_that_was_given_in_a_subfolder_is_found_again(platform, here, monkeypatch):
    monkeypatch.chdir(write("src/a.py", "").parent)
    follow("../../platform")
    platform("decide", "Use tabs")
    dpack("import", "--as", "platform")
    assert (len(standing()), (here / "decisions/platform/source.txt").read_text()) == (2, "../platform\n")


@pytest.mark.parametrize("place", [".claude/worktrees/one", "../../elsewhere"])
def test_a_parent_folders_decisions_hold_in_a_worktree(repositories, monkeypatch, place):
    git("worktree", "add", place, cwd="api")
    monkeypatch.chdir(Path("api", place))
    write("src/a.py", "import jwt\nprint(1)")
    assert sorted(flagged()) == ["rule src/a.py:1", "rule src/a.py:2"]
