"""Remarks, several choices, questions that wait for another, and assumptions."""

import json
from pathlib import Path

import pytest
from mcp_types import ElicitResult

from tests.mcp_client import connect
from tests.support import ask, dpack, finish, flagged, gap, prompt, questions, start, statuses, write, write_plan

ID, SECOND, THIRD = (f"D-design-00{number}" for number in (1, 2, 3))


def offering(*labels, **more):
    options = [{"label": label, "description": "x", "rules": [{"forbid_import": [label.lower()]}]} for label in labels]
    return prompt(options=options, **more)


def waited(*options, code=3):
    return dpack("wait", ID, "--json", *options, code=code).json


def test_a_remark_ends_a_wait_once_decides_nothing_and_is_kept_in_the_record(db):
    ask(prompt())
    waiter = start("wait", ID, "--json")
    dpack("discuss", ID, "How large will it get?")
    done = finish(waiter)
    (message,) = done.json["messages"]
    assert (done.code, done.json["status"], message["by"], message["text"]) == (
        3,
        "pending",
        "tester",
        "How large will it get?",
    )
    waiter = start("wait", ID, "--json")
    for _ in range(2):
        dpack("respond", ID, "About 2 GB.")
    dpack("answer", ID, "A")
    assert [message["by"] for message in finish(waiter).json["messages"]] == ["tester", "architect"]
    dpack("export")
    assert "architect: About 2 GB." in next(Path("decisions").rglob("*-d_*.md")).read_text()
    dpack("discuss", ID, "Too late", code=1)
    dpack("verify")


def test_a_revised_question_keeps_its_id_under_both_wordings_and_refuses_an_answer_to_the_old():
    ask(prompt())
    wording = questions()[ID]["wording"]
    dpack("respond", ID, "Here are others.", "--revise", write("new.json", offering("Files", "Redis")))
    assert [option["label"] for option in questions()[ID]["options"]] == ["Files", "Redis"]
    assert [one["id"] for one in ask([prompt(), offering("Files", "Redis")]).json["questions"]] == [ID, ID]
    dpack("answer", ID, "A", "--wording", wording, code=1)


def test_a_plans_question_keeps_its_thread_through_reruns():
    write_plan([gap("GET /a")])
    dpack("run", code=3)
    dpack("discuss", "GQ-001", "Who calls it?")
    write_plan([gap("GET /a", severity="critical")])
    dpack("run", code=3)
    assert dpack("wait", "GQ-001", "--json", code=3).json["messages"][0]["text"] == "Who calls it?"


def test_several_choices_bring_each_ones_rules_and_are_a_custom_answer_in_an_sdp():
    write("a.py", "import one\nimport two\nimport three")
    ask([offering("One", "Two", "Three", multiple=True), offering("One", "Two", "Three")])
    dpack("answer", SECOND, "A,C", code=2)
    dpack("answer", ID, "c, 1")
    assert (flagged(), waited(code=0)["answer"]["options"]) == (["rule a.py:1", "rule a.py:3"], ["A", "C"])
    resolution = dpack("show", ID, "--format", "sdp").json["resolution"]
    assert (resolution["selected_option"], resolution["custom_response"]) == (None, "One; Three")


@pytest.mark.parametrize(("label", "code"), [("Other", 2), ("Something else (say what)", 2), ("Other users see it", 0)])
def test_a_catch_all_option_asks_for_words(label, code):
    ask(prompt(options=[{"label": name, "description": "x"} for name in ("Nobody", label)]))
    dpack("answer", ID, "B", code=code)
    if code:
        assert dpack("answer", ID, "B", "--value", "Admins", "--json").json["answer"]["text"] == f"{label}: Admins"


@pytest.fixture
def chain(db):
    ask(prompt("taken"))
    dpack("withdraw", ID)
    follower = prompt("a driver", id="D-design-008", only_if={"id": ID, "option": "A"})
    return [
        one["id"]
        for one in ask([prompt(), follower, prompt("a pool", only_if={"id": "D-design-008", "option": "B"})]).json[
            "questions"
        ]
    ]


def test_a_question_waits_is_withdrawn_when_moot_and_returns_after_a_supersede(chain):
    first, second, third = chain
    assert (first, questions()[second]["waits_for"]) == (SECOND, first)
    assert "Answer that one first" in dpack("answer", second, "A", code=1).err
    dpack("answer", first, "B")
    assert [statuses()[name] for name in chain] == ["answered", "withdrawn", "withdrawn"]
    assert "the answer is “Use PostgreSQL”" in dpack("wait", second, "--json", code=1).json["remark"]
    assert ask(prompt("a driver", only_if={"id": first, "option": "A"}), code=1).json["id"] == second
    dpack("supersede", first, "A")
    assert [questions()[name].get("waits_for") for name in chain] == [None, None, second]
    dpack("answer", second, "B")
    dpack("answer", third, "A")
    dpack("verify")


def test_the_brief_says_when_the_answer_that_a_decision_rested_on_has_changed(chain):
    for name in chain[:2]:
        dpack("answer", name, "A")
    assert "applies only if" not in dpack("brief").out
    dpack("supersede", chain[0], "B")
    assert f"It applies only if {chain[0]} is “Use SQLite”, but that is now “Use PostgreSQL”" in dpack("brief").out
    dpack("revoke", chain[0])
    assert "but that is no longer decided" in dpack("brief").out


def test_own_words_leave_the_follower_to_the_person_and_a_wrong_condition_is_refused(chain):
    dpack("answer", chain[0], "--custom", "Whatever is simplest")
    dpack("answer", chain[1], "A")
    assert "no option 'D'" in ask(prompt("x", only_if={"id": chain[0], "option": "D"}), code=2).err
    assert "no question" in ask(prompt("x", only_if={"id": "D-none-001", "option": "A"}), code=2).err


@pytest.mark.parametrize("choice", ["A", "B"])
def test_an_assumption_decides_nothing_and_must_be_redone_if_the_person_chooses_otherwise(choice):
    ask(prompt())
    assert ask(prompt(assuming=0)).json["status"] == "pending"
    assert "going on with “Use SQLite”" in dpack("show", ID).out
    briefed = dpack("brief", "--json").json
    assert (briefed["decisions"], ID in briefed["notes"][0]) == ([], True)
    dpack("answer", ID, choice)
    told = [dpack("brief").out, str(ask(prompt("next")).json), str(waited(code=0))]
    assert ["went on with “Use SQLite”" in text for text in told] == [choice == "B"] * 3
    assert "redo" not in ask(prompt("next")).json
    dpack("respond", ID, "Redone.", code=0 if choice == "B" else 1)
    assert "Redo" not in dpack("brief").out


def test_each_agent_says_for_itself_that_its_work_is_redone():
    for agent, assumed in (("right", 1), ("api", 0), ("web", 0)):
        ask(prompt(agent=agent, assuming=assumed))
    dpack("answer", ID, "B")
    for unclear in ([], ["--agent", "right"], ["--agent", "newcomer"]):
        assert "work of api and web" in dpack("respond", ID, "Redone.", *unclear, code=1).err
    dpack("respond", ID, "Redone.", "--agent", "api", code=0)
    dpack("respond", ID, "Redone, as I said.", "--agent", "api", code=1)
    briefed = dpack("brief").out
    assert ("api went on" in briefed, "web went on" in briefed) == (False, True)
    dpack("respond", ID, "I took it over.", "--agent", "newcomer", code=0)
    assert "Redo" not in dpack("brief").out
    dpack("supersede", ID, "A")
    assert "api went on with “Use PostgreSQL”" in str(waited("--agent", "api", code=0))


@pytest.mark.parametrize("choice", ["2", "3"])
def test_the_terminal_asks_whether_a_question_is_meant_as_the_answer(terminal, choice):
    write("specs/001-a/spec.md", "# A\n\n- **FR-001**: Holds MUST last [NEEDS CLARIFICATION: how long?]\n")
    session = terminal("inbox")
    session.reply("Choose 1-", choice)
    session.reply("> ", "What do others do? Tell me.")
    session.reply("a this is my answer", "r")
    assert (session.exit_code(), statuses()) == (3, {"CQ-001": "pending"})
    assert "What do others do?" in dpack("show", "CQ-001").out


def test_the_inbox_gives_no_all_clear_for_a_plan_that_it_could_not_read():
    write_plan()
    write("agent_output/reconciliation/traceability.json", '{"chains": [')
    said = dpack("inbox", code=1).err
    assert ("may still hold questions" in said, "No question is open" in said) == (True, False)


def test_in_the_terminal(terminal):
    ask(
        [
            prompt(),
            offering("One", "Two", "Three", multiple=True, id=SECOND),
            prompt("x", only_if={"id": SECOND, "option": "B"}),
        ]
    )
    session = terminal("inbox", "--watch")
    session.reply("Choose 1-", "3")
    session.reply("> ", "Why not files?")
    session.reply("decides nothing: ", "r")
    session.choose("1,3")
    session.wait_for("Watching")
    assert statuses() == {ID: "pending", SECOND: "answered", THIRD: "withdrawn"}
    dpack("respond", ID, "They need locks.")
    session.wait_for("They need locks.")
    session.choose("1")


def test_the_terminal_inbox_reads_a_plan_that_was_never_run(specs):
    assert "No model has reviewed" in dpack("inbox", code=3).err


def test_questions_that_look_settled_are_confirmed_together_with_their_quotes(specs, terminal):
    dpack("run", code=3)
    evidence = [{"path": "specs/001-recipes/plan.md", "line": 7, "quote": "Vitest"}]
    settled = [{"id": name, "answer": f"So for {name}", "evidence": evidence} for name in ("CQ-001", "CQ-004")]
    dpack("review", "--reply", "-", stdin=json.dumps({"settled": settled}))
    session = terminal("inbox")
    session.reply("Confirm all 2?", "y")
    session.wait_for("Choose 1-")
    assert session.text.count("plan.md:7 says “Vitest”") == 2
    assert [name for name, status in statuses().items() if status == "answered"] == ["CQ-001", "CQ-004"]


@pytest.mark.anyio
async def test_over_mcp_a_question_typed_into_the_form_is_a_remark():
    replies = [{"custom": "Why not files?"}, {"choice": "A. One", "choice_2": "No", "choice_3": "Yes"}]

    async def fill_in(_context, _form):
        return ElicitResult(action="accept", content=replies.pop(0))

    async with connect(on_form=fill_in) as tools:
        asked = await tools("ask", **prompt())
        assert (asked["status"], "respond" in asked["next"]) == ("pending", True)
        await tools("respond", id=ID, text="Fair.", revise=offering("One", "Two", "Three", multiple=True))
        assert (await tools("wait", id=ID))["answer"]["text"] == "One; Three"
        assert "assumption" in (await tools("ask", **prompt("other", assuming=0)))["next"]
        dpack("answer", SECOND, "B")
        assert "Redo" in (await tools("search_decisions"))["redo"][0]
