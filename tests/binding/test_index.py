"""The `decisions/` folder, as a teammate reads it on a code host."""

import re
from pathlib import Path

import pytest

from tests.support import ask, commit_all, decide, dpack, flagged, git, prompt, write

INDEX = Path("decisions/README.md")


@pytest.fixture(autouse=True)
def _exporting():
    commit_all(write("decisionpack.toml", "export = true").parent)


def test_it_lists_what_stands_by_area_with_links_and_is_never_read_back():
    decide("Never write TODO <b>here</b>", {"forbid": "TODO", "in": ["**"]})
    decide("Routes are thin", options=["--paths", "src/routes/**"])
    dpack("revoke", decide("Use tabs"))
    ask(prompt())
    dpack("answer", "D-design-001", "--custom", "Not an issue")
    text = INDEX.read_text()
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == ["Everywhere", "src/routes"]
    links = re.findall(r"\[(DEC-\d+)\]\((.*?)\)", text)
    assert [(name, Path("decisions", file).is_file()) for name, file in links] == [("DEC-001", True), ("DEC-002", True)]
    assert ("<b>" in text, len(list(Path("decisions/closed").iterdir()))) == (False, 3)
    assert (flagged(), dpack("list").err) == ([], "No question is open.\n")
    assert dpack("adopt", "--read", "--json").json["documents"] == []
    assert dpack("adopt", "--json").json["decisions"] == []


@pytest.mark.parametrize("has_an_index", [True, False])
def test_two_branches_that_each_add_a_decision_merge(has_an_index):
    if has_an_index:
        decide("Be brief")
        commit_all()
    for name in ("one", "two"):
        git("checkout", "-qb", name, "main")
        decide(f"Use {name}")
        commit_all()
    assert "Use one" not in INDEX.read_text()
    git("merge", "--no-edit", "one")
    merged = INDEX.read_text()
    assert (merged.count("Use one"), merged.count("Use two"), merged.count("# Decisions")) == (1, 1, 1)


def test_a_readme_that_a_person_wrote_stays():
    write(INDEX, "# Ours\n")
    decide("Be brief")
    assert (INDEX.read_text(), "Be brief" in Path("decisions/INDEX.md").read_text()) == ("# Ours\n", True)


def test_every_kind_of_change_is_written_as_it_is_decided():
    name = decide("No JWT")
    dpack("rule", name, "--rule", '{"forbid_import": ["jwt"]}')
    dpack("rule", name, "--core")
    assert ("core · checked" in INDEX.read_text(), "exported" in dpack("list").err) == (True, False)


def test_a_folder_that_cannot_be_written_loses_no_decision():
    write("decisions", "a file")
    assert "saved, but not exported" in dpack("decide", "Be brief").err
    assert "Be brief" in dpack("brief").out


def test_conflict_markers_are_named():
    decide("Be brief")
    (record,) = Path("decisions").glob("*-d_*.md")
    write(record, record.read_text().replace("alias:", "<<<<<<< HEAD\nalias: X\n=======\nalias:", 1))
    assert all(part in dpack("check", code=2).err for part in (record.name, "line 3", "conflict markers", "--ours"))


@pytest.mark.parametrize(("own", "is_written"), [("[catalogue]\n", True), ("export = false\n", False)])
def test_setup_turns_exporting_on_unless_a_person_has_turned_it_off(own, is_written):
    settings = write("decisionpack.toml", own)
    dpack("setup", "claude")
    decide("Be brief")
    dpack("setup", "claude", "--remove")
    assert (INDEX.exists(), settings.read_text()) == (is_written, own)


def test_a_revoked_decisions_record_moves_aside_and_that_fails_no_check():
    name = decide("Use tabs")
    commit_all()
    dpack("revoke", name)
    assert (list(Path("decisions").glob("*-d_*")), flagged("--since", "HEAD")) == ([], [])
    git("add", "-A")
    assert flagged("--staged") == []


def on_two_branches(*commands):
    commit_all()
    for name, command in zip(("one", "two"), commands, strict=True):
        git("checkout", "-qb", name, "main")
        dpack("--db", f"../{name}.db", *command)
        commit_all()
    git("merge", "--no-edit", "one")


@pytest.mark.parametrize("imports", [False, True])
@pytest.mark.parametrize(
    ("other", "stands"),
    [
        (("supersede", "DEC-001", "--custom", "No tokens", "--keep-rules"), ["No tokens"]),
        (("rule", "DEC-001", "--rule", '{"forbid_import": ["jose"]}'), ["No JWT"]),
        (("revoke", "DEC-001"), []),
    ],
)
def test_an_amendment_on_one_branch_and_a_change_on_another_are_combined(other, stands, imports):
    write("a.py", "import jwt")
    decide("No JWT", {"forbid_import": ["jwt"]})
    on_two_branches(("accept", "DEC-001"), other)
    if imports:
        dpack("import")
    write("b.py", "import jwt")
    assert [one["answer"] for one in dpack("brief", "--json").json["decisions"]] == stands
    assert (flagged(), dpack("list", "--json").json["questions"]) == (["rule b.py:1"] * len(stands), [])
    dpack("export")
    assert re.findall(r"^- (.*) \(", INDEX.read_text(), re.MULTILINE) == stands


def test_rival_answers_that_came_with_a_merge_reach_the_inbox():
    decide("Use A")
    on_two_branches(("supersede", "DEC-001", "--custom", "Use B"), ("supersede", "DEC-001", "--custom", "Use C"))
    assert "DEC-001 has 2 different answers" in dpack("inbox", code=3).out


def test_changes_to_neighbours_merge_into_a_true_index_and_a_false_one_is_named():
    for name in ("Use A", "Use B"):
        decide(name)
    before = INDEX.read_text()
    on_two_branches(("supersede", "DEC-001", "--custom", "Use Aa"), ("supersede", "DEC-002", "--custom", "Use Bb"))
    assert re.findall(r"^- (.*) \(", INDEX.read_text(), re.MULTILINE) == ["Use Aa", "Use Bb"]
    assert "index" not in dpack("check").err
    write(INDEX, INDEX.read_text() + before)
    assert "index" in dpack("check").err


def test_another_branchs_decisions_are_left_to_that_branch():
    decide("Be brief")
    commit_all()
    git("checkout", "-qb", "trial")
    dpack("revoke", "DEC-001")
    decide("Be bold")
    commit_all()
    git("checkout", "-q", "main")
    assert ("exported" in dpack("list").err, "Wrote 0" in dpack("export").out, git("status", "-s")) == (False, True, "")


def test_two_people_who_settle_one_conflict_differently_are_asked_again():
    decide("Use tabs")
    on_two_branches(*(("supersede", "DEC-001", "--custom", f"Use {width} spaces") for width in (2, 4)))
    merged = git("rev-parse", "HEAD").strip()
    for name in ("A", "B"):
        git("checkout", "-qb", name, merged)
        dpack("--db", f"../{name}.db", "import")
        dpack("--db", f"../{name}.db", "answer", "CQ-001", name)
        commit_all()
    git("merge", "--no-edit", "A")
    assert "different answers" in dpack("check", code=1).out


def test_two_new_scopes_are_rivals():
    decide("No TODO", {"forbid": "TODO"}, options=["--paths", "src/**"])
    on_two_branches(*(("rule", "DEC-001", "--paths", f"{folder}/**") for folder in ("api", "web")))
    assert "different answers" in dpack("check", code=1).out
