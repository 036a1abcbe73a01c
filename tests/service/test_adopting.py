"""Adopting what a project has decided in its documents."""

from pathlib import Path

import pytest

from tests.support import dpack, flagged, scan, snapshot, statuses, write

RECORD = "# 1. Charts\n## Status\n{}\n## Context\nWe need some.\n## Decision\nDraw charts as SVG.\n## Consequences\nNo zoom.\n"
DOCUMENTS = {
    "docs/adr/0001-charts.md": RECORD.format("Accepted"),
    "docs/adr/0002-maps.md": RECORD.format("Rejected").replace("SVG", "PNG"),
    ".specify/memory/constitution.md": "# Rules\n## Data\nWe like tests.\n\nMoney MUST be whole cents.\n## Governance\nChanges MUST be voted on.\n",
    "specs/001-a/spec.md": "# A\n## Clarifications\n- Q: How long is a hold? → A: 3 days\n- Q: Who pays? → A: TBD\n",
    ".planning/phases/01-x/01-CONTEXT.md": "<decisions>\n## Storage\n- **D-01:** Use MySQL as the database.\n### Claude's Discretion\n- Names\n</decisions>\n",
    "docs/design.md": "| Decision | Choice | Why | Status |\n|-|-|-|-|\n| Fonts | System fonts | Speed | |\n| Logo | Round | | Proposed |\n",
    "web/AGENTS.md": "- Run `make`.\n- Never call `f(*a, *b)` from a view.\n```\nNever this\n```\n",
}  # fmt: skip
EXPECTED = {
    "Draw charts as SVG.": "docs/adr/0001-charts.md:7",
    "Money MUST be whole cents.": ".specify/memory/constitution.md:5",
    "3 days": "specs/001-a/spec.md:3",
    "Use MySQL as the database.": ".planning/phases/01-x/01-CONTEXT.md:3",
    "System fonts": "docs/design.md:3",
    "Never call `f(*a, *b)` from a view.": "web/AGENTS.md:2",
}


@pytest.fixture
def documents():
    for path, text in DOCUMENTS.items():
        write(path, text)


def waiting():
    return {one["text"]: one["locations"][0] for one in dpack("adopt", "--json").json["decisions"]}


def test_listing_writes_nothing_and_adopting_twice_adds_nothing(documents):
    dpack("setup", "codex")
    before = snapshot(".")
    assert waiting() == EXPECTED
    assert "6 decisions" in dpack("scan").err
    assert "dpack adopt" in dpack("brief").err
    dpack("adopt", code=3)
    assert snapshot(".") == before
    dpack("adopt", "--yes")
    write("web/AGENTS.md", "# Moved down\n\n" + DOCUMENTS["web/AGENTS.md"])
    dpack("adopt", "--yes")
    assert (len(statuses()), dpack("adopt", "--json").json) == (6, {"decisions": [], "changed": []})
    assert all(text in dpack("brief").out for pair in EXPECTED.items() for text in pair)


def test_a_clone_adopts_nothing_that_its_records_hold(documents, tmp_path, monkeypatch):
    dpack("adopt", "--yes")
    dpack("export")
    monkeypatch.setenv("DECISIONPACK_DB", str(tmp_path / "clone.db"))
    assert waiting() == {}


def test_an_adopted_decision_binds_the_plan(documents):
    write(".planning/phases/01-x/01-01-PLAN.md", "# Plan\n- Use MongoDB as the database.\n")
    dpack("adopt", "--yes")
    assert flagged() == ["contradiction .planning/phases/01-x/01-01-PLAN.md:2"]


def test_what_is_struck_out_is_no_rule():
    write("AGENTS.md", "- ~~Never use async.~~\n- Never use ~~tabs~~ spaces.\n- Never write `~~a~~`.\n")
    assert list(waiting()) == ["Never use spaces.", "Never write `~~a~~`."]


def test_the_same_words_for_another_folder_do_not_hide_a_changed_source():
    for path in ("AGENTS.md", "web/AGENTS.md"):
        write(path, "- Never delete loans.\n")
    dpack("adopt", "--yes")
    assert "source has changed" not in dpack("check").err
    write("AGENTS.md", "- Loans may be deleted now.\n")
    assert "source has changed" in dpack("check").err


def test_renaming_an_adopted_record_breaks_nothing():
    record = "# Store\n\n## Status\n\nAccepted\n\n## Decision\n\nUse {} as the database.\n"
    first = write("docs/adr/0001-store.md", record.format("MongoDB"))
    write("docs/adr/0002-store.md", record.format("PostgreSQL"))
    dpack("adopt", "--yes")
    before = flagged()
    Path(first).rename("docs/adr/0001-database.md")
    assert flagged() == before == []


def test_an_answer_that_apply_wrote_is_not_offered():
    write("specs/001-a/spec.md", "# A\n\n- **FR-001**: Holds MUST last [NEEDS CLARIFICATION: 3 days or 5 days?]\n")
    dpack("run", "--answers", write("a.json", {"CQ-001": "A"}))
    dpack("apply", "--yes")
    assert ("→ A:" in Path("specs/001-a/spec.md").read_text(), waiting()) == (True, {})


def test_a_changed_source_is_flagged_and_a_person_takes_the_new_words(documents, terminal):
    dpack("adopt", "--yes")
    write("docs/adr/0001-charts.md", RECORD.format("Superseded"))
    write("specs/001-a/spec.md", DOCUMENTS["specs/001-a/spec.md"].replace("3 days", "a week"))
    listed = dpack("adopt", "--yes", "--json").json
    assert {one["text"]: one["now"] for one in listed["changed"]} == {"Draw charts as SVG.": None, "3 days": "a week"}
    assert (listed["adopted"], dpack("check", code=0).err.count("its source has changed")) == ([], 2)
    session = terminal("adopt")
    for changed in listed["changed"]:
        session.reply("s skip for now", "y" if changed["now"] else "r")
    assert session.exit_code() == 0
    assert dpack("adopt", "--json").json == {"decisions": [], "changed": []}
    assert ("a week" in dpack("brief").out, "SVG" in dpack("brief").out) == (True, False)


def test_a_dropped_one_is_remembered_and_one_left_for_later_is_not(terminal):
    write("CLAUDE.md", "- Never log a password.\n- Always write tests first.\n- Don't push on Fridays.\n")
    session = terminal("adopt")
    for keys in ("", "d 2", "l 3", "d 4", "a"):
        session.reply("Adopt? ", keys)
    assert session.exit_code() == 0
    assert [one["answer"] for one in dpack("brief", "--json").json["decisions"]] == ["Never log a password."]
    assert list(waiting()) == ["Don't push on Fridays."]


def test_a_rule_that_leads_into_a_list_is_one_decision():
    write("AGENTS.md", "Agents MUST do this:\n\n- Never push.\n- Ask first.\n")
    assert list(waiting()) == ["Agents MUST do this:\n- Never push.\n- Ask first."]


@pytest.mark.parametrize(
    ("text", "adopted"),
    [
        ("- Use tabs, never spaces.\n- Run `make`.", ["Use tabs, never spaces."]),
        ("Handlers must validate input.\n\nIt is not always fast.", ["Handlers must validate input."]),
        ("Commits must look like this:\n```\nfix: x\n```", []),
        ("## Never\n- Log tokens\n- Push\n## Tips\n- Read the docs", ["Never\n- Log tokens\n- Push"]),
    ],
)
def test_firm_rules_in_any_case_and_under_a_firm_heading(text, adopted):
    write("AGENTS.md", text)
    assert list(waiting()) == adopted


@pytest.mark.parametrize("status", ["Not accepted", "Proposed (not yet accepted)", "Pending, to be approved"])
def test_a_record_that_is_not_accepted_is_not_offered(status):
    write("docs/adr/0001-charts.md", RECORD.format(status))
    assert waiting() == {}


def test_a_plain_choice_of_technology_is_adopted_with_its_rules():
    write("AGENTS.md", "- Use SQLite, never PostgreSQL.\n## Tests\n- Use MySQL, never MongoDB.\n")
    write("package.json", {"dependencies": {"pg": "8", "mongodb": "6"}})
    assert "Check: forbids" in dpack("adopt", code=3).out
    dpack("adopt", "--yes")
    assert flagged() == []
    write("api/package.json", {"dependencies": {"pg": "8", "mongodb": "6"}})
    assert [found["id"] for found in dpack("check", "--json", code=1).json["violations"]] == ["DEC-001"]


@pytest.mark.parametrize(
    ("status", "remark", "is_superseded"),
    [
        ("Accepted. Supersedes [ADR 1](0001-charts.md)", "", True),
        ("Accepted", "Supersedes: ADR-0003, ADR-0001", True),
        ("Accepted", "This record replaces ADR 1.", True),
        ("Accepted", "**Supersedes:** [0001](./0001-charts.md)", True),
        ("Accepted", "Supersedes [Draw only charts](../adr/0001-charts.md).", True),
        ("Accepted", "Supersedes: `docs/adr/0001-charts.md`", True),
        ("Accepted, superseding ADR-0001", "", True),
        ("Accepted", "Supersedes [Charts](0001-charts.md)'s colours.", False),
        ("Accepted. Amends ADR-0001.", "", False),
        ("Accepted; partially supersedes [Charts](0001-charts.md)", "", False),
        ("Superseded. See the superseding ADR 1.", "", False),
        ("Proposed", "Supersedes ADR 1", False),
        ("Accepted", "This partly supersedes ADR 1.", False),
        ("Accepted", "Supersedes ADR 1's section on colours.", False),
        ("Accepted", "It replaces 1 library with another, and supersedes ADR 11.", False),
    ],
)
def test_a_record_is_not_offered_once_a_later_one_supersedes_it(status, remark, is_superseded):
    write("docs/adr/0001-charts.md", RECORD.format("Accepted"))
    write("docs/adr/0002-canvas.md", RECORD.format(status).replace("SVG", "PNG").replace("We need some.", remark))
    assert ("Draw charts as SVG." not in waiting()) == is_superseded
    assert ("Draw charts as PNG." in waiting()) == status.startswith("Accepted")


@pytest.mark.parametrize("folder", ["docs/adr", "docs/architecture"])
def test_a_superseded_record_neither_binds_nor_fails_the_first_check(folder):
    write("docs/prd.md", "# Shop\nIt sells things.\n")
    write(f"{folder}/0001-db.md", RECORD.format("Accepted").replace("Draw charts as SVG", "Use MySQL as the database"))
    later = RECORD.format("Accepted. Supersedes ADR 1").replace("Draw charts as SVG", "Use PostgreSQL as the database")
    write(f"{folder}/0002-db.md", later.replace("We need some.", "We used to use MongoDB as the database."))
    assert list(waiting()) == ["Use PostgreSQL as the database."]
    dpack("adopt", "--yes")
    assert flagged() == []


@pytest.mark.parametrize("tag", ["[ASSUMED]", "`[ASSUMED]`", "[Assumed: nobody said]"])
def test_what_an_agent_marked_as_assumed_is_an_open_question_and_no_decision(tag):
    decisions = f"- **D-01:** Keep drafts for a week. {tag}\n- **D-02:** Tag guesses with `[ASSUMED]`."
    write(".planning/phases/01-x/01-CONTEXT.md", f"<decisions>\n## Drafts\n{decisions}\n</decisions>\n")
    write("docs/design.md", "| Decision | Choice |\n|-|-|\n| Fonts | [ASSUMED] System fonts |\n")
    assert list(waiting()) == ["Tag guesses with `[ASSUMED]`."]
    asked = sorted(item["locations"][0] for item in scan(kind="open_question"))
    assert asked == [".planning/phases/01-x/01-CONTEXT.md:3", "docs/design.md:3"]


@pytest.mark.parametrize(
    ("path", "front_matter", "paths"),
    [
        (".claude/rules/api.md", 'paths:\n  - "src/api/**"\n  - "*.{ts,tsx}"', ["src/api/**", "*.{ts,tsx}"]),
        (".claude/rules/deep/api.md", 'paths: ["/src/**", lib/**]', ["src/**", "lib/**"]),
        (
            ".cursor/rules/api.mdc",
            "description: Never mind\nglobs: lib/**,src/**\nalwaysApply: false",
            ["lib/**", "src/**"],
        ),
        (".cursor/rules/api.mdc", "globs: *.ts\nalwaysApply: true", []),
        (".cursor/rules/api.mdc", "globs:\nalwaysApply: false", []),
        ("web/.cursor/rules/api.mdc", "globs: *.ts, src/**", ["/web/**/*.ts", "/web/src/**"]),
        ("web/.claude/CLAUDE.md", "title: Web", ["/web/**"]),
        (".github/instructions/api.instructions.md", "applyTo: '**/*.py'", ["**/*.py"]),
        (".github/copilot-instructions.md", "title: All", []),
    ],
)
def test_a_rule_file_is_read_with_its_paths(path, front_matter, paths):
    write(path, f"---\n{front_matter}\n---\n- Never return a stack trace.\n")
    (listed,) = dpack("adopt", "--json").json["decisions"]
    assert (listed["text"], listed["paths"]) == ("Never return a stack trace.", paths)


@pytest.mark.parametrize("folder", ["[slug]", "[[...slug]]", "[user-id]"])
def test_a_rule_file_may_name_a_folder_with_brackets(folder):
    write(".claude/rules/page.md", f'---\npaths: ["app/{folder}/**"]\n---\n- Never return a stack trace.\n')
    dpack("adopt", "--yes")
    told = ["stack trace" in dpack("brief", "--path", f"app/{name}/page.tsx").out for name in (folder, "about")]
    assert told == [True, False]
