"""What is no change of mind leaves a decision its author."""

import json

import pytest

from tests.support import commit_all, decide, dpack, git, questions, write

RULE = {"forbid_import": ["jwt"]}
ORDER = "Keep sessions on the server"


@pytest.fixture
def name(monkeypatch):
    commit_all(write("a.py", "import jwt\n").parent)
    name = decide(ORDER, RULE)
    monkeypatch.setenv("DECISIONPACK_USER", "lead")
    return name


def credit(name):
    answer = questions()[name]["answer"]
    return answer["decided_by"], answer.get("amended_by")


@pytest.mark.parametrize(
    "command",
    [
        ["accept", "DEC-001"],
        ["rule", "DEC-001", "--core"],
        ["rule", "DEC-001", "--paths", "app/**"],
        ["rule", "DEC-001", "--clear"],
        ["decide", ORDER, "--reason", "They can be revoked"],
        ["supersede", "DEC-001", "--custom", ORDER, "--reason", "They can be revoked"],
    ],
)
def test_the_author_stays_and_the_history_says_who_amended_it_also_in_a_clone(
    name, command, here, tmp_path, monkeypatch
):
    dpack(*command)
    assert (credit(name), "amended by lead" in dpack("log", name).out) == (("tester", "lead"), True)
    dpack("export")
    commit_all()
    git("clone", "-q", here, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setenv("DECISIONPACK_USER", "newcomer")
    for step in ("list", "import"):
        dpack(step)
        assert (credit(name), "amended by lead" in dpack("log", name).out) == (("tester", "lead"), True)


def test_confirming_proposed_rules_amends_and_a_change_of_mind_has_a_new_author(name):
    proposal = dpack("propose", name, "--rule", json.dumps({"forbid_import": ["jose"]}), "--json", code=3).json["id"]
    dpack("answer", proposal, "A")
    assert credit(name) == ("tester", "lead")
    dpack("supersede", name, "--custom", "Keep sessions in cookies")
    assert credit(name) == ("lead", None)
