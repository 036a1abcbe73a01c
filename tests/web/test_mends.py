"""Mends, in real Chromium."""

from playwright.sync_api import expect

from tests.review.loans import API, cite, write_loans
from tests.review.test_mends import WHAT, edit, listed, mend, report
from tests.web.browsing import faults_of, go


def test_a_person_sees_mends_and_turns_one_down_by_keyboard(visit):
    write_loans()
    first, _ = report(mend(cite("costs a fine", 4), what="Add `fine` to <b>the contract</b>."), mend())
    page = go(visit(), "/mends")
    expect(page.locator("article h2")).to_have_text(["Add fine to <b>the contract</b>.", WHAT])
    expect(page.locator("article").last).to_contain_text(f"{API}:4")
    page.locator("summary").first.press("Enter")
    assert faults_of(page, "mends") == []
    for step in ("Tab", *"No", "Tab", "Enter"):
        page.keyboard.press(step)
    expect(page.get_by_role("status")).to_contain_text(f"{first['id']} is turned down")
    assert [what for what, _ in listed()] == [WHAT]

    edit(API, "21", "14")
    expect(go(page, "/mends").get_by_text("No mend is open")).to_be_visible()
    expect(page.locator(".card").last).to_contain_text(": No")
    assert faults_of(page, "no-mends") == []
