"""An agent's questions, through the command line and Python."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import decisionpack
from decisionpack import Agent, Option, Person, RefusedError
from decisionpack.ledger import Ledger
from tests.support import ROOT, ask, dpack, finish, gap, prompt, questions, start, statuses, write, write_plan

ID = "D-design-001"


def test_every_timer_lapses_and_the_question_is_still_pending():
    for done in (ask(prompt(), "--wait", 0.1), dpack("wait", ID, "--timeout", 0.1, "--json", code=3)):
        assert (done.code, done.json["status"], done.json["answer"]) == (3, "pending", None)
        assert "don't assume an answer" in done.err


@pytest.mark.parametrize("reply", [[""], [" "], ["{}"], ["--custom", ""], ["--custom", " \n"], ["--custom", "{}"], []])
def test_an_empty_reply_is_refused(reply):
    ask(prompt())
    dpack("answer", ID, *reply, stdin="", code=2)
    assert statuses() == {ID: "pending"}


def test_a_new_process_collects_the_answer_of_a_killed_asker():
    asker = start("ask", write("prompt.json", prompt()), "--wait", 600)
    assert ID in asker.stderr.readline()
    asker.kill()
    finish(asker)
    dpack("answer", ID, "2", "--reason", "Growth", code=0)
    done = finish(start("wait", ID, "--json"))
    assert (done.code, done.json["answer"]["text"], done.json["answer"]["reason"]) == (0, "Use PostgreSQL", "Growth")
    assert ask(prompt(agent="second"), code=0).json == done.json


def test_twenty_agents_with_one_id_each_get_their_own_answer():
    askers = [start("ask", write(f"{n}.json", prompt(f"part{n}")), "--wait", 170, "--json") for n in range(20)]
    for asker in askers:
        assert "Asked" in asker.stderr.readline()
    assert sorted(questions()) == [f"D-design-{number:03}" for number in range(1, 21)]
    for name, question in questions().items():
        dpack("answer", name, "--custom", question["context"], code=0)
    assert [finish(asker).json["answer"]["text"] for asker in askers] == [f"I am designing part{n}." for n in range(20)]


def test_two_people_answering_at_once_make_one_decision():
    ask(prompt())
    results = list(map(finish, [start("answer", ID, choice) for choice in "AB"]))
    assert sorted(done.code for done in results) == [0, 1]
    assert questions()[ID]["answer"]["text"] in max(results, key=lambda done: done.code).err


def test_ids_are_made_from_the_phase_and_go_past_999():
    unnamed = {key: value for key, value in prompt(phase="Déjà vu 2").items() if key != "id"}
    asked = ask(
        [unnamed, prompt("a", id="D-design-999"), prompt("b", id="D-design-999"), prompt("c", id="D-design-999")]
    )
    assert [one["id"] for one in asked.json["questions"]] == [
        "D-dejavu-001",
        "D-design-999",
        "D-designa-001",
        "D-designa-002",
    ]


def test_a_second_agent_joins_the_question_and_may_raise_its_severity():
    ask(prompt())
    ask(prompt(agent="second", severity="high"))
    assert [(one["agents"], one["severity"]) for one in questions().values()] == [(["architect", "second"], "critical")]


def test_a_similar_decision_is_a_hint_and_never_an_answer():
    ask(
        [
            prompt("the storage of orders"),
            prompt(context="Pick a font.", options=[{"label": x, "description": x} for x in ("Serif", "Sans")]),
        ]
    )
    for name in statuses():
        dpack("answer", name, "A", code=0)
    reply = ask(prompt("where orders are stored"), code=3).json
    assert [(hint["id"], hint["answer"]) for hint in reply["similar"]] == [(ID, "Use SQLite")]
    assert f"Option 2 contradicts the standing decision {ID}: Use SQLite" in dpack("show", reply["id"]).out
    assert [one["id"] for one in dpack("search", "fonts", "--json").json["decisions"]] == ["D-design-002"]


def test_deferring_and_withdrawing_release_a_waiter_and_can_be_undone():
    for command, code, status in (("withdraw", 1, "withdrawn"), ("defer", 3, "deferred")):
        waiter = start("ask", write("prompt.json", prompt()), "--wait", 170, "--json")
        waiter.stderr.readline()
        dpack(command, ID, "--reason", "Monday", code=0)
        done = finish(waiter)
        assert (done.code, done.json["id"], done.json["status"], done.json["remark"]) == (code, ID, status, "Monday")
    dpack("wait", ID, code=3)
    dpack("answer", ID, "1", code=0)
    dpack("withdraw", ID, code=1)


def test_a_packs_question_cant_be_withdrawn_and_holds_the_run_when_deferred():
    write_plan([gap("GET /a")])
    dpack("run", code=3)
    dpack("withdraw", "GQ-001", code=1)
    dpack("defer", "GQ-001", code=0)
    dpack("run", code=3)
    assert "can't be written as an SDP" in dpack("show", "GQ-001", "--format", "sdp", code=2).err


def test_one_damaged_question_never_breaks_the_inbox():
    ask([prompt("a"), prompt("b")])
    with closing(sqlite3.connect(".decisionpack/ledger.db", isolation_level=None)) as connection:
        connection.execute("UPDATE dpack_questions SET body = '{' WHERE number = 1")
    listed = dpack("inbox", code=3).out
    assert "damaged" in listed
    assert "I am designing b." in listed


def test_one_of_three_is_answered_and_the_person_quits(terminal):
    write_plan([gap("GET /a", severity="info")])
    dpack("run", code=3)
    ask([prompt("a"), prompt("b", severity="critical")])
    session = terminal("inbox")
    session.choose("2")
    session.reply("Choose 1-", "q")
    assert session.exit_code() == 3
    assert statuses() == {"D-design-002": "answered", ID: "pending", "GQ-001": "pending"}


def test_a_watching_inbox_shows_new_questions(terminal):
    session = terminal("inbox", "--watch")
    session.wait_for("Watching")
    ask(prompt())
    session.choose("1")
    session.wait_for("Watching")
    session.process.sendintr()
    assert session.exit_code() == 0


@pytest.mark.anyio
async def test_the_python_api():
    options = [Option(label="Use tabs", impact="Wide."), Option(label="Use spaces", impact="Usual.")]
    with Agent("stylist") as agent, Person() as person:
        asked = agent.ask("Which indent?", context="Formatting.", options=options, recommend=1, because="Most do.")
        assert (asked.id, asked.status, asked.answer) == ("D-general-001", "pending", None)
        assert agent.wait(asked.id, timeout=0.01).answer is None
        assert [entry.id for entry in agent.open_questions()] == [asked.id]
        waiting = asyncio.create_task(agent.wait_async(asked.id))
        await asyncio.to_thread(person.answer, asked.id, "B")
        assert (await waiting).answer == agent.search("indent")[0].answer == "Use spaces"
        with pytest.raises(RefusedError):
            person.answer(asked.id, "A")
        assert not hasattr(agent, "answer")


@pytest.mark.anyio
@pytest.mark.parametrize("turns", range(6))
async def test_a_wait_can_be_cancelled_at_any_moment(turns, monkeypatch):
    ask(prompt())
    subscribe, subscribed = Ledger.subscribe, asyncio.Event()
    monkeypatch.setattr(Ledger, "subscribe", lambda *arguments: subscribed.set() or subscribe(*arguments))
    with Agent("stylist") as agent:
        waiting = asyncio.create_task(agent.wait_async(ID, timeout=3))
        await subscribed.wait()
        for _ in range(turns):
            await asyncio.sleep(0)
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting


def test_every_export_resolves():
    assert [getattr(decisionpack, name).__name__ for name in decisionpack.__all__] == decisionpack.__all__


@pytest.mark.parametrize("script", ["langgraph_agent.py", "pydantic_ai_agent.py"])
def test_framework_examples_pause_and_resume(script):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, ROOT / "examples" / script], **pipes)
    assert process.stdout.readline() == "Waiting for D-general-001\n"
    dpack("answer", "D-general-001", "B", code=0)
    assert "Use Kafka" in finish(process).out
