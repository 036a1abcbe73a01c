"""What an agent settled by itself: reported with a judge's reply, and kept, changed or let go by a person."""

import json
from pathlib import Path

import pytest

from tests.hosts.conversation import Conversation
from tests.mcp_client import connect
from tests.support import ask, commit_all, decide, dpack, git, prompt, questions, statuses, token, write

ID = "D-choice-001"
FILE = "app/auth/reset.py"
CODE = "from datetime import timedelta\n\n\ndef reset_link(user):\n    return sign(user, timedelta(hours=24))\n"
CHOICE = {
    "question": "How long does a reset link last?",
    "chosen": "Expire reset links after a day",
    "alternatives": ["Expire reset links after an hour"],
    "paths": ["app/auth/**"],
    "evidence": [{"path": FILE, "quote": "hours=24"}],
}


def report(*choices, options=(), code=0):
    return dpack("check", "--reply", "-", *options, stdin=json.dumps({"verdicts": [], "choices": choices}), code=code)


def assignment():
    return dpack("check", "--judge", "--json").json


@pytest.fixture(autouse=True)
def _a_repository():
    commit_all(write("limits.py", "check(user)\n").parent)


@pytest.fixture
def raised():
    write(FILE, CODE)
    report(CHOICE)


def test_a_change_is_assigned_for_its_choices_once_also_with_no_decision():
    write(FILE, CODE)
    assert (assignment()["decisions"], assignment()["changes"][0]["path"]) == ([], FILE)
    assert ID in report(CHOICE).err
    listed = questions()[ID]
    assert (listed["status"], listed["chosen"]) == ("pending", listed["options"][0]["label"])
    assert assignment()["changes"] == []


def test_the_judge_reads_what_the_commits_say_of_themselves():
    write(FILE, CODE)
    git("add", "-A")
    git("commit", "-m", "Add reset links", "-m", "They last a day, as asked.")
    assert dpack("check", "--judge", "--json", "--since", "HEAD~").json["commits"] == [
        "Add reset links They last a day, as asked."
    ]


def test_it_holds_nothing_up(raised):
    dpack("check", "--fail-on", "info")
    assert "1 choice" in dpack("inbox").err


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ([CHOICE, CHOICE | {"evidence": [{"path": FILE, "quote": "hours=48"}]}], "choices[1]"),
        ([CHOICE | {"evidence": [{"path": "limits.py", "quote": "check(user)"}]}], "limits.py"),
        ([CHOICE | {"alternatives": [CHOICE["chosen"]]}], "alternative"),
        ([CHOICE | {"chosen": " "}], "chosen"),
        ([CHOICE] * 4, "3"),
    ],
)
def test_a_reply_with_a_bad_choice_saves_nothing(choices, said):
    write(FILE, CODE)
    assert said in report(*choices, code=2).err
    assert (questions(), len(assignment()["changes"])) == ({}, 1)


def test_let_go_it_binds_nothing_and_does_not_come_back_also_in_a_clone(raised, here, tmp_path, monkeypatch):
    dpack("answer", ID, "--custom", "Not an issue")
    dpack("export")
    commit_all()
    git("clone", "-q", here, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    write(FILE, "import os\n" + CODE)
    assert "a day" in assignment()["already_raised"]["let_go"][0]
    wider = [*CHOICE["evidence"], {"path": FILE, "quote": "import os"}]
    report(CHOICE | {"chosen": "Let links last a day", "evidence": wider}, options=["--since", "HEAD~"])
    assert (statuses(), dpack("brief", "--json").json["decisions"]) == ({ID: "answered"}, [])


def test_kept_it_is_told_at_its_files_only(raised):
    for number in range(30):
        decide(f"Wall {number} is {'very ' * 30}green", options=["--paths", "walls/**"])
    dpack("answer", ID, "A")
    agent = Conversation()
    assert ("reset" in agent.said, agent.read("limits.py")) == (False, "")
    assert "Expire reset links after a day" in agent.read("app/auth/other.py")


def test_without_paths_it_holds_in_its_own_file():
    write("pages/[id].py", CODE)
    report(CHOICE | {"paths": [], "evidence": ["hours=24"]})
    dpack("answer", ID, "A")
    told = [
        bool(dpack("brief", "--path", path, "--json").json["decisions"]) for path in ("pages/[id].py", "pages/i.py")
    ]
    assert told == [True, False]


def test_changed_it_is_to_be_redone_until_its_lines_change():
    agent = Conversation()
    agent.write(FILE, CODE)
    report(CHOICE)
    dpack("answer", ID, "B")
    assert f"{FILE}:5" in agent.prompt("Go on")
    write(FILE, "import os\n" + CODE.replace("    ", "\t"))
    assert "as they were" in dpack("respond", ID, "Done", code=1).err
    assert ("Redo" in Conversation().said, "Redo" in dpack("check").err) == (True, True)
    write(FILE, CODE.replace("24", "1"))
    assert ("Redo" in Conversation().said, "redo" in questions()[ID]) == (False, False)


def test_a_late_reply_to_a_remark_clears_no_redo():
    ask(prompt(assuming=0))
    dpack("discuss", "D-design-001", "How large?")
    dpack("answer", "D-design-001", "B")
    assert "redo" in dpack("respond", "D-design-001", "Small", "--json").json
    assert "redo" not in dpack("respond", "D-design-001", "Redone", "--json").json


def test_it_is_withdrawn_when_its_lines_are_gone_and_returns_with_its_id(raised):
    commit_all()
    git("mv", FILE, "app/auth/links.py")
    assert statuses() == {ID: "pending"}
    git("reset", "--hard", "HEAD~")
    assert statuses() == {ID: "withdrawn"}
    write(FILE, CODE)
    report(CHOICE)
    assert statuses() == {ID: "pending"}


@pytest.mark.parametrize("is_changed", [False, True])
@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("stash -u", "stash pop"),
        ("stash -u; commit --allow-empty -m Other", "stash pop"),
        ("checkout -b side; add -A; commit -m Work; checkout main", "checkout side"),
    ],
)
def test_work_that_is_put_aside_keeps_its_choice_or_its_redo(raised, is_changed, away, back):
    def is_alive():
        return statuses()[ID] == "pending" or "redo" in questions()[ID]

    if is_changed:
        dpack("answer", ID, "B")
    for command in away.split(";"):
        git(*command.split())
    dpack("check")
    git(*back.split())
    write(FILE, CODE.replace("24))", "24))  # A day"))
    assert is_alive()
    write(FILE, CODE.replace("24", "1"))
    assert not is_alive()


def test_a_stash_keeps_no_choice_open_once_its_file_is_written_anew(raised):
    git("stash", "-u")
    write(FILE, CODE.replace("24", "1"))
    assert statuses()[ID] == "withdrawn"


def test_a_branch_that_was_squashed_in_keeps_no_choice_open(raised):
    git("checkout", "-b", "side")
    commit_all()
    git("checkout", "main")
    git("merge", "--squash", "side")
    git("commit", "-m", "Squashed")
    write(FILE, CODE.replace("24", "1"))
    commit_all()
    assert statuses()[ID] == "withdrawn"


def test_one_about_a_removed_line_ends_when_that_is_back():
    write("limits.py", "pass\n")
    report(CHOICE | {"evidence": ["check(user)"]})
    assert statuses() == {ID: "pending"}
    git("checkout", ".")
    assert statuses() == {ID: "withdrawn"}


def test_another_worktree_or_branch_does_not_withdraw_it(tmp_path, here, monkeypatch):
    git("worktree", "add", "-b", "side", tmp_path / "tree")
    monkeypatch.chdir(tmp_path / "tree")
    write(FILE, CODE)
    report(CHOICE)
    monkeypatch.chdir(here)
    assert statuses() == {ID: "pending"}
    commit_all(tmp_path / "tree")
    git("worktree", "remove", tmp_path / "tree")
    assert statuses() == {ID: "pending"}
    git("branch", "-D", "side")
    assert statuses() == {ID: "withdrawn"}


def test_through_a_server_only_its_own_clone_withdraws_it(serve, tmp_path, here, monkeypatch):
    monkeypatch.setenv("DECISIONPACK_TOKEN", token("builder", "agent"))
    monkeypatch.setenv("DECISIONPACK_URL", serve().url)
    write(FILE, CODE)
    report(CHOICE)
    git("clone", "-q", here, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert statuses() == {ID: "pending"}
    monkeypatch.chdir(here)
    Path(FILE).unlink()
    assert statuses() == {ID: "withdrawn"}


def test_an_outside_reader_finds_it_in_commits(install):
    commit_all(write(FILE, CODE).parents[2])
    calls = install("claude", {"verdicts": [], "choices": [CHOICE]})
    for _ in range(2):
        dpack("check", "--with", "claude", "--since", "HEAD~")
    assert (statuses(), len(calls())) == ({ID: "pending"}, 1)


def test_the_stop_asks_once_and_tells_the_person_once():
    agent = Conversation()
    agent.write(FILE, CODE)
    agent.shell("git add -A && git commit -m Work")
    command = agent.stop().split("`")[1].split()
    assert dpack(*command[1:]).json["changes"][0]["path"] == FILE
    report(CHOICE, options=command[-2:])
    assert (agent.stop(stop_hook_active=True), "1 choice" in agent.reply["systemMessage"]) == ("", True)
    agent.write(FILE, CODE + "done = True\n")
    assert (agent.stop(), agent.reply) == ("", {})


@pytest.mark.parametrize(
    ("path", "text", "asks"),
    [
        (FILE, CODE.replace("(user, ", "(\n        user,\n        ").replace("    ", "  "), False),
        (FILE, CODE.replace("user", "member"), False),
        (FILE, CODE + "# One remark\n# and another,\n# and yet a third line\n", False),
        ("docs/reset.md", CODE, False),
        ("NOTES.txt", CODE, False),
        ("tests/test_reset.py", CODE, False),
        ("app/other.py", CODE, True),
        ("requirements.txt", "redis\n", True),
    ],
)
def test_the_stop_asks_only_after_a_real_change(path, text, asks):
    commit_all(write(FILE, CODE).parents[2])
    agent = Conversation()
    agent.write(path, text)
    assert ("--judge" in agent.stop(), agent.stop()) == (asks, "")


@pytest.mark.parametrize("setting", ["choices_on_stop", "judge_on_stop"])
def test_a_setting_turns_that_off(setting):
    write("decisionpack.toml", f"{setting} = false")
    agent = Conversation()
    agent.write(FILE, CODE)
    assert agent.stop() == ""


def test_in_the_terminal_each_takes_one_key_and_nothing_is_saved_before_the_end(terminal):
    write(FILE, CODE)
    quotes = ("import timedelta", "def reset_link", "hours=24")
    report(*(CHOICE | {"chosen": f"Go with {quote}", "evidence": [quote]} for quote in quotes))
    session = terminal("inbox")
    for key in ("", "k", "l", "2"):
        session.reply("let go? ", key)
    session.wait_for("Save? ")
    assert set(statuses().values()) == {"pending"}
    session.process.sendline("y")
    assert session.exit_code() == 0
    answers = [one["answer"]["text"] for one in questions().values()]
    assert answers == ["Go with import timedelta", "Not an issue", "Expire reset links after an hour"]


PROOF = {
    "rule": {"forbid_code": "print($$$)", "language": "python"},
    "breaks": {"path": "app/a.py", "text": "print(1)"},
    "keeps": {"path": "app/a.py", "text": "log(1)"},
}
OFFER = ("propose", "--decision", "Log, and never print", "--paths", "app/**", "--reason", "Said so", "--json")


def standing():
    listed = dpack("brief", "--json").json["decisions"]
    return [(one["id"], one["answer"], one["reason"], one["paths"], len(one["rules"])) for one in listed]


def test_an_offered_decision_binds_once_a_person_confirms_it(db):
    names = {dpack(*OFFER, "--rule", json.dumps(PROOF), code=3).json["id"] for _ in range(2)}
    write("app/a.py", "print(1)")
    assert (dpack("check").code, standing()) == (0, [])
    assert "It now stands as DEC-001" in dpack("answer", *names, "A").err
    assert standing() == [("DEC-001", "Log, and never print", "Said so", ["app/**"], 1)]
    assert (dpack("check", code=1).code, dpack(*OFFER).json["id"]) == (1, "DEC-001")


@pytest.mark.parametrize(
    ("answer", "stands"), [(["B"], []), (["--custom", "Print only in scripts"], ["Print only in scripts"])]
)
def test_an_offer_can_be_turned_down_or_reworded(answer, stands):
    dpack("answer", dpack(*OFFER, code=3).json["id"], *answer)
    assert [one[1] for one in standing()] == stands


def test_an_offered_rule_must_hold_its_proof():
    wrong = PROOF | {"keeps": PROOF["breaks"]}
    assert ("keeps" in dpack(*OFFER, "--rule", json.dumps(wrong), code=2).err, questions()) == (True, {})


@pytest.mark.anyio
async def test_over_mcp():
    write(FILE, CODE)
    async with connect() as client:
        assert ID in str(await client("check", choices=[CHOICE]))
        offered = await client("propose_decision", decision="Never print", paths=["app/**"], rules=[PROOF])
    dpack("answer", offered["id"], "A")
    assert standing() == [("DEC-001", "Never print", "", ["app/**"], 1)]


def test_an_agent_that_was_sent_back_is_asked_at_its_next_stop():
    decide("No JWT", {"forbid_import": ["jwt"]})
    agent = Conversation()
    agent.write(FILE, CODE + "import jwt\n")
    assert "--judge" not in agent.stop()
    agent.write(FILE, CODE)
    agent.stop(stop_hook_active=True)
    agent.prompt("Thanks")
    assert "--judge" in agent.stop()


def test_a_confirmed_offer_leaves_no_twin():
    dpack("answer", offer := dpack(*OFFER, code=3).json["id"], "A")
    dpack("revoke", "DEC-001")
    assert [one["id"] for one in dpack("search", "--json").json["decisions"]] in ([], ["DEC-001"])
    assert "Health" not in dpack("show", offer).out


def test_a_wish_list_in_a_codebase_does_not_fill_the_inbox():
    write("docs/ideas.md", "# Ideas\n\n## Open questions\n\n- Should we have themes?\n")
    decide("Be brief")
    assert ("1 point open" in dpack("inbox").err, list(statuses()), Path("agent_output").exists()) == (
        True,
        ["DEC-001"],
        False,
    )
    dpack("run", code=3)
    assert "themes" in dpack("inbox", code=3).out
