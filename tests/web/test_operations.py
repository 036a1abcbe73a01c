"""What a token may do to the ledger through our own client."""

import pytest

from decisionpack.errors import InputError, NotAllowedError
from decisionpack.ledger import PersonLedger
from decisionpack.ledger.remote import RemoteLedger
from decisionpack.ledger.wire import OPERATIONS
from decisionpack.model import Actor, Reading
from decisionpack.service.operations import GUARDS
from tests.support import dpack, gap, output, statuses, token, write_plan


@pytest.fixture
def team(serve, monkeypatch, tmp_path):
    """Commands run with a person's token. The agent's client is returned."""
    monkeypatch.setenv("DECISIONPACK_DB", str(tmp_path / "server.db"))
    secrets = {role: token(role, role) for role in ("agent", "person")}
    url = serve().url
    monkeypatch.setenv("DECISIONPACK_URL", url)
    monkeypatch.setenv("DECISIONPACK_TOKEN", secrets["person"])
    agent = RemoteLedger(url, secrets["agent"], Actor(name="x", channel="test"))
    agent.secret = secrets["agent"]
    return agent


def test_only_declared_operations_can_be_called_and_each_has_a_guard(serve):
    assert GUARDS.keys() == OPERATIONS.keys()
    assert {name for name, one in OPERATIONS.items() if one.role == "person"} == {
        name for name in vars(PersonLedger) if not name.startswith("_")
    }
    with serve().client(headers={"Authorization": f"Bearer {token('lead', 'person')}"}) as client:
        assert {client.post(f"/api/v1/ledger/{name}", json={}).status_code for name in ("subscribe", "_append")} == {
            501
        }


def test_an_agents_reading_changes_nothing_of_a_persons(team):
    write_plan([gap("GET /a", severity="critical"), gap("GET /b")])
    dpack("run", code=3)
    dpack("answer", "GQ-002", "A")
    (state,), before = team.packs(), team.entries(None)
    altered = [
        entry.question.but(severity="info", text="Other", source=entry.question.source.but(text="Planted"))
        for entry in before
    ]
    for key in (state.key, state.key.but(checkout="remote elsewhere:/x")):
        for raised in ((), altered, ()):
            team.record_reading(
                Reading(key=key, questions=raised, gone_checkouts=(state.key.checkout,), live_branches=())
            )
        team.track(key, {"out": "/elsewhere"})
    assert team.entries(None) == before
    dpack("answer", "GQ-001", "A")
    assert output("decisions")["summary"]["total_questions"] == 2
    with pytest.raises(InputError, match="not reworded"):
        team.record_reading(Reading(key=state.key, questions=[altered[0].but(reworded_by="x")]))
    with pytest.raises(NotAllowedError):
        team.revoke("GQ-001")


def test_an_agent_runs_its_own_plan_and_a_person_speaks_for_the_same_checkout(team, monkeypatch):
    write_plan([gap("GET /a"), gap("GET /b")])
    with monkeypatch.context() as agents:
        agents.setenv("DECISIONPACK_TOKEN", team.secret)
        dpack("run", code=3)
        write_plan([gap("GET /b")])
        dpack("run", code=3)
    assert statuses() == {"GQ-001": "withdrawn", "GQ-002": "pending"}
    write_plan([])
    dpack("run")
    assert statuses()["GQ-002"] == "withdrawn"


def test_an_agents_token_imports_no_record_but_asks_nothing_that_one_answers(team, monkeypatch):
    write_plan([gap("GET /a")])
    dpack("run", "--db", "other.db", code=3)
    dpack("answer", "GQ-001", "A", "--db", "other.db")
    dpack("export", "--db", "other.db")
    monkeypatch.setenv("DECISIONPACK_TOKEN", team.secret)
    assert dpack("run", "--json").json["questions"][0]["status"] == "answered"
    assert "imported" not in {event["type"] for event in dpack("log", "--json").json["events"] if event["sequence"]}
