"""Agents' choices and offered decisions, in real Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.service.test_choices import CHOICE, CODE, FILE, OFFER, PROOF, report, standing
from tests.support import ask, commit_all, decide, dpack, prompt, questions, statuses, write
from tests.web.browsing import faults_of, go, save

OTHERS = [
    {
        "question": "Where do `reset_link` tokens live?",
        "chosen": "Use Redis",
        "alternatives": ["Use PostgreSQL", "Sign them, and store nothing"],
        "evidence": ["def reset_link"],
    },
    {"question": "Which clock?", "chosen": "Use local time", "alternatives": ["Use UTC"], "evidence": ["import time"]},
]


@pytest.fixture(autouse=True)
def _three_choices():
    commit_all()
    write(FILE, CODE)
    report(CHOICE | {"why": "Mail can be slow."}, *OTHERS)


def answers():
    return [question["answer"] and question["answer"]["text"] for question in questions().values()]


def test_they_stand_apart_from_the_questions_and_go_with_their_lines(visit):
    page = visit()
    expect(page.get_by_text("No question is open")).to_be_visible()
    assert page.title() == "Inbox · decisionpack"
    ask(prompt())
    expect(page).to_have_title("(1) Inbox · decisionpack")
    expect(page.locator("#queue .item")).to_have_count(1)
    expect(page.locator("#queue")).to_contain_text("3 choices that agents made")
    expect(go(page, "/review").get_by_role("checkbox")).to_have_count(1)
    dpack("answer", "D-design-001", "A")
    expect(go(page, "/overview").locator("main")).not_to_contain_text("3 questions")
    assert "/choices#" in go(page, "/questions/D-choice-002").url
    Path(FILE).unlink()
    expect(go(page, "/choices").get_by_text("No choice is open")).to_be_visible()
    assert faults_of(page, "no-choices") == []


def test_each_takes_one_key_and_nothing_is_saved_before_the_one_save(visit):
    page = go(visit(), "/choices")
    first = page.locator("article").first.inner_text()
    told = (CHOICE["chosen"], *CHOICE["alternatives"], "Mail can be slow.", f"{FILE}:5", "hours=24", "app/auth/**")
    assert [words for words in told if words not in first] == []
    expect(page.locator(":checked")).to_have_count(0)
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Nothing was marked")
    page.keyboard.type("13n")
    page.keyboard.press("Enter")
    assert (faults_of(page, "choices"), set(statuses().values())) == ([], {"pending"})
    save(page)
    assert answers() == [CHOICE["chosen"], "Sign them, and store nothing", "Not an issue"]
    expect(page.get_by_role("status").locator("p")).to_contain_text(["Kept", "Changed", "Let go"])
    expect(go(page, "/choices").locator(".item")).to_contain_text("Sign them")
    write(FILE, CODE.replace("reset_link", "signed_link"))
    expect(go(page, "/choices").locator(".item")).to_have_count(0)


def test_own_words_are_kept_and_objected_to_and_hold_back_no_other(visit):
    page = go(visit(), "/choices")
    page.keyboard.type("2ksj")
    with page.expect_response("**/drafts/*"):
        page.get_by_label("Your words").last.fill("Why not UTC?")
    page.reload()
    expect(page.locator(":checked")).to_have_count(0)
    page.keyboard.type("s1w")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("read as a question")
    assert answers() == [None, "Use Redis", None]
    page.get_by_label("Your words").last.fill("Use the clock of the database")
    save(page)
    assert answers() == [None, "Use Redis", "Use the clock of the database"]


def test_without_javascript_a_contradiction_is_shown_and_an_answer_from_elsewhere_stands(visit):
    name = decide("Use MySQL")
    page = go(visit(java_script_enabled=False), "/choices")
    expect(page.locator(".option", has_text="Use PostgreSQL")).to_contain_text(f"the standing decision {name}")
    for label in (CHOICE["chosen"], "Use UTC"):
        page.get_by_label(label).check()
    dpack("answer", "D-choice-001", "B")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("D-choice-001 was already answered")
    assert [questions()[f"D-choice-00{at}"]["answer"]["option"] for at in (1, 3)] == ["B", "B"]


def test_an_offered_decision_says_what_it_would_bind_and_leads_to_the_decision(visit):
    write("app/a.py", "print(1)")
    write("b.py", "print(1)")
    name = dpack(*OFFER, "--rule", json.dumps(PROOF), code=3).json["id"]
    assert "in your own words, without any check" in dpack("show", name).out
    page = visit()
    expect(page.locator(".option").first).to_contain_text("Today this flags 1 place: app/a.py:1")
    assert faults_of(page, "offer") == []
    page.keyboard.press("1")
    save(page)
    expect(page.locator("main")).to_contain_text("It now stands as DEC-001.")
    assert standing() == [("DEC-001", "Log, and never print", "Said so", ["app/**"], 1)]
