"""What was written against a release, or stored by it, keeps working."""

import shutil
from pathlib import Path

import pytest

from tests.compatibility.surface import (
    RELEASED,
    RELEASES,
    broken,
    copy_ledger,
    copy_project,
    flags,
    python_api,
    released,
    tool_schemas,
)
from tests.support import ask, commit_all, dpack, flagged, output, questions, scan, snapshot, statuses, write

# Only a match of prose raised this conflict, so a later release need not.
FOUND_BY_WORDING = {"b3a909110fdac5875bca"}


@pytest.fixture
def answered(release):
    copy_project(release)
    copy_ledger(release)


def test_a_lost_or_changed_part_is_noticed_and_an_addition_is_not():
    before = {"enum": ["a", "b"], "required": ["x"], "type": "object", "default": 1, "title": "Old"}
    assert list(broken(before, before | {"enum": ["c", "b", "a"], "required": [], "title": "New", "more": 1})) == []
    assert len(list(broken(before, {"enum": ["a"], "required": ["x", "y"], "type": "array"}))) == 4


def losses(name, now):
    return [loss for release in RELEASES for loss in broken(released(name, release), now, release)]


@pytest.mark.parametrize(("name", "current"), [("flags", flags), ("python", python_api)])
def test_commands_and_the_python_api(name, current):
    assert losses(name, current()) == []


@pytest.mark.anyio
async def test_mcp_tools():
    assert losses("tools", await tool_schemas()) == []


def test_the_openapi_document(serve):
    with serve().client() as client:
        assert losses("openapi", client.get("/api/v1/openapi.json").json()) == []


def declared(scanned):
    return [item for item in scanned["items"] if item["fingerprint"] not in FOUND_BY_WORDING]


def test_a_plan_gives_the_same_items_and_fingerprints(release):
    copy_project(release)
    before, now = released("scan", release), dpack("scan", "--json").json
    assert [item["fingerprint"] for item in declared(now)] == [item["fingerprint"] for item in declared(before)]
    assert list(broken(before | {"items": declared(before)}, now)) == []


def test_an_agents_question_keeps_its_fingerprint_and_wording(release):
    asked = released("asked", release)
    ask(asked["prompts"])
    identities = [{key: question[key] for key in ("fingerprint", "wording")} for question in questions().values()]
    assert identities == asked["identities"]


def test_promise_nothing_answered_is_asked_again_after_an_upgrade(release, answered):
    before = statuses()
    dpack("run")
    ask(released("asked", release)["prompts"], code=0)
    assert statuses() == before
    assert output("decisions")["summary"]["total_questions"] >= len(declared(released("scan", release)))
    dpack("verify")


def test_looking_leaves_a_released_ledger_as_it_is(answered):
    before = Path(".decisionpack/ledger.db").read_bytes()
    assert all(item["decided"] for item in scan())
    dpack("brief")
    assert Path(".decisionpack/ledger.db").read_bytes() == before


def test_released_records_are_written_again_byte_for_byte(release, answered):
    records = RELEASED / release / "decisions"
    dpack("export", "--out", "copy")
    assert sorted(snapshot("copy").values()) == sorted(snapshot(records).values())
    assert "Imported 0 decisions" in dpack("import", records).out


@pytest.mark.parametrize("release", ["0.1.0"])
def test_released_decisions_still_bind_and_are_applied(answered):
    overruled = {one["path"] for one in dpack("check", "--json", code=1).json["violations"]}
    assert overruled == {"specs/002-payments/plan.md", "specs/002-payments/spec.md"}
    dpack("apply", "--yes")
    assert "\nAccepted\n" in Path("docs/adr/0001-charts.md").read_text()
    assert "MUST be warned by radio\n" in Path("specs/001-moorings/spec.md").read_text()


@pytest.mark.parametrize("release", ["0.2.0"])
class TestFormat2:
    @pytest.fixture
    def expected(self, release):
        """The project is committed, and then changed as it was when a model judged it."""
        copy_project(release)
        commit_all()
        expected = released("expected", release)
        for path, text in expected["change"].items():
            write(path, text)
        return expected

    def answers(self):
        return {decision["id"]: decision["answer"] for decision in dpack("brief", "--json").json["decisions"]}

    def test_every_question_is_listed_as_it_was(self, release, answered):
        assert list(broken(released("listed", release), questions())) == []

    def test_rules_accepted_violations_and_verdicts_hold(self, release, expected):
        copy_ledger(release)
        assert sorted(flagged()) == sorted(expected["flagged"])
        assert (self.answers(), statuses()) == (expected["answers"], expected["statuses"])

    def test_its_verdicts_outlast_the_commit_until_they_are_overruled(self, release, expected):
        copy_ledger(release)
        commit_all()
        assert sorted(flagged()) == sorted(expected["flagged"])
        violations = dpack("check", "--json", code=1).json["violations"]
        (name,) = (violation["id"] for violation in violations if violation["kind"] == "judged")
        dpack("overrule", name)
        assert not any(place.startswith("judged") for place in flagged())

    def test_the_records_alone_bind_a_clone(self, release, expected):
        shutil.copytree(RELEASED / release / "decisions", "decisions")
        by_rules = sorted(place for place in expected["flagged"] if place.startswith("rule"))
        assert sorted(flagged()) == by_rules
        dpack("import")
        assert (sorted(flagged()), self.answers()) == (by_rules, expected["answers"])

    def test_what_was_adopted_declined_or_reviewed_is_not_offered_again(self, answered):
        assert dpack("adopt", "--json").json == {"decisions": [], "changed": []}
        assert dpack("review", "--json").json["documents"] == []

    def test_what_was_open_goes_on(self, answered):
        dpack("answer", "D-design-005", "B")
        assert "went on with “Weekdays”" in dpack("brief").out
        dpack("answer", "D-design-006", "A")
        (proposal,) = dpack("list", "--json").json["questions"]
        dpack("answer", proposal["id"], "A")
        write("desk.log", "")
        assert "rule desk.log:1" in flagged()
        dpack("verify")
