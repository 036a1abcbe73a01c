"""Ways in which a page could save what the person didn't mean, or lose what they typed. In real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support import ask, decide, dpack, flagged, prompt, questions, statuses, write
from tests.web.browsing import go, save

ID = "D-design-001"


def answer_of(name):
    return questions()[name]["answer"]


def test_choosing_what_takes_words_moves_the_focus_there(specs, visit):
    page = go(visit(), "/questions/CQ-002")
    page.keyboard.type("230 days")
    save(page)
    assert answer_of("CQ-002")["custom_response"] == "30 days"
    go(page, "/questions/CQ-001").get_by_text("Write your own answer").click()
    page.keyboard.type("Only photos")
    page.get_by_role("button", name="Save answer").click()
    expect(page.get_by_role("status")).to_contain_text("Saved CQ-001: Only photos")


def test_typing_after_a_refused_save_goes_into_the_box(specs, visit):
    page = go(visit(), "/questions/CQ-002")
    page.keyboard.press("2")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Write it in the box")
    page.keyboard.type("1 month")
    save(page)
    assert answer_of("CQ-002")["custom_response"] == "1 month"
    assert "/decisions/" in go(page, "/questions/CQ-002").url


def test_a_remark_comes_back_as_a_remark_and_a_question_is_no_answer(specs, visit):
    page = go(visit(), "/questions/CQ-004")
    page.keyboard.type("wWhat does it cost?")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("read as a question")
    with page.expect_response("**/drafts/*"):
        page.get_by_label("Only a remark").check()
    go(page, "/questions/CQ-004").get_by_label("Your words").fill("Tell me the cost")
    save(page)
    assert (statuses()["CQ-004"], "Tell me the cost" in dpack("show", "CQ-004").out) == ("pending", True)
    expect(page.get_by_label("Only a remark")).not_to_be_checked()


@pytest.mark.parametrize("keys", ["2Who may ask?", "wWhat is that? Explain it."])
def test_words_that_read_as_a_question_are_saved_only_the_second_time(specs, visit, keys):
    page = go(visit(), "/questions/CQ-002")
    page.keyboard.type(keys)
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("read as a question")
    assert answer_of("CQ-002") is None
    save(page)
    assert answer_of("CQ-002")["custom_response"] == keys[1:]


def test_a_value_under_an_option_that_is_not_chosen_is_sent_back(specs, visit):
    page = go(visit(), "/questions/CQ-002")
    page.keyboard.type("230 days")
    page.get_by_role("radio").first.check()
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("you wrote under option 2")
    assert answer_of("CQ-002") is None


def test_words_under_an_option_outlast_a_revision_that_moves_it(visit):
    def fonts(*labels):
        return prompt(options=[{"label": label, "description": "x"} for label in labels])

    ask(fonts("Inter", "Other"))
    page = visit()
    page.keyboard.type("2Comic Neue")
    dpack("respond", ID, "One more.", "--revise", write("revised.json", fonts("Inter", "Lato", "Other")))
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Its new words are below")
    expect(page.locator("#answer")).to_contain_text("you wrote: Comic Neue")


def test_a_withdrawn_question_says_why_and_offers_no_save(visit):
    ask(prompt())
    dpack("withdraw", ID, "--reason", "The feature is gone.")
    page = go(visit(), f"/questions/{ID}")
    expect(page.locator("#state")).to_contain_text("The feature is gone.")
    expect(page.get_by_role("button", name="Save answer")).to_have_count(0)


def test_a_refused_revoke_keeps_its_reason(visit):
    name = decide("Use tabs")
    page = go(visit(), f"/decisions/{name}")
    page.get_by_text("Revoke this decision").click()
    page.get_by_label("Why (optional)").fill("Nobody follows it")
    dpack("supersede", name, "--custom", "Use spaces")
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("alert")).to_contain_text("The decision changed")
    expect(page.get_by_label("Why (optional)")).to_have_value("Nobody follows it")


def test_a_decision_that_is_being_written_outlasts_a_reload(visit):
    page = go(visit(), "/decisions")
    page.get_by_text("Record a decision").click()
    page.get_by_label("The decision, as an order").fill("Use tabs")
    page.reload()
    page.get_by_role("button", name="Record it").click()
    expect(page.get_by_role("status")).to_contain_text("Use tabs")
    expect(go(page, "/decisions").get_by_label("The decision, as an order")).to_have_value("")


def test_no_key_acts_on_a_form_that_is_not_shown(visit):
    ask(prompt())
    dpack("answer", ID, "A")
    page = go(visit(), f"/decisions/{ID}?change=1")
    with page.expect_response("**/drafts/*"):
        page.get_by_label("Your words").fill("An old thought")
    go(page, f"/decisions/{ID}")
    page.evaluate("window.sent = 0; addEventListener('submit', (event) => { event.preventDefault(); sent++; })")
    for key in ("Control+Enter", "n", "Control+Enter"):
        page.keyboard.press(key)
    assert (page.evaluate("sent"), page.locator("input:checked").count()) == (0, 0)


@pytest.mark.parametrize("then", ["defer", "dismiss", "second tab", "another port"])
def test_typed_words_are_kept(visit, then):
    ask(prompt())
    page = visit()
    other = page.context.new_page()
    other.goto(page.url)
    with page.expect_response("**/drafts/*"):
        page.get_by_label("Your words").fill("Half a thought")
    if then == "defer":
        page.get_by_role("button", name="Defer").click()
        expect(page.get_by_role("status")).to_contain_text("Deferred")
    elif then == "dismiss":
        page.get_by_label("Not an issue").check()
        save(page)
        assert answer_of(ID)["reason"] == "Half a thought"
    elif then == "second tab":
        other.get_by_role("radio", name="Use SQLite").check()
        with other.expect_response("**/drafts/*"):
            other.get_by_label("Note (optional").fill("x")
    else:
        page = visit()
    expect(go(page, f"/questions/{ID}").get_by_label("Your words")).to_have_value("Half a thought")
    expect(page.locator("input:checked")).to_have_count(0)


@pytest.mark.parametrize("script", [True, False])
def test_own_words_are_never_taken_for_an_options_reason(specs, visit, script):
    page = go(visit(java_script_enabled=script), "/questions/CQ-001")
    page.get_by_role("radio").first.check()
    page.get_by_label("Your words").fill("Only photos")
    with page.expect_navigation():
        page.get_by_role("button", name="Save answer").click()
    if script:
        assert (answer_of("CQ-001")["text"], answer_of("CQ-001")["reason"]) == ("Only photos", "")
    else:
        expect(page.get_by_role("alert")).to_contain_text("Nothing is saved yet")
        assert (answer_of("CQ-001"), page.get_by_label("Your words").input_value()) == (None, "Only photos")


def test_the_escape_hatch_is_last_and_asks_whether_the_words_are_an_answer(visit):
    ask(prompt())
    page = visit()
    expect(page.locator(".option").last).to_contain_text("Custom response / discuss further")
    page.keyboard.type("3Why not files?")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("your answer, or a remark")
    page.get_by_label("This is a remark").check()
    page.get_by_role("button", name="Send remark").click()
    expect(page.get_by_label("Discussion")).to_contain_text("Why not files?")
    dpack("respond", ID, "They need locks.")
    expect(page.get_by_label("Discussion")).to_contain_text("They need locks.")
    assert (statuses()[ID], page.get_by_label("Your words").input_value()) == ("pending", "")


def test_a_catch_all_option_asks_for_words_also_among_several(visit):
    ask(prompt(options=[{"label": label, "description": "x"} for label in ("Email", "Post", "Other")], multiple=True))
    page = visit()
    page.keyboard.type("13")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("needs what you want instead")
    page.get_by_label("Write what you want").fill("Radio")
    save(page)
    assert answer_of(ID)["text"] == "Email; Other: Radio"


def test_group_review_covers_all_pages_marks_the_deferred_and_survives_an_answer_from_elsewhere(visit):
    options = [{"label": label, "description": "x"} for label in ("Yes", "No")]
    ask([prompt(f"part{number}", options=options) for number in range(33)])
    dpack("defer", ID)
    page = visit()
    page.get_by_role("link", name="Review 33 recommendations").click()
    expect(page.locator(".option", has_text=ID)).to_contain_text("deferred")
    page.get_by_role("button", name="Tick all").click()
    dpack("answer", "D-design-002", "B")
    dpack("defer", "D-design-003")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_have_text("Saved 30 answers")
    expect(page.get_by_role("alert")).to_contain_text(
        ["D-design-002 was already answered", "D-design-003 was deferred"]
    )
    assert [name for name, status in statuses().items() if status == "deferred"] == [ID, "D-design-003"]


def test_saving_goes_on_from_the_same_place_a_double_click_is_one_save_and_change_is_one_step(visit):
    ask([prompt(f"part{number}") for number in range(1, 34)])
    page = go(visit(), "/questions/D-design-030")
    with page.expect_navigation():
        page.keyboard.press("j")
    expect(page.locator(".item[aria-current]")).to_contain_text("D-design-031")
    page.keyboard.press("1")
    page.get_by_role("button", name="Defer").dblclick(delay=100)
    expect(page.locator("h1")).to_have_text("I am designing part32.")
    page.keyboard.press("1")
    page.get_by_role("button", name="Save answer").dblclick(delay=100)
    expect(page.locator("h1")).to_have_text("I am designing part33.")
    assert [name for name, status in statuses().items() if status != "pending"] == ["D-design-031", "D-design-032"]
    page.get_by_role("link", name="Change").click()
    page.get_by_role("radio", name="Use PostgreSQL").check()
    page.get_by_role("button", name="Supersede").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Saved D-design-032: Use PostgreSQL")


def test_the_second_half_of_a_double_click_chooses_nothing_on_the_next_page(visit):
    ask(prompt())
    page = visit()
    option = page.get_by_role("radio", name="Use PostgreSQL")
    option.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(option).not_to_be_checked()
    option.dblclick()
    expect(option).to_be_checked()


def test_a_contradiction_that_arose_meanwhile_is_shown_before_it_is_saved(visit):
    ask([prompt(question="Which database do we use?"), prompt(question="Which database should we use?")])
    page = visit()
    dpack("answer", "D-design-002", "B")
    page.keyboard.press("1")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("contradicts the standing decision D-design-002")
    assert statuses()[ID] == "pending"
    save(page)
    assert statuses()[ID] == "answered"


def test_a_decision_is_recorded_accepted_superseded_with_its_rules_and_revoked(visit):
    write("a.py", "import jwt")
    page = go(visit(timezone_id="Asia/Kathmandu", locale="en-GB"), "/decisions")
    page.get_by_text("Record a decision").click()
    page.get_by_label("The decision, as an order").fill("Keep sessions on the server")
    page.get_by_label("Forbid these imports").click()
    page.keyboard.type("jwt")
    page.get_by_role("button", name="Record it").click()
    expect(page.get_by_text("Today this flags 1 place")).to_be_visible()
    moment = page.locator("time").first
    assert (int(moment.inner_text()[-2:]) - int(moment.get_attribute("datetime")[14:16])) % 60 == 45
    with page.expect_navigation():
        page.get_by_role("button", name="Accept these").click()
    page.get_by_text("Supersede this decision").click()
    page.get_by_label("Your words").fill("Keep all sessions on the server")
    save(page)
    page.get_by_label("Its checks go on applying").check()
    save(page)
    write("b.py", "import jwt")
    assert flagged() == ["rule b.py:1"]
    page.get_by_text("Revoke this decision").click()
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("Revoked. It binds no more.")).to_be_visible()
    expect(go(page, "/decisions").locator(".item")).to_contain_text("revoked")


def test_on_a_phone_names_stay_in_their_boxes_and_the_connection_warning_is_in_sight(example, visit):
    decide("Be brief")
    ask([prompt(modules=["a-module-with-a-very-long-name-indeed-" * 2]), prompt("other")])
    page = go(visit(viewport={"width": 400, "height": 700}), "/overview")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    boxes = page.locator(".module:visible")
    assert boxes.evaluate_all("boxes => boxes.map(box => box.scrollWidth <= box.clientWidth)") == [True] * 6
    expect(boxes.filter(has_text="(no module)")).to_contain_text("1 question")
    go(page, "/").mouse.wheel(0, 900)
    page.server.process.kill()
    expect(page.locator("#offline")).to_be_in_viewport(ratio=1)
