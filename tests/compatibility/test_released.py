"""What was written against the last release, or stored by it, keeps working."""

import shutil
from pathlib import Path

import pytest

from tests.compatibility.surface import RELEASED, broken, flags, python_api, released, tool_schemas
from tests.support import ask, dpack, output, questions, scan, snapshot, statuses


@pytest.fixture
def harbour(here):
    return shutil.copytree(RELEASED / "project", here, dirs_exist_ok=True)


@pytest.fixture
def answered(harbour):
    Path(".decisionpack").mkdir()
    shutil.copy(RELEASED / "answered.db", ".decisionpack/ledger.db")


def test_a_lost_or_changed_part_is_noticed_and_an_addition_is_not():
    before = {"enum": ["a", "b"], "required": ["x"], "type": "object", "default": 1, "title": "Old"}
    assert list(broken(before, before | {"enum": ["c", "b", "a"], "required": [], "title": "New", "more": 1})) == []
    assert len(list(broken(before, {"enum": ["a"], "required": ["x", "y"], "type": "array"}))) == 4


@pytest.mark.parametrize(("name", "current"), [("flags", flags), ("python", python_api)])
def test_commands_and_the_python_api(name, current):
    assert list(broken(released(name), current())) == []


@pytest.mark.anyio
async def test_mcp_tools():
    assert list(broken(released("tools"), await tool_schemas())) == []


def test_the_openapi_document(serve):
    with serve().client() as client:
        assert list(broken(released("openapi"), client.get("/api/v1/openapi.json").json())) == []


def test_a_plan_gives_the_same_items_and_fingerprints(harbour):
    before, now = released("scan"), dpack("scan", "--json").json
    assert [item["fingerprint"] for item in now["items"]] == [item["fingerprint"] for item in before["items"]]
    assert list(broken(before, now)) == []


def test_an_agents_question_keeps_its_fingerprint_and_wording():
    ask(released("asked")["prompts"])
    identities = [{key: one[key] for key in ("fingerprint", "wording")} for one in questions().values()]
    assert identities == released("asked")["identities"]


def test_promise_nothing_answered_is_asked_again_after_an_upgrade(answered):
    before = statuses()
    dpack("run")
    ask(released("asked")["prompts"], code=0)
    assert statuses() == before
    assert output("decisions")["summary"]["total_questions"] == len(released("scan")["items"])
    dpack("verify")


def test_released_decisions_still_bind_and_are_applied(answered):
    overruled = {one["path"] for one in dpack("check", "--json", code=1).json["violations"]}
    assert overruled == {"specs/002-payments/plan.md", "specs/002-payments/spec.md"}
    dpack("apply", "--yes")
    assert "\nAccepted\n" in Path("docs/adr/0001-charts.md").read_text()
    assert "MUST be warned by radio\n" in Path("specs/001-moorings/spec.md").read_text()


def test_looking_leaves_a_released_ledger_as_it_is(answered):
    before = Path(".decisionpack/ledger.db").read_bytes()
    assert all(item["decided"] for item in scan())
    dpack("brief")
    assert Path(".decisionpack/ledger.db").read_bytes() == before


def test_released_records_are_written_again_byte_for_byte(answered):
    dpack("export")
    assert sorted(snapshot("decisions").values()) == sorted(snapshot(RELEASED / "decisions").values())
    assert "Imported 0 decisions" in dpack("import", RELEASED / "decisions").out
