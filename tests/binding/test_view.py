"""A clone is whole without an import, and two clones' decisions can be told apart."""

import re
import shutil
from pathlib import Path

import pytest

from decisionpack import Agent
from tests.support import ask, decide, dpack, prompt, questions, token


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def enter(name, *, with_records_of=()):
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / name)
        for other in with_records_of:
            shutil.copytree(tmp_path / other / "decisions", "decisions", dirs_exist_ok=True)

    return enter


@pytest.fixture
def fresh_clone(enter):
    decide("Invoices are numbered without gaps")
    dpack("supersede", decide("Receipts are sent by post"), "--custom", "Receipts are sent by email")
    dpack("revoke", decide("Refunds take a week"))
    ask(prompt())
    dpack("answer", "D-design-001", "A")
    dpack("export")
    enter("clone", with_records_of=["project"])


def found(*words):
    return [decision["id"] for decision in dpack("search", *words, "--json").json["decisions"]]


def test_every_reader_sees_the_records_and_writes_nothing(fresh_clone):
    assert (found("invoices"), found("DEC-002"), found("parcels")) == (["DEC-001"], ["DEC-002"], [])
    assert found() == ["D-design-001", "DEC-003", "DEC-002", "DEC-001"]
    assert "Receipts are sent by email" in dpack("show", "dec-002").out
    assert questions()["DEC-003"]["status"] == "revoked"
    assert [event["type"] for event in dpack("log", "DEC-002", "--json").json["events"]] == ["answered", "superseded"]
    assert dpack("wait", "D-design-001", "--timeout", 0, "--json").json["answer"]["text"] == "Use SQLite"
    with Agent("reader") as agent:
        assert agent.get("DEC-001").answer == agent.search("gaps")[0].answer == "Invoices are numbered without gaps"
    assert not Path(".decisionpack").exists()


def test_the_web_shows_them_and_changes_one(fresh_clone, serve):
    server = serve()
    with server.client(follow_redirects=True) as client:
        client.get(server.sign_in)
        listed = client.get("/decisions", params={"q": "invoices"}).text
        assert "Receipts" not in listed
        address = re.search(r'href="(/decisions/\w+)"', listed)[1]
        page = client.get(address).text
        assert "Invoices are numbered without gaps" in page
        hidden = dict(re.findall(r'"hidden" name="(\w+)" value="(.*?)"', page))
        assert "Saved DEC-001: revoked" in client.post(address, data=hidden | {"action": "revoke"}).text


def test_a_record_is_a_precedent_for_a_new_question(fresh_clone):
    hints = ask(prompt("the search index", id="D-design-007")).json["similar"]
    assert [(hint["id"], hint["contradicted_by_option"]) for hint in hints] == [("D-design-001", 2)]


@pytest.mark.parametrize("through_a_server", [False, True])
def test_new_aliases_go_past_those_in_the_records(fresh_clone, enter, serve, monkeypatch, through_a_server):
    if through_a_server:
        enter("server")
        monkeypatch.setenv("DECISIONPACK_TOKEN", token("tester", "person"))
        monkeypatch.setenv("DECISIONPACK_URL", serve().url)
        enter("clone")
    assert decide("Prices include tax") == "DEC-004"
    assert ask(prompt("billing")).json["id"] == "D-design-002"


@pytest.mark.parametrize("imported", [False, True])
def test_an_alias_that_two_clones_gave_out_is_told_apart_alike_in_both(enter, imported):
    for name, order in (("north", "Invoices are numbered without gaps"), ("south", "Prices include tax")):
        enter(name)
        decide(order, {"forbid": "oops", "in": ["*.py"]})
        dpack("export")
    seen = []
    for name, other in (("north", "south"), ("south", "north")):
        enter(name, with_records_of=[other])
        if imported:
            dpack("import")
        seen.append({decision["answer"]: decision["id"] for decision in dpack("brief", "--json").json["decisions"]})
    assert seen[0] == seen[1]
    ids = sorted(seen[0].values())
    assert len(set(ids)) == 2
    assert all(re.fullmatch("DEC-001-[0-9a-f]{4}", name) for name in ids)
    Path("a.py").write_text("oops")
    assert sorted(violation["id"] for violation in dpack("check", "--json", code=1).json["violations"]) == ids
    assert sorted(found()) == sorted(questions()) == ids
    assert all(name in dpack("revoke", "DEC-001", code=2).err for name in ids)
    for order, name in seen[0].items():
        assert order in dpack("show", name).out
        assert dpack("supersede", name, "--custom", f"{order}, always", "--json").json["id"] == name
        assert dpack("log", name, "--json").json["events"][-1]["alias"] == name
    dpack("export")
    dpack("verify")
    assert decide("Refunds take a week") == "DEC-002"
