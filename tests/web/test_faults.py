"""What a new user ran into: things out of sight, out of date, or somebody else's. In real Chromium."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from decisionpack.project import Project
from tests.support import ask, commit_all, decide, dpack, flagged, git, prompt, questions, statuses, token, write
from tests.web.browsing import faults_of, go, save

ID = "D-design-001"
LONG = prompt(question="Where do we keep it?", context="One more thing to know.\n" * 60)
SPEC = "specs/001-a/spec.md"


def options(*labels):
    return [{"label": label, "description": "x"} for label in labels]


def write_in(page, label, words):
    with page.expect_response("**/drafts/*"):
        page.get_by_label(label).fill(words)


@pytest.mark.parametrize("width", [400, 1280])
def test_on_a_long_question_save_and_a_refusal_are_in_view(visit, width):
    ask(LONG)
    page = visit(viewport={"width": width, "height": 700})
    button = page.get_by_role("button", name="Save answer")
    expect(button).to_be_in_viewport(ratio=1)
    page.keyboard.type("3Why not files?")
    save(page)
    expect(page.get_by_role("alert")).to_be_focused()
    for part in (button, page.get_by_role("alert"), page.get_by_label("Your words")):
        expect(part).to_be_in_viewport(ratio=1)
    assert faults_of(page, "refusal") == []


def test_a_note_stays_with_its_deferral(visit):
    ask(prompt())
    page = visit()
    for note in ("Ask the bank first", "The bank is slow"):
        go(page, f"/questions/{ID}").keyboard.type(f"r{note}")
        page.get_by_role("button", name="Defer").click()
        expect(page.get_by_role("status")).to_contain_text("Deferred")
        expect(go(page, f"/questions/{ID}").locator("#state")).to_contain_text(note)
    page.keyboard.press("1")
    save(page)
    assert questions()[ID]["answer"]["reason"] == ""


def test_tick_all_passes_over_remarks_drafts_and_rivals_and_says_why(visit):
    asked = [prompt(f"part{at}", options=options("Yes", "No")) for at in range(4)]
    asked.append(prompt("orders", question="Which database do we use?", options=options("Use MySQL", "Use files")))
    asked.append(prompt("users", question="Which database is it?", options=options("Use PostgreSQL", "Use files")))
    ask(asked)
    dpack("discuss", ID, "I doubt it")
    page = go(visit(), "/questions/D-design-002")
    write_in(page, "Your words", "Rather not")
    go(page, "/review").get_by_role("button", name="Tick all").click()
    passed_over = page.locator(".option:not(:has(:checked)) .against")
    expect(passed_over).to_contain_text(["I doubt it", "Rather not", "006: Use PostgreSQL", "005: Use MySQL"])
    assert faults_of(page, "review") == []
    dpack("discuss", "D-design-004", "Wait")
    for box in page.locator("[data-own-tick]").all()[1:]:
        box.check()
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("D-design-004 has a remark")
    assert [name for name, status in statuses().items() if status == "pending"] == [ID, "D-design-004"]
    assert faults_of(page, "reviewed") == []


@pytest.mark.parametrize(("label", "key"), [("Your words", "x"), ("Note (optional", "1")])
def test_kept_words_that_are_out_of_sight_are_shown_before_they_are_saved(visit, label, key):
    ask(LONG)
    page = visit()
    write_in(page, label, "An old thought")
    go(page, f"/questions/{ID}").keyboard.press(key)
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("kept from earlier")
    expect(page.get_by_label(label)).to_be_in_viewport(ratio=1)
    assert statuses()[ID] == "pending"
    if label == "Your words":
        page.get_by_label("This is my answer").check()
    save(page)
    assert "An old thought" in questions()[ID]["answer"].values()


@pytest.mark.parametrize("supersedes", [False, True])
@pytest.mark.parametrize("keys", ["n", "wPaint it"])
def test_a_value_that_the_answer_would_not_use_is_objected_to(visit, keys, supersedes):
    ask(prompt(options=options("Inter", "Other")))
    if supersedes:
        dpack("answer", ID, "A")
    before = questions()[ID]["answer"]
    page = go(visit(), f"/decisions/{ID}?change=1" if supersedes else "/")
    page.keyboard.type("2Lato")
    page.keyboard.press("Escape")
    page.keyboard.type(keys)
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("you wrote under option 2")
    assert (questions()[ID]["answer"], page.get_by_label("Write what you").input_value()) == (before, "Lato")


@pytest.mark.parametrize(("kind", "effect"), [("proposal", "add no check"), ("clash", "go on binding")])
def test_own_words_that_change_no_decision_say_so(visit, kind, effect):
    names = decide("Be brief"), decide("Explain everything")
    if kind == "proposal":
        dpack("propose", names[0], "--rule", json.dumps({"forbid_import": ["jwt"]}), code=3)
    else:
        with closing(Project.find(Path())) as project:
            project.as_agent("reviewer", "cli").report_clash(*names, "Both can't hold.")
    page = visit()
    expect(page.locator(".option").last).to_contain_text(effect)
    page.keyboard.type("wOnly in docs")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text(effect)
    assert statuses()["CQ-001"] == "pending"
    assert effect in dpack("answer", "CQ-001", "--custom", "Only in docs").err


@pytest.mark.parametrize("rules", [[], [{"forbid_import": ["psycopg"]}], [{"forbid": "psycopg", "in": ["**/*.py"]}]])
def test_a_preview_names_what_check_then_flags(visit, rules):
    for path in ("app/a.py", "tools/b.py"):
        write(path, "import psycopg\n")
    first, second = prompt()["options"]
    ask(prompt("orders", paths=["app/**"], options=[first | {"rules": rules}, second]))
    page = visit()
    preview = page.get_by_text("Today this flags").first.inner_text()
    page.keyboard.press("1")
    save(page)
    assert [f"rule {place}" for place in ("app/a.py:1", "tools/b.py:1") if place in preview] == flagged()


def test_a_change_from_an_abandoned_branch_can_be_taken_back(visit):
    commit_all(write("old.py", "import jwt").parent)
    name = decide("No JWT", {"forbid_import": ["jwt"]})
    git("switch", "-c", "trial")
    dpack("rule", name, "--clear")
    git("switch", "main")
    git("branch", "-D", "trial")
    page = go(visit(), f"/decisions/{name}")
    assert faults_of(page, "abandoned") == []
    with page.expect_navigation():
        page.get_by_role("button", name="Go back to what stood before").click()
    assert flagged() == ["rule old.py:1"]


def test_the_inbox_follows_an_edited_plan(visit):
    holds = "- **FR-001**: Holds MUST last [NEEDS CLARIFICATION: 3 days or 5 days?]\n"
    fines = "- **FR-002**: Fines MUST be [NEEDS CLARIFICATION: fixed or daily?]\n"
    write(SPEC, f"# A\n{holds}{fines}")
    page = visit()
    write(SPEC, f"# A\n- **FR-001**: Holds MUST last a week.\n{fines.replace('Fines', 'Late fines')}")
    page.reload()
    expect(page.locator("#state")).to_contain_text("withdrawn")
    expect(page.locator("figcaption")).to_contain_text("no longer in the plan")
    expect(page.locator("#queue .item")).to_have_count(1)
    assert faults_of(page, "withdrawn") == []
    expect(go(page, "/").locator("mark")).to_contain_text("Late fines")
    expect(page.locator("figcaption")).to_have_text(f"{SPEC}:3")
    write(SPEC, f"\n\n{Path(SPEC).read_text()}")
    go(page, "/")
    history = dpack("log").out
    assert go(page, "/overview") and dpack("log").out == history
    write(SPEC, "# A\n- **FR-003**: Loans MUST last [NEEDS CLARIFICATION: 14 days or 21 days?]\n")
    expect(go(page, "/").locator("#queue .item")).to_contain_text(["Loans"])


@pytest.mark.parametrize("ignored", ["", "notes/\n"])
def test_in_a_repository_the_inbox_follows_a_listed_plan_even_if_git_ignores_it(visit, ignored):
    write("decisionpack.toml", 'plan = ["notes/plan.md"]\n')
    write(".gitignore", f"agent_output/\n{ignored}")
    write("notes/plan.md", "# A\n## Open questions\n- Do holds last 3 days or 5 days?\n")
    commit_all()
    page = visit()
    expect(go(page, "/").locator("#queue .item")).to_contain_text(["holds"])
    write("notes/plan.md", "# A\n## Open questions\n- Are fines fixed or daily?\n")
    expect(go(page, "/").locator("#queue .item")).to_contain_text(["fines"])


@pytest.mark.parametrize("together", [False, True])
def test_a_question_that_an_answer_made_moot_is_named(visit, together):
    ask([prompt(), prompt("replicas", id="D-design-002", only_if={"id": ID, "option": "B"})])
    page = go(visit(), "/review" if together else "/")
    page.locator("[name=accept], [name=choice]").first.check()
    save(page)
    expect(page.locator("main")).to_contain_text("D-design-002, “I am designing replicas.”, no longer matters")
    go(page, f"/decisions/{ID}?change=1").keyboard.press("2")
    save(page)
    expect(page.locator("main")).to_contain_text("replicas.”, can now be answered")


def test_drafts_are_each_persons_own(visit):
    ask(prompt())
    page = visit()

    def words_of(secret):
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Token").fill(secret)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("Signed in as")).to_be_visible()
        words = [box.input_value() for box in go(page, f"/questions/{ID}").locator("textarea").all()]
        return [*words, go(page, "/decisions").get_by_label("The decision, as an order").input_value()]

    write_in(page, "Your words", "On the server")
    page.route("**/drafts/*", lambda route: route.abort())
    page.get_by_label("Note (optional").fill("In the browser")
    go(page, "/decisions").get_by_text("Record a decision").click()
    page.get_by_label("The decision, as an order").fill("Use tabs")
    assert words_of(token("lead", "person")) == ["", "", ""]
    assert words_of(page.server.sign_in.partition("token=")[2]) == ["On the server", "In the browser", "Use tabs"]


def test_emphasis_and_code_are_shown_and_nothing_else_of_markdown(visit):
    plain = "<b>x</b> [a](//x) ![a](//x) <http://x> &amp; **/tests/** src/*/a/*.py __init__.py 2*3*4\n```\n*a*\n```"
    plain += "\n“___” or “___”, “***” or “***”"
    ask(prompt(question="Is **this** in `<a>`?", context=plain, options=options("Use *one*", "Use `two`")))
    page = visit()
    assert page.locator("h1").inner_html() == "Is <strong>this</strong> in <code>&lt;a&gt;</code>?"
    assert (page.locator(".context").inner_text(), page.locator(".context *").count()) == (plain, 0)
    expect(page.locator(".option :is(em, code)")).to_have_text(["one", "two"])
    assert faults_of(page, "inbox") == []
    for path in ("/", "/review"):
        expect(go(page, path).locator("body")).not_to_contain_text("**this**")
