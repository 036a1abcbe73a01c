"""A model distils a project's decisions, dpack verifies them, and a person adopts them."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests.mcp_client import connect
from tests.support import commit_all, decide, dpack, flagged, questions, snapshot, token, write

ADR = "docs/architecture/0004-storage.md"
FILES = {
    "AGENTS.md": "# Rules\n\n- Never use the database from a route.\n- Money is whole cents.\n- See `notes/api.md`.\n",
    ADR: "# Storage\n\nRoutes go through the stores,\nwhich scope each query.\n",
    "notes/api.md": "Errors are JSON.\n",
    "package.json": '{"dependencies": {"pg": "8"}}',
    "src/routes/old.ts": "import { db } from '../db'\n",
    "src/db/index.ts": "export const db = 1\n",
}
PROOF = {
    "rule": {"forbid_import": ["src/db"]},
    "breaks": {"path": "src/routes/x.ts", "text": "import { db } from '../db'\n"},
    "keeps": {"path": "src/routes/x.ts", "text": "import { loans } from '../stores'\n"},
}
ROUTES = {
    "text": "Routes never import the database client.",
    "reason": "The stores scope each query.",
    "paths": ["src/routes/**"],
    "core": True,
    "evidence": [
        {"path": "AGENTS.md", "line": 3, "quote": "use the database from a route"},
        {"path": ADR, "line": 3, "quote": "Routes go through the stores"},
    ],
    "rules": [PROOF],
}
MONEY = {"text": "Keep money in whole cents.", "evidence": [{"path": "AGENTS.md", "line": 4, "quote": "whole cents"}]}
READ = ["AGENTS.md", ADR, "notes/api.md"]


@pytest.fixture(autouse=True)
def project():
    for path, text in FILES.items():
        write(path, text)


def assignment(*options):
    return dpack("adopt", "--read", "--json", *options).json


def assigned(*options):
    return [document["path"] for document in assignment(*options)["documents"]]


def reply(*decisions, code=0, **more):
    written = json.dumps({"read": READ, "decisions": decisions, **more})
    return dpack("adopt", "--reply", "-", "--by", "reader", "--json", stdin=written, code=code).json


def waiting():
    return {listed["text"]: listed for listed in dpack("adopt", "--json").json["decisions"]}


def standing():
    return {listed["answer"]: listed for listed in dpack("brief", "--json").json["decisions"]}


def test_the_material_is_every_place_that_states_how_it_is_built_and_nothing_borrowed():
    record = "# 1. Queue\n## Status\nAccepted\n## Context\nJobs.\n## Decision\nOne queue.\n"
    own = [".cursor/rules/a.mdc", ".github/copilot-instructions.md", ".kiro/steering/tech.md", "web/CLAUDE.md"]
    own += ["CONTRIBUTING.md", ".specify/memory/constitution.md", ".tool/adrs/a.md", "specs/001-a/spec.md", "README.md"]
    borrowed = [".claude/skills/x/AGENTS.md", "tests/fixtures/AGENTS.md", "docs/adr/template.md", "docs/tutorial.md"]
    for path in (*own, *borrowed):
        write(path, f"Words of {path}.\n")
    write("elsewhere/0001-queue.md", record)
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    before = snapshot(".")
    handed = assignment()
    paths = [document["path"] for document in handed["documents"]]
    assert sorted(paths) == sorted([*own, *READ, "elsewhere/0001-queue.md"])
    assert (paths.index("AGENTS.md") < paths.index(ADR), paths[-1]) == (True, "specs/001-a/spec.md")
    assert (handed["context"], handed["map"]["src/routes"], handed["most"]) == (
        [{"path": "package.json"}],
        "old.ts",
        45,
    )
    assert snapshot(".") == before


def test_the_example_in_the_instructions_fits_the_schema_and_is_accepted():
    handed = assignment()
    example = json.loads(handed["instructions"].partition("```json")[2].partition("```")[0])
    jsonschema.validate(example, handed["reply_schema"])
    write("docs/adr/0004-time.md", "So all code asks the clock module.\n")
    assert reply(*example["decisions"])["rejected"] == []


def test_nothing_binds_until_a_person_adopts_and_then_only_new_breaks_fail():
    assert list(waiting()) == ["Never use the database from a route."]
    receipt = reply(ROUTES, MONEY)
    assert [(item["new"], "today" in item) for item in receipt["accepted"]] == [(True, True), (True, False)]
    assert [item["new"] for item in reply(ROUTES)["accepted"]] == [False]
    assert (list(waiting()), standing(), questions()) == ([ROUTES["text"], MONEY["text"]], {}, {})
    dpack("adopt", "--yes")
    adopted = standing()[ROUTES["text"]]
    assert (adopted["paths"], adopted["core"]) == (["src/routes/**"], True)
    assert adopted["locations"] == ["AGENTS.md:3", f"{ADR}:3"]
    assert (flagged(), waiting()) == ([], {})
    write("src/routes/new.ts", PROOF["breaks"]["text"])
    assert flagged() == ["rule src/routes/new.ts:1"]
    reworded = reply(MONEY | {"text": "Store money as cents."})["accepted"]
    assert (reworded[0]["new"], waiting()) == (False, {})
    dpack("verify")


def with_proof(**changes):
    return ROUTES | {"rules": [PROOF | changes]}


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        (MONEY | {"evidence": [{"path": "AGENTS.md", "quote": "whole dollars"}]}, "is not in AGENTS.md"),
        (MONEY | {"evidence": [{"path": "src/db/index.ts", "quote": "export const"}]}, "not a document"),
        (MONEY | {"text": "x" * 201}, "at most 200 characters"),
        (MONEY | {"paths": ["../other/**"]}, "not inside the project"),
        (MONEY | {"replaces": ["DEC-009"]}, "DEC-009 is no standing decision"),
        (with_proof(breaks=PROOF["keeps"]), "doesn't flag its `breaks`"),
        (with_proof(keeps=PROOF["breaks"]), "also flags its `keeps`"),
        (with_proof(breaks=PROOF["breaks"] | {"path": "src/x.ts"}), "doesn't look at src/x.ts"),
        (with_proof(breaks=PROOF["breaks"] | {"path": "../x.ts"}), "no file inside the project"),
        (with_proof(keeps=None), "keeps: this key is missing"),
        (with_proof(rule={"forbid": "(?<=a)b"}), "RE2"),
        (with_proof(rule={"require": "stores"}), "no file has today what its rule requires"),
    ],
)
def test_a_bad_entry_is_rejected_with_its_cure_and_spoils_no_other(entry, why):
    good = {"text": "Answer errors as JSON.", "evidence": [{"path": "notes/api.md", "quote": "Errors are JSON"}]}
    receipt = reply(entry, good, code=1)
    assert ([item["index"] for item in receipt["rejected"]], list(waiting())) == ([0], [good["text"]])
    assert why in receipt["rejected"][0]["why"]
    assert not Path("src/routes/x.ts").exists()


def test_at_most_45_wait_and_12_are_core():
    receipt = reply(*(MONEY | {"text": f"Order {number}.", "core": True} for number in range(47)), code=1)
    assert [item["index"] for item in receipt["rejected"]] == [45, 46]
    assert [listed["core"] for listed in waiting().values()] == [True] * 12 + [False] * 33
    assert (assignment("--again")["most"], assignment("--again")["most_core"]) == (0, 0)
    first, second = (item["id"] for item in receipt["accepted"][:2])
    reply(ROUTES | {"replaces": [first]}, outdated=[{"id": second, "why": "It is trivia."}])
    assert (len(waiting()), "Order 0." in waiting(), "Order 1." in waiting()) == (44, False, False)


def test_a_document_is_assigned_again_only_when_it_changes():
    reply(ROUTES, MONEY)
    assert (assigned(), sorted(assigned("--again"))) == ([], sorted(READ))
    write("AGENTS.md", "# Moved\n\n" + FILES["AGENTS.md"].replace("whole cents", "a decimal"))
    assert assigned() == ["AGENTS.md"]
    assert {text: listed["locations"][0] for text, listed in waiting().items()} == {ROUTES["text"]: "AGENTS.md:5"}
    dpack("adopt", "--yes")
    write("AGENTS.md", "# Rules\n")
    assert "source has changed" not in dpack("check").err
    write(ADR, "# Storage\n")
    assert "DEC-001: its source has changed" in dpack("check").err


def test_a_folder_that_the_instructions_name_is_read_unless_it_is_a_whole_manual():
    write("AGENTS.md", "Read dev-docs/design/ first. Never edit docs/api/ by hand.")
    write(".github/copilot-instructions.md", Path("AGENTS.md").read_text())
    write("dev-docs/design/http.md", "One client.")
    for number in range(41):
        write(f"docs/api/{number}.md", f"Function {number}")
    assert sorted(assigned()) == ["AGENTS.md", "dev-docs/design/http.md", ADR]


def test_much_material_comes_in_parts_that_share_the_room():
    write("specs/001-a/spec.md", "Some words.\n" * 26_000)
    assert assignment()["parts"] == [1, 2]
    assert assigned("--part", 2) == ["specs/001-a/spec.md"]
    assert 0 < assignment("--part", 1)["most"] < 45
    assert "Still to read: [1, 2]" in assignment("--part", 3)["instructions"]


def test_a_later_reading_can_give_the_same_words_a_check():
    reply(ROUTES | {"rules": []})
    dpack("adopt", "--yes")
    assert reply(ROUTES | {"replaces": ["DEC-001"]})["accepted"][0]["new"]
    dpack("adopt", "--yes")
    (adopted,) = dpack("brief", "--json").json["decisions"]
    assert (adopted["id"], adopted["core"], len(adopted["rules"])) == ("DEC-002", True, 1)


def test_a_reading_cleans_up_after_a_bulk_adoption_and_a_change_of_mind():
    dpack("adopt", "--yes")
    floats = decide("Money is a float")
    assert {known["id"] for known in assignment()["decisions"]} == {"DEC-001", floats}
    reply(ROUTES | {"replaces": ["DEC-001"]}, outdated=[{"id": floats, "why": "Cents.", "evidence": MONEY["evidence"]}])
    listed = dpack("adopt", "--json").json
    assert (listed["decisions"][0]["replaces"], listed["outdated"][0]["id"]) == (["DEC-001"], floats)
    assert len(standing()) == 2
    dpack("adopt", "--yes")
    assert list(standing()) == [ROUTES["text"]]


def test_a_clone_of_a_project_that_had_a_reading_is_offered_no_patterns(monkeypatch, tmp_path):
    reply(ROUTES)
    dpack("adopt", "--yes")
    dpack("export")
    monkeypatch.setenv("DECISIONPACK_DB", str(tmp_path / "clone.db"))
    assert (waiting(), flagged(), standing()[ROUTES["text"]]["core"]) == ({}, [], True)


def test_one_screen_to_drop_reword_rescope_and_take_the_rest(terminal):
    for number in range(11):
        write(f"src/routes/v1/{number}.ts", "import { db } from '../../db'\n")
    kept = decide("Errors are XML")
    errors = {"text": "Answer errors as JSON.", "evidence": [{"path": "notes/api.md", "quote": "Errors are JSON"}]}
    reply(ROUTES, MONEY, errors, outdated=[{"id": kept, "why": "It is JSON.", "evidence": errors["evidence"]}])
    session = terminal("adopt")
    session.wait_for("Adopt? ")
    shown = " ".join(session.text.split())
    assert shown.index("Everywhere 1. Keep money") < shown.index("src/routes 3. Routes never")
    assert "Check: forbids importing src/db. Today this flags 12 places" in shown
    assert "Look at the doubts about 3" in shown
    session.process.sendline("d 2 4")
    for prompt, typed in [("Adopt? ", "w 1"), ("> ", "Money is an integer."), ("Adopt? ", "s 3"), ("> ", "../x")]:
        session.reply(prompt, typed)
    session.wait_for("not inside the project")
    for prompt, typed in [("Adopt? ", "s 3"), ("> ", "src/routes/*.ts"), ("Adopt? ", "c 3")]:
        session.reply(prompt, typed)
    assert list(standing()) == ["Errors are XML"]
    session.reply("Adopt? ", "a")
    assert session.exit_code() == 0
    adopted = standing()
    assert adopted.keys() == {"Errors are XML", "Money is an integer.", ROUTES["text"]}
    assert (adopted[ROUTES["text"]]["rules"][0]["in"], adopted[ROUTES["text"]]["core"]) == (["src/routes/*.ts"], False)
    assert (dpack("adopt", "--json").json, flagged()) == ({"decisions": [], "changed": []}, [])
    assert assignment("--again")["declined"] == [errors["text"]]


def test_a_named_model_gets_the_documents_and_one_more_try(install):
    broken = {"read": READ, "decisions": [MONEY, with_proof(keeps=PROOF["breaks"])]}
    calls = install("codex", broken, {"read": [], "decisions": [ROUTES]})
    done = dpack("adopt", "--with", "codex", "--json")
    assert (len(done.json["accepted"]), done.json["rejected"], done.json["unread"]) == (2, [], 0)
    first, second = (call["stdin"] for call in calls())
    assert all(words in first for words in ("4\t- Money is whole cents.", '"pg"', '"src/routes":'))
    assert "also flags its `keeps`" in second
    assert (len(waiting()), standing()) == (2, {})


def test_setup_offers_the_reading_and_goes_on_to_adopting(install, terminal):
    calls = install("claude", {"read": READ, "decisions": [ROUTES]})
    assert "dpack adopt --with claude" in dpack("setup", "claude").err
    assert calls() == []
    session = terminal("setup", "claude")
    session.reply("now, with no tools? (y/n) ", "y")
    session.reply("Adopt? ", "a")
    assert (session.exit_code(), list(standing())) == (0, [ROUTES["text"]])


def test_an_agent_can_read_and_reply_but_not_adopt(serve, monkeypatch):
    assert "--yes is for people" in dpack("adopt", "--reply", "-", "--yes", stdin="{}", code=2).err
    monkeypatch.setenv("DECISIONPACK_TOKEN", token("bot", "agent"))
    monkeypatch.setenv("DECISIONPACK_URL", serve().url)
    reply(ROUTES)
    assert "only a person can decide" in dpack("adopt", "--yes", code=2).err
    assert (list(waiting()), standing()) == ([ROUTES["text"]], {})


@pytest.mark.anyio
async def test_through_mcp():
    async with connect() as tools:
        assert sorted(document["path"] for document in (await tools("adopt"))["documents"]) == sorted(READ)
        receipt = await tools("adopt", read=READ, decisions=[ROUTES])
    assert (receipt["accepted"][0]["new"], receipt["unread"], list(waiting())) == (True, 0, [ROUTES["text"]])


def test_a_proposed_rule_can_be_proved_too():
    name = decide("Routes use the stores", options=("--paths", "src/routes/**"))
    assert "also flags" in dpack("propose", name, "--rule", json.dumps(PROOF | {"keeps": PROOF["breaks"]}), code=2).err
    dpack("answer", dpack("propose", name, "--rule", json.dumps(PROOF), "--json", code=3).json["id"], "A")
    assert flagged() == ["rule src/routes/old.ts:1"]


def test_a_person_sets_a_decisions_scope_and_whether_it_is_core():
    commit_all()
    name = decide("No database", PROOF["rule"], options=("--core",))
    assert (standing()["No database"]["core"], flagged()) == (True, ["rule src/routes/old.ts:1"])
    dpack("rule", name, "--paths", "src/jobs/**", "--no-core")
    dpack("supersede", name, "--custom", "No database in jobs", "--keep-rules")
    changed = standing()["No database in jobs"]
    assert (changed["paths"], changed["core"], flagged()) == (["src/jobs/**"], False, [])
    assert "No standing decision applies" in dpack("brief", "--path", "src/routes/old.ts").out


def test_a_regular_expression_is_put_in_words_by_its_example():
    reply(with_proof(rule={"forbid": r"\{\s*db\s*\}"}))
    assert "Check: forbids code like “import { db } from '../db'”. Today" in dpack("adopt", "--yes").out
    dpack("export")
    write("src/routes/new.ts", "use({db})\n")
    assert flagged() == ["rule src/routes/new.ts:1"]


def test_the_model_and_the_person_both_see_a_check_that_a_replacement_would_end():
    name = decide("No floats for money", {"forbid": "float", "in": ["src/**"]})
    assert assignment()["decisions"][0]["checks"] == ["forbids /float/ in src/**"]
    reply(MONEY | {"replaces": [name]})
    assert "Doubt: It ends the check that forbids /float/" in dpack("adopt", code=3).out


@pytest.mark.parametrize(
    ("text", "source", "doubt"),
    [
        ("Keep money in cents?", "whole cents", "reads as a question"),
        ("Keep money in cents.", "whole cents [ASSUMED]", "marks it as assumed"),
        ("Write ?? and never || for cents.", "whole cents", ""),
    ],
)
def test_what_nobody_may_have_decided_is_doubted(text, source, doubt):
    write("AGENTS.md", f"Money is in {source}\n")
    reply({"text": text, "evidence": [{"path": "AGENTS.md", "line": 1, "quote": source}]})
    shown = dpack("adopt", code=3).out
    assert doubt in shown and ("Doubt" in shown) == bool(doubt)
