"""Answering on a real pseudo-terminal."""

import signal

import pytest

from tests.preloaded import INSTALLED
from tests.support import dpack, finding, gap, output, questions, statuses, write_plan


@pytest.fixture
def three_gaps():
    write_plan([gap("GET /a", severity="critical"), gap("GET /b", severity="critical"), gap("GET /c")])


def test_an_option_own_words_and_not_an_issue(three_gaps, terminal):
    session = terminal("run")
    session.choose("b", "Too costly")
    session.reply("Choose 1-3", "3")
    session.reply("> ", "Use the feed")
    session.reply("Reason: ", "")
    session.choose("n")
    assert session.exit_code() == 0
    assert "1 of 3, 2 critical left" in session.text
    assert "★ Recommended" in session.text
    decided = [(one["selected_option"], one["reasoning"]) for one in output("decisions")["gap_decisions"]]
    assert decided == [("B", "Too costly"), ("custom", ""), ("custom", "")]
    assert questions()["GQ-002"]["answer"]["custom_response"] == "Use the feed"
    assert questions()["GQ-003"]["answer"]["not_an_issue"]


def test_enter_stray_keys_going_back_and_end_of_input_answer_nothing(three_gaps, terminal):
    session = terminal("run")
    for key in ("", "x", "9", "0"):
        session.reply("Choose 1-", key)
    session.reply("Choose 1-", "3")
    session.reply("> ", "  ")
    session.reply("Choose 1-", "1")
    session.reply("Reason: ", "b")
    session.reply("Choose 1-", "s")
    session.reply("Choose 1-", "1")
    session.wait_for("Reason: ")
    session.process.sendeof()
    assert session.exit_code() == 3
    assert set(statuses().values()) == {"pending"}


def test_keys_typed_before_the_prompt_are_discarded(three_gaps, terminal):
    session = terminal("run")
    session.process.send("1\n\n1\n\n")
    session.reply("Choose 1-", "q")
    assert session.exit_code() == 3
    assert set(statuses().values()) == {"pending"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_promise_nothing_acknowledged_is_lost(three_gaps, terminal, ending):
    session = terminal("run", program=INSTALLED)
    session.choose("1")
    session.wait_for("Choose 1-")
    session.process.kill(ending)
    assert session.exit_code() == (3 if ending == signal.SIGINT else None)
    assert statuses() == {"GQ-001": "answered", "GQ-002": "pending", "GQ-003": "pending"}
    resumed = terminal("run")
    resumed.wait_for("1 of 2")
    resumed.choose("1")
    resumed.choose("1")
    assert resumed.exit_code() == 0


def test_a_groups_recommendations_are_listed_before_they_are_accepted(three_gaps, terminal):
    session = terminal("run")
    session.reply("Choose 1-", "r")
    session.reply("Accept all 2?", "")
    assert "★ Add GET /b to shop" in session.text
    session.reply("Choose 1-", "r")
    assert set(statuses().values()) == {"pending"}
    session.reply("Accept all 2?", "y")
    session.wait_for("3 of 3")
    assert statuses() == {"GQ-001": "answered", "GQ-002": "answered", "GQ-003": "pending"}


def test_an_option_that_needs_a_value_asks_for_it(terminal):
    write_plan(findings=[finding("No size limit is given", category="missing")])
    session = terminal("run")
    session.reply("Choose 1-", "2")
    session.reply("> ", "5 MB\nfor each file")
    session.reply("Reason: ", "")
    assert session.exit_code() == 0
    assert questions()["CQ-001"]["answer"]["text"] == "State the size limit: 5 MB\nfor each file"


def test_the_prompt_moves_on_when_someone_else_answers(terminal):
    write_plan([gap("GET /a")])
    session = terminal("run")
    session.wait_for("Choose 1-")
    dpack("answer", "GQ-001", "B", code=0)
    assert session.exit_code() == 0
    assert "GQ-001 was settled elsewhere: B." in session.text


def test_long_text_and_cjk_wrap_whole_at_40_columns(terminal):
    text = "注文を取り消す画面がありません。" * 12 + "[red]" + "x" * 90 + "\x1b[2J"
    write_plan([gap(text, gap_type="missing_screen")])
    session = terminal("run", columns=40)
    session.wait_for("Choose 1-")
    assert text.replace("\x1b", "\\x1b") in "".join(session.text.split())


def test_a_sitting_ends_after_100_questions(terminal):
    write_plan([gap(f"GET /thing{number}") for number in range(102)])
    session = terminal("run")
    session.process.delaybeforesend = None
    session.process.logfile_read = None
    for _ in range(100):
        session.reply("Choose 1-", "s")
    session.reply("Go on?", "y")
    session.wait_for("1 of 2")
    session.reply("Choose 1-", "q")
    assert session.exit_code() == 3
