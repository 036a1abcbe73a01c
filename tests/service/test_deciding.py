"""Decisions that nobody asked about, the catalogue's rules, proposals, and keeping the set of decisions sound."""

import json
from pathlib import Path

import pytest

from decisionpack import Agent, Person, Rule
from tests.support import ask, commit_all, decide, dpack, flagged, git, prompt, questions, statuses, token, write

NO_JWT = {"forbid_import": ["jwt"]}


def choice(question, *labels, **more):
    return prompt(question=question, options=[{"label": label, "description": "x"} for label in labels], **more)


def formats():
    dpack("export")
    return sorted(file.read_text().split("\n")[1] for file in Path("decisions").rglob("*-d_*.md"))


def test_a_stated_decision_is_briefed_superseded_revoked_and_exported_like_any_other(db, tmp_path):
    options = ("--reason", "Audits", "--modules", "loans", "--paths", "app/**")
    name = decide("Never delete a loan", options=options)
    assert decide("Never delete a loan", options=options) == name
    assert all(part in dpack("brief").out for part in (f"{name} [loans]: Never delete a loan", "Audits", "app/**"))
    dpack("supersede", name, "--custom", "Delete loans after 7 years")
    assert formats() == ["decisionpack: 1"] * 2
    assert "7 years" in dpack("brief", "--db", tmp_path / "other.db").out
    dpack("revoke", name, "--db", tmp_path / "other.db")
    dpack("revoke", name)
    assert "Revoked. It binds no more." in dpack("show", name).out
    assert decide("Never delete a loan", options=options) == name
    assert statuses() == {name: "answered"}
    dpack("verify")
    dpack("decide", " ", code=2)


def test_from_python_and_the_api_but_not_with_an_agents_token(serve):
    write("a.py", "import jwt")
    with Person() as person:
        assert person.decide("No JWT", rules=[Rule(forbid_import=("jwt",))]).status == "answered"
    assert (flagged(), formats()) == (["rule a.py:1"], ["decisionpack: 2"])
    with serve().client() as client:
        for role, status in (("agent", 403), ("person", 200)):
            headers = {"Authorization": f"Bearer {token(role, role)}"}
            assert client.post("/api/v1/decisions", json={"text": "Be brief"}, headers=headers).status_code == status
    assert list(statuses()) == ["DEC-001", "DEC-002"]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (choice("How do members sign in?", "Use session cookies", "Use JWT"), ["rule a.py:1"]),
        (choice("Which database?", "SQLite", "Use PostgreSQL as the database"), ["rule package.json:3"]),
        (choice("Which database do the tests use?", "Use SQLite", "Use PostgreSQL"), []),
        (choice("Which database?", "Use SQLite for drafts", "Use PostgreSQL for drafts"), []),
        (choice("Which database?", "Use SQLite", "Use PostgreSQL", modules=["mobile"]), []),
        (choice("Which database?", "Use SQLite", "Use MySQL"), []),
    ],
)
def test_choosing_a_technology_switches_on_rules_only_where_that_is_safe(asked, expected):
    write("a.py", "import jwt")
    write("package.json", {"dependencies": {"pg": "8"}})
    name = ask(asked).json["id"]
    assert ("Today this flags 1 place" in dpack("show", name).out.partition("  2. ")[0]) == bool(expected)
    dpack("answer", name, "A")
    assert flagged() == expected
    assert ask(asked, code=0).json["id"] == name


def test_a_plans_open_question_between_technologies_gets_them_too():
    write("specs/001-a/spec.md", "- **FR-001**: Data MUST be kept in [NEEDS CLARIFICATION: SQLite or PostgreSQL?]")
    write("package.json", {"dependencies": {"pg": "8"}})
    dpack("run", "--answers", write("a.json", {"CQ-001": "A"}))
    assert flagged() == ["rule package.json:3"]


@pytest.mark.parametrize(
    ("order", "count"), [("Use pnpm, never npm or Yarn", 2), ("Use pnpm", 0), ("Use pnpm in CI, not npm", 0)]
)
def test_an_order_that_names_winner_and_losers_gets_them(order, count):
    for name in ("web/package-lock.json", "yarn.lock", "pnpm-lock.yaml"):
        write(name, "{}")
    decide(order)
    assert len(flagged()) == count


def test_proposed_rules_apply_only_once_a_person_confirms_them(db):
    write("a.py", "import jwt")
    name = decide("Keep sessions on the server")
    proposal = dpack("propose", name, "--rule", json.dumps(NO_JWT), "--json", code=3).json["id"]
    with Agent("coder") as agent:
        assert agent.propose_rules(name, [NO_JWT]).id == proposal
        other = agent.propose_rules(name, [{"forbid_import": ["pg"]}]).id
    assert "Today this flags 1 place: a.py:1 “import jwt”" in dpack("show", proposal).out
    assert flagged() == []
    dpack("answer", proposal, "A")
    assert flagged() == ["rule a.py:1"]
    assert [one["id"] for one in dpack("brief", "--json").json["decisions"]] == [name]
    dpack("revoke", name)
    assert statuses()[other] == "withdrawn"


def test_superseding_in_own_words_never_drops_rules_silently(terminal):
    write("a.py", "import jwt")
    name = decide("No JWT", NO_JWT)
    dpack("supersede", name, "--custom", "No JWT at all", "--keep-rules")
    session = terminal("supersede", name, "--custom", "No JWT, ever")
    session.reply("go on applying? (y/n)", "y")
    assert (session.exit_code(), flagged()) == (0, ["rule a.py:1"])
    assert "no longer apply: forbids importing jwt" in dpack("supersede", name, "--custom", "JWT is fine").err


def test_a_decision_that_nobody_asked_about_is_hinted_at_in_its_own_words_once():
    name = decide("Use the better-sqlite3 driver for SQLite")
    asked = ask(choice("Which driver do we use for SQLite?", "better-sqlite3", "node:sqlite")).json["id"]
    assert f"Similar decision, {name}: Use the better-sqlite3 driver for SQLite\n" in dpack("show", asked).out


def test_two_plain_choices_for_one_job_contradict_each_other():
    name = decide("Use SQLite")
    assert name not in dpack("decide", "Use PostgreSQL for reports").err
    assert f"contradicts the standing decision {name}" in dpack("decide", "Use PostgreSQL").err


@pytest.mark.parametrize(
    ("standing", "stated", "warns"),
    [
        ("Logs are JSON", "Never log passwords", False),
        ("Invoices are numbered", "Never delete an invoice", False),
        ("Passwords are logged", "Never log passwords", True),
    ],
)
def test_a_ban_contradicts_only_what_does_the_banned_thing(standing, stated, warns):
    decide(standing)
    assert ("contradicts" in dpack("decide", stated, code=0).err) == warns


def test_an_id_that_nobody_has_finds_only_what_names_it():
    dpack("decide", "Lists are shared", "--modules", "002-lists")
    name = decide("Drop FR-002")
    found = {
        word: [one["id"] for one in dpack("search", word, "--json").json["decisions"]] for word in ("GQ-002", "FR-002")
    }
    assert found == {"GQ-002": [], "FR-002": [name]}


def test_two_agents_asking_the_same_are_told_and_a_contradiction_needs_consent(db, terminal):
    drivers = ("better-sqlite3", "node:sqlite")
    first = ask(choice("Which SQLite driver do we use?", *drivers)).json["id"]
    second = ask(choice("Which SQLite driver should we use?", *reversed(drivers))).json
    assert [(hint["id"], hint["is_open"]) for hint in second["similar"]] == [(first, True)]
    assert f"Similar open question, {second['id']}" in dpack("show", first).out
    assert ask(choice("Which logger do we use?", "pino", "winston")).json["similar"] == []
    dpack("answer", first, "A")
    session = terminal("answer", second["id"], "A")
    session.reply("Save it anyway? (y/n)", "n")
    assert (session.exit_code(), statuses()[second["id"]]) == (1, "pending")
    assert "contradicts" not in dpack("answer", second["id"], "B").err


def test_a_review_reports_two_standing_decisions_that_clash():
    write("specs/001-a/spec.md", "# Loans")
    names = [decide("Loans are kept for ever"), decide("Erase a member's history on request")]
    reply = {
        "read": [],
        "clashes": [{"ids": names, "why": "Loans are history."}, {"ids": [names[0], "DEC-9"], "why": "x"}],
    }
    receipt = dpack("review", "--reply", write("r.json", reply), "--json", code=1).json["clashes"]
    ((accepted,), (rejected,)) = receipt["accepted"], receipt["rejected"]
    assert rejected["index"] == 1
    keeping = next(one for one in questions()[accepted["id"]]["options"] if one["label"].startswith(f"Keep {names[1]}"))
    dpack("answer", accepted["id"], keeping["option"])
    assert [statuses()[name] for name in names] == ["revoked", "answered"]


@pytest.fixture(params=["before its first commit", "after it"])
def on_a_branch(request):
    commit_all()
    git("switch", "-c", "try/cache")
    if request.param == "after it":
        commit_all()
    name = decide("Cache every page")
    write("cache.py", "")
    commit_all()
    assert "try/cache" not in dpack("brief").out
    git("switch", "main")
    return name


def test_a_decision_from_a_discarded_branch_says_so_and_the_inbox_offers_to_revoke_it(on_a_branch, terminal):
    assert "try/cache, which is not merged here" in dpack("brief").out
    assert "try/cache, which is not merged here" in dpack("check").err
    git("branch", "-D", "try/cache")
    assert f"dpack revoke {on_a_branch}" in dpack("check").err
    session = terminal("inbox")
    session.reply("r revoke it", "r")
    assert (session.exit_code(), statuses(), formats()) == (0, {on_a_branch: "revoked"}, ["decisionpack: 1"] * 2)


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff", "--squash"])
def test_a_merged_branch_is_not_mentioned(on_a_branch, how):
    git("merge", how, "try/cache")
    if how == "--squash":
        dpack("export")
        commit_all()
    assert "try/cache" not in dpack("brief").out
    git("branch", "-D", "try/cache")
    assert "try/cache" not in dpack("brief").out


def test_a_branch_that_was_rebased_and_merged_is_not_mentioned():
    commit_all()
    git("switch", "-c", "dates")
    write("dates.py", "UTC = True")
    commit_all()
    decide("Dates are UTC")
    git("switch", "main")
    write("other.py", "a = 1")
    commit_all()
    git("rebase", "main", "dates")
    git("switch", "main")
    git("merge", "--ff-only", "dates")
    git("branch", "-d", "dates")
    assert "branch" not in dpack("brief").out


def test_a_revoke_on_a_discarded_branch_is_said_until_it_is_decided_again():
    name = decide("Cache no page")
    dpack("export")
    commit_all()
    git("switch", "-c", "trial")
    dpack("revoke", name)
    assert "binds no more" not in dpack("check").err
    git("switch", "main")
    git("branch", "-D", "trial")
    for command in ("check", "brief"):
        assert f"{name} binds no more: it was revoked on the branch trial" in dpack(command).err
    decide("Cache no page")
    assert "binds no more" not in dpack("check").err


@pytest.fixture
def ruled_on_main():
    write("decisionpack.toml", "export = true")
    write("old.py", "import jwt")
    commit_all()
    name = decide("No JWT", {"forbid_import": ["jwt"]})
    commit_all()
    return name


def abandon(*changes):
    git("switch", "-c", "trial")
    for change in changes:
        dpack(*change)
    commit_all()
    git("switch", "main")
    git("branch", "-D", "trial")


@pytest.mark.parametrize(
    "changes",
    [
        [("rule", "DEC-001", "--clear")],
        [("accept", "DEC-001"), ("rule", "DEC-001", "--core")],
        [("supersede", "DEC-001", "--custom", "Anything goes", "--drop-rules")],
        [("revoke", "DEC-001")],
    ],
)
def test_what_an_abandoned_branch_changed_is_said_and_can_be_taken_back_whole(db, ruled_on_main, changes):
    abandon(*changes)
    said = dpack("check").err
    assert ("dpack supersede DEC-001 --back" in said, "not exported" in said) == (True, False)
    dpack("supersede", "DEC-001", "--back")
    (standing,) = dpack("brief", "--json").json["decisions"]
    assert (standing["answer"], standing["core"], flagged()) == ("No JWT", False, ["rule old.py:1"])
    assert "trial" not in dpack("check", code=1).err
    dpack("verify")


@pytest.mark.parametrize("change", [("rule", "DEC-001", "--clear"), ("revoke", "DEC-001")])
@pytest.mark.parametrize(("key", "violations"), [("b", ["rule old.py:1"]), ("k", [])])
def test_the_inbox_offers_to_go_back_or_to_keep_the_change(ruled_on_main, terminal, change, key, violations):
    abandon(change)
    session = terminal("inbox")
    session.reply("b go back", key)
    assert (session.exit_code(), flagged()) == (0, violations)
    assert "trial" not in dpack("check", code=(0, 1)).err


def test_going_back_takes_one_step_where_the_branch_was_merged(ruled_on_main):
    for words in ("No tokens", "No secrets"):
        git("switch", "-C", "dev")
        dpack("supersede", "DEC-001", "--custom", words, "--keep-rules")
        commit_all()
        git("switch", "main")
        git("merge", "dev")
    assert "No tokens" in dpack("supersede", "DEC-001", "--back").out


def test_going_back_ends_what_only_an_abandoned_branch_decided(ruled_on_main):
    abandon(("decide", "Use tabs"), ("rule", "DEC-002", "--core"))
    dpack("supersede", "DEC-002", "--back")
    assert statuses()["DEC-002"] == "revoked"


def test_a_change_to_what_was_squashed_in_is_exported_and_names_no_branch(ruled_on_main):
    git("switch", "-c", "tabs")
    commit_all(write("a.py", "").parent)
    decide("Use tabs")
    commit_all()
    for command in ("switch main", "merge --squash tabs", "commit -m Tabs", "branch -D tabs"):
        git(*command.split())
    dpack("rule", "DEC-002", "--core")
    assert (len(list(Path("decisions").glob("*tabs*.md"))), "branch" in dpack("brief").out) == (2, False)


def test_a_first_decision_has_nothing_to_go_back_to(ruled_on_main):
    assert "no earlier decision" in dpack("supersede", "DEC-001", "--back", code=1).err
    assert "takes no answer" in dpack("supersede", "DEC-001", "--back", "--custom", "Yes", code=2).err


def test_the_branch_reaches_a_server(serve, monkeypatch):
    commit_all()
    monkeypatch.setenv("DECISIONPACK_TOKEN", token("lead", "person"))
    monkeypatch.setenv("DECISIONPACK_URL", serve().url)
    git("switch", "-c", "größer")
    decide("Cache every page")
    git("switch", "main")
    assert "größer, which is not merged" in dpack("brief").out
