"""One contract for the ledger: on SQLite, on PostgreSQL, and through a server."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from decisionpack import Agent, NotFoundError, Person, RefusedError
from decisionpack.ledger.wire import OPERATIONS
from decisionpack.project import Project
from tests.compatibility.surface import released
from tests.support import ask, commit_all, decide, dpack, output, prompt, statuses, token, write

ID = "D-design-001"


@pytest.fixture(params=["sqlite", "postgres", "server"], autouse=True)
def _each_ledger(request, tmp_path, monkeypatch, serve):
    is_file = request.param == "sqlite"
    location = str(tmp_path / "ledger.db") if is_file else request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("DECISIONPACK_DB", location)
    if request.param == "server":
        monkeypatch.setenv("DECISIONPACK_TOKEN", token("tester", "person"))
        monkeypatch.setenv("DECISIONPACK_URL", serve().url)
        monkeypatch.delenv("DECISIONPACK_DB")
    yield
    dpack("verify", "--db", location, code=0)


def test_a_question_from_asking_to_revoking():
    odd = "NUL \0 100% \\ '; -- 검색"
    ask(prompt(context=odd, modules=["web"]), code=3)
    for command, status in (("defer", "deferred"), ("withdraw", "withdrawn")):
        dpack(command, ID, code=0)
        assert statuses() == {ID: status}
    assert ask(prompt(context=odd, modules=["web"], agent="second"), code=3).json["id"] == ID
    dpack("answer", ID, "--custom", odd, code=0)
    assert dpack("wait", ID, "--json", code=0).json["answer"]["text"] == odd
    dpack("rule", ID, "--forbid", "x", "--in", "*.py", code=0)
    write("a.py", "x")
    dpack("check", code=1)
    assert dpack("supersede", ID, "A", "--json", code=0).json["stale"]["agents"] == ["architect"]
    assert "Use SQLite" in dpack("brief", "--module", "web").out
    assert ID in dpack("search", "sqlite").out
    dpack("export", code=0)
    assert "3 already known" in dpack("import", code=0).out
    dpack("revoke", ID, code=0)
    assert dpack("stats", "--json").json["all"]["answered"] == 1
    assert dpack("log", "--json").json["events"][-1]["type"] == "revoked"


def test_a_conversation_a_stated_decision_and_a_verdict():
    commit_all()
    ask([prompt(assuming=0), prompt("next", id="D-design-002", only_if={"id": ID, "option": "A"})])
    dpack("discuss", ID, "Why not files?")
    dpack("respond", ID, "They need locks.", "--revise", write("new.json", prompt("storage")))
    dpack("answer", ID, "B")
    assert statuses() == {ID: "answered", "D-design-002": "withdrawn"}
    assert "went on with" in ask(prompt("third")).json["redo"][0]
    name = decide("Never log passwords")
    write("a.py", "import jwt\nlog(password)")
    dpack("answer", dpack("propose", name, "--rule", '{"forbid_import": ["jwt"]}', "--json", code=3).json["id"], "A")
    dpack("accept", name)
    verdicts = [{"id": name, "verdict": "broken", "evidence": "log(password)"}, {"id": ID, "verdict": "kept"}]
    dpack("check", "--reply", "-", stdin=json.dumps({"verdicts": verdicts}), code=1)
    dpack("overrule", name)
    dpack("check")
    assert name in dpack("search", "passw").out


def test_a_pack_run(example):
    dpack("run", "--modules", "stations", code=3)
    dpack("answer", "GQ-001", "A", code=0)
    assert output("decisions")["decided_by"] == "tester"
    dpack("run", code=3)
    assert len(statuses()) == 7


def test_askers_at_once_get_their_own_ids_and_the_first_answer_wins():
    with Agent("one") as agent, Person() as person, ThreadPoolExecutor(12) as pool:
        with pytest.raises(NotFoundError):
            agent.get(ID)
        agent.ask_prompts([prompt("first")])
        names = list(pool.map(lambda number: agent.ask_prompts([prompt(f"part{number % 6}")])[0].id, range(12)))
        assert names[:6] == names[6:]
        assert len(set(names)) == 6
        waiter = pool.submit(agent.wait, ID, 60)
        racers = [pool.submit(person.answer, ID, text=f"answer {number}") for number in range(6)]
        (winner,) = [racer.result() for racer in racers if not isinstance(racer.exception(), RefusedError)]
        assert waiter.result().answer == winner.answer


def test_every_operation_gives_what_the_first_release_did(here):
    """The released client's requests, which cover each of its operations, are made on each kind of ledger."""
    exchanges = released("client")["exchanges"]
    assert {exchange["operation"] for exchange in exchanges} == released("client")["accepts"].keys()
    with closing(Project.find(here)) as project:
        ledger = project.as_person("cli")
        for exchange in exchanges:
            operation = OPERATIONS[exchange["operation"]]
            result = getattr(ledger, operation.name)(**dict(operation.arguments.model_validate(exchange["request"])))
            expected = operation.read_reply(json.dumps(exchange["reply"]).encode())
            assert comparable(operation, result) == comparable(operation, expected), operation.name


def comparable(operation, result):
    """Without what differs between any two ledgers: random ids, times, and who acted."""
    text = re.sub(
        r"[qd]_[0-9a-f]{20}|\d{4}-\d\d-\d\dT[\d:.]+|, by token", "", operation.write_reply(result, 1).decode()
    )
    value = json.loads(text.replace('"lead"', '"tester"'))
    return sorted(value, key=str) if operation.name in ("pack_entries", "decision_ids") else value
