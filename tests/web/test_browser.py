"""The inbox in real Chromium."""

from playwright.sync_api import expect

from tests.support import ask, dpack, output, prompt, questions, statuses

ID = "D-design-001"


def count_submits(page):
    page.evaluate("window.sent = 0; addEventListener('submit', (event) => { event.preventDefault(); sent++; })")


def test_the_keyboard_alone_answers_and_nothing_is_preselected(visit):
    ask([prompt("a"), prompt("b")])
    page = visit()
    assert "token" not in page.url
    assert page.evaluate("document.cookie") == ""
    expect(page.locator(":checked")).to_have_count(0)
    with page.expect_navigation():
        page.keyboard.press("j")
    page.keyboard.type("2rGrowth")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved D-design-002: Use PostgreSQL")
    answer = questions()["D-design-002"]["answer"]
    assert (answer["reason"], answer["channel"], statuses()[ID]) == ("Growth", "web", "pending")


def test_a_stray_enter_a_refocusing_click_and_composed_input_submit_nothing(visit):
    ask(prompt())
    page = visit()
    count_submits(page)
    page.get_by_label("Use SQLite").click()
    page.keyboard.press("Enter")
    page.evaluate(
        """() => {
            const note = document.querySelector("[name=reason]"), save = document.getElementById("save");
            const keys = {key: "Enter", ctrlKey: true, bubbles: true};
            const enter = (more) => note.dispatchEvent(new KeyboardEvent("keydown", {...keys, ...more}));
            enter({isComposing: true});
            enter({keyCode: 229});
            note.dispatchEvent(new CompositionEvent("compositionend", {bubbles: true}));
            enter({});
            dispatchEvent(new FocusEvent("focus"));
            save.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true}));
            save.click();
        }"""
    )
    assert page.evaluate("sent") == 0
    page.wait_for_timeout(400)
    page.get_by_role("button", name="Save answer").click()
    assert page.evaluate("sent") == 1


def test_a_draft_outlasts_arrivals_reloads_navigation_and_an_answer_from_elsewhere(visit):
    page = visit()
    expect(page.get_by_text("No question is open")).to_be_visible()
    ask(prompt("first"))
    note = page.get_by_label("Note (optional")
    note.fill("Half a thought")
    ask(prompt("second", agent="other", severity="critical"))
    expect(page.locator("#queue .item")).to_have_count(2)
    expect(note).to_be_focused()
    page.reload()
    expect(page.locator("h1")).to_have_text("I am designing first.")
    page.get_by_role("link", name="designing second").click()
    expect(note).to_have_value("")
    page.get_by_role("link", name="designing first").click()
    dpack("answer", ID, "B", code=0)
    expect(page.locator("#state")).to_contain_text("Use PostgreSQL")
    expect(note).to_have_value("Half a thought")


def test_every_field_shows_whole_on_a_phone_and_markup_stays_text(visit):
    names = "question context escape_hatch agent phase module path label description rule rationale claim"
    said = {name: f"<img src=x onerror=alert(1)>[{name}](//x)" for name in names.split()}
    said["description"] = "長" * 240
    first = {"label": said["label"], "description": said["description"], "rules": [{"forbid": said["rule"], "in": "*"}]}
    first["claims"] = [{"subject": "s", "value": said["claim"]}]
    plain = {key: said[key] for key in ("question", "context", "escape_hatch", "agent", "phase")}
    advice = {"option_index": 0, "rationale": said["rationale"]}
    ask(
        prompt(
            **plain,
            modules=[said["module"]],
            paths=[said["path"]],
            options=[first, prompt()["options"][1]],
            recommendation=advice,
        ),
        code=3,
    )
    page = visit(viewport={"width": 400, "height": 800})
    assert [name for name, text in said.items() if text not in page.locator("article").inner_text()] == []
    box = page.get_by_text(said["description"]).bounding_box()
    assert box["x"] + box["width"] <= 400 < box["height"] * 3
    dpack("answer", ID, "A", "--reason", said["label"], code=0)
    for path in ("", "decisions", f"decisions/{ID}", "overview"):
        page.goto(page.evaluate("location.origin") + "/" + path)
        assert page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [400, 1]


def test_without_javascript_a_pack_is_reviewed_finished_and_superseded(example, visit):
    dpack("run", code=3)
    page = visit(java_script_enabled=False)
    page.get_by_role("radio", name="Use JWT").check()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Defer").click()
    assert statuses()["CQ-001"] == "deferred"
    page.get_by_role("link", name="together").click()
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("link", name="Back to the inbox").click()
    page.get_by_role("button", name="Save answer").click()
    expect(page.get_by_role("alert").last).to_contain_text("empty")
    for _ in range(4):
        page.get_by_label("Your words").fill("As is")
        page.get_by_role("button", name="Save answer").click()
    assert output("decisions")["summary"]["total_questions"] == 7
    expect(page.locator("#empty")).to_contain_text("The decisions are in")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("7 of 7 decided")).to_be_visible()
    expect(page.locator("svg .module")).to_have_count(4)

    page.get_by_role("link", name="Decisions", exact=True).click()
    page.get_by_label("Search").fill("jwt")
    page.get_by_role("button", name="Find").click()
    page.locator("a.item").click()
    page.get_by_text("Supersede this decision").click()
    expect(page.get_by_text("Modules: riders, rides, billing")).to_be_visible()
    page.get_by_role("radio", name="Use session cookies").check()
    page.get_by_role("button", name="Supersede").click()
    expect(page.locator(".history")).to_contain_text("superseded by tester")
    assert output("decisions")["conflict_decisions"][0]["selected_option"] == "B"


def test_a_foreign_site_cant_use_a_signed_in_browser(visit):
    ask(prompt())
    page = visit()
    form = page.evaluate("Object.fromEntries(new FormData(document.forms.answer))") | {"choice": "1"}
    for headers in ({"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Host": "other.test"}):
        assert page.request.post(page.url, form=form, headers=headers).status == 403
    assert page.request.post(page.url, form=form | {"csrf": "guess"}).status == 403
    page.context.clear_cookies()
    assert page.reload().status == page.request.post(page.url, form=form).status == 401
    assert statuses() == {ID: "pending"}
