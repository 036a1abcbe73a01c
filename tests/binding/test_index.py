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
