"""What only Claude Code has: plan mode and its own dialog. The payloads are written here."""

import json
import re
from pathlib import Path

import pytest

from tests.support import ask, decide, dpack, hook, prompt, questions, snapshot, statuses, write

PLAN = "# Plan\n\n- Use MongoDB as the database.\n\n## Open questions\n\n- Who may export reports?\n"


def present(plan, event="PreToolUse"):
    given = {"plan": plan, "planFilePath": "/elsewhere/plan.md"}
    return hook(event, session_id="s", tool_name="ExitPlanMode", tool_input=given, tool_response={"plan": plan})


def test_a_presented_plan_is_objected_to_once_and_never_approved(here):
    name = decide("Use PostgreSQL as the database")
    before = snapshot(here)
    assert present("# Plan\n\n- Add a PostgreSQL index.\n") is None
    reply = present(PLAN)["hookSpecificOutput"]
    assert reply["permissionDecision"] == "deny"
    assert all(part in reply["permissionDecisionReason"] for part in ("MongoDB", name, "Who may export reports?"))
    assert [present(PLAN), present(PLAN + "- Who may import?\n"), present(None), present(PLAN, "PostToolUse")] == [
        None
    ] * 4
    assert present(PLAN)
    assert snapshot(here) == before


@pytest.mark.parametrize(
    ("line", "is_denied"),
    [
        ("- Run `npm install jsonwebtoken`.", True),
        ("- Decide whether to add the `jsonwebtoken` dependency.", False),
        ("Jest must not be used for testing. The port is TBD.", False),
        ("```\nnpm install -D zod jest@29\n```", True),
        ("- Don't run `npm install jest`.", False),
        ("- Run npm install and check that jsonwebtoken is absent.", False),
        ("The project currently uses Jest.\n\n1. Install Vitest.\n2. Delete jest.config.js and uninstall Jest.", False),
    ],
)
def test_a_plan_may_get_rid_of_what_is_forbidden_but_not_install_it(line, is_denied):
    decide("Use Vitest, never Jest")
    decide("Keep sessions on the server", {"forbid_dependency": ["jsonwebtoken"]})
    assert bool(present(f"# Plan\n\n{line}\n")) == is_denied


def test_an_objection_that_cannot_be_remembered_is_not_made(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("a-file", "").resolve()))
    assert present(PLAN) is None


def dialog(answer="Redis", **response):
    options = [{"label": "Redis", "description": "Fast."}, {"label": "None", "description": "Simple."}]
    payload = {
        "hook_event_name": "PostToolUse",
        "tool_name": "AskUserQuestion",
        "cwd": str(Path.cwd()),
        "tool_input": {"questions": [{"question": "Which cache?", "header": "Cache", "options": options}]},
        "tool_response": {"answers": {"Which cache?": answer}, **response},
    }
    return dpack("hook", "claude", stdin=json.dumps(payload), code=0)


def test_a_dialog_answer_is_a_note_until_one_key_promotes_it(terminal):
    for _ in range(2):
        dialog(annotations={"Which cache?": {"notes": "We run it already"}})
    dialog("Ask me later")
    assert dpack("list", "--json").json["questions"] == []
    assert [one["binding"] for one in dpack("search", "cache", "--json").json["decisions"]] == [False, False]
    session = terminal("inbox")
    session.reply("Promote? ", "p")
    session.reply("Promote? ", "")
    assert session.exit_code() == 0
    assert statuses() == {"N-001": "answered", "N-002": "filed"}
    assert questions()["N-001"]["answer"]["reason"] == "We run it already"


@pytest.mark.parametrize(
    "response",
    [
        {"afkTimeoutMs": 60000},
        {"annotations": {"Which cache?": {"unanswered": "dismissed"}}},
        {"answer": "[User dismissed — do not proceed]"},
        {"answer": "[No preference]"},
    ],
)
def test_what_no_person_chose_is_not_captured(response):
    dialog(**response)
    assert statuses() == {}


@pytest.mark.parametrize(
    "payload", ["", "[]", "{", '{"cwd": 3}', '{"hook_event_name": "PostToolUse", "tool_name": "AskUserQuestion"}']
)
def test_a_failing_hook_never_blocks(payload):
    done = dpack("hook", "claude", stdin=payload)
    assert (done.code, done.out) == (0, "")


def test_text_typed_in_place_of_a_choice_is_kept():
    dialog("[User dismissed]", response="Neither; cache in the browser")
    assert dpack("search", "cache", "--json").json["decisions"][0]["answer"] == "Neither; cache in the browser"


@pytest.fixture
def answered_in_the_dialog():
    ask(
        prompt(
            question="Which cache do we use?",
            options=[{"label": name, "description": "x"} for name in ("None", "Use Redis")],
        )
    )
    dialog("Redis (Recommended)")
    assert statuses()["D-design-001"] == "pending"
    yield
    assert (questions()["D-design-001"]["answer"]["option"], statuses()["N-001"]) == ("B", "filed")


def test_a_dialog_answer_to_a_pending_question_is_offered_for_one_key(answered_in_the_dialog, terminal):
    session = terminal("inbox")
    session.wait_for("Type y")
    session.reply("Choose 1-", "y")
    assert session.exit_code() == 0


def test_and_for_one_click(answered_in_the_dialog, serve):
    server = serve()
    with server.client(follow_redirects=True) as client:
        form = dict(re.findall(r'name="(csrf|wording|offer)" value="(\w+)"', client.get(server.sign_in).text))
        assert "Saved D-design-001: Use Redis" in client.post("/questions/D-design-001", data=form).text


@pytest.mark.parametrize(
    ("plan", "is_denied"),
    [
        ("We will use PostgreSQL as the database.", True),
        ("- Test runner: Jest", True),
        ("Keep SQLite, and do not add PostgreSQL.", False),
        ("Run `pnpm add @testing-library/jest-dom`", False),
        ("The existing tests are written with Jest.\n\nMigrate them to Vitest.", False),
        ("## Rejected alternatives\n- `pnpm add pg`\n- Use PostgreSQL.", False),
        ("## Migration\n- `pnpm add pg`", True),
    ],
)
def test_a_plan_is_held_against_the_technology_that_a_decision_turned_down(plan, is_denied):
    for order in ("Use SQLite, not PostgreSQL", "Use Vitest, not Jest"):
        dpack("decide", order, code=0)
    assert bool(present(f"# Plan\n\n{plan}\n")) == is_denied
