"""Recording, changing and amending a decision, in real Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import decide, dpack, flagged, questions, write
from tests.web.browsing import faults_of, go, save


@pytest.mark.parametrize(
    ("words", "objection"),
    [("Should we use tabs?", "read as a question"), ("Use MySQL", "contradicts the standing decision DEC-001")],
)
def test_recorded_and_changed_words_get_the_objection_that_an_answer_gets(visit, words, objection):
    decide("Use PostgreSQL")
    name = decide("Be brief")
    page = go(visit(), "/decisions")
    page.get_by_text("Record a decision").click()
    page.get_by_label("The decision, as an order").fill(words)
    page.get_by_role("button", name="Record it").click()
    expect(page.get_by_role("alert")).to_contain_text(objection)
    expect(page.get_by_role("alert")).to_be_focused()
    assert (faults_of(page, "decisions"), len(questions())) == ([], 2)
    go(page, f"/decisions/{name}?change=1").get_by_label("Your words").fill(words)
    save(page)
    expect(page.get_by_role("alert")).to_contain_text(objection)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    assert (faults_of(page, "decision"), questions()[name]["answer"]["text"]) == ([], "Be brief")
    save(page)
    assert questions()[name]["answer"]["text"] == words


def test_only_the_violations_that_were_shown_are_accepted_and_the_author_stays(visit, monkeypatch):
    write("a.py", "import jwt\n")
    name = decide("Keep sessions on the server", {"forbid_import": ["jwt"]})
    monkeypatch.setenv("DECISIONPACK_USER", "lead")
    page = go(visit(), f"/decisions/{name}")
    write("a.py", "import os\nimport jwt\nimport jwt\n")
    write("b.py", "import jwt\n")
    page.get_by_role("button", name="Accept these").click()
    expect(page.get_by_text("By tester, amended by lead")).to_be_visible()
    expect(page.locator(".history")).to_contain_text("amended by lead")
    expect(page.get_by_role("button", name="Accept these")).to_be_visible()
    assert flagged() == ["rule a.py:3", "rule b.py:1"]


def test_a_changed_decision_has_its_new_title_and_paths_everywhere(visit):
    name = decide("Use tabs", options=["--paths", "old/**"])
    dpack("rule", name, "--paths", "new/**")
    page = go(visit(), f"/decisions/{name}?change=1")
    page.get_by_label("Your words").fill("Use spaces")
    save(page)
    expect(page.locator("h1")).to_have_text("Use spaces")
    expect(page.get_by_text("Files: new/**", exact=True)).to_be_visible()
    told = [go(page, "/decisions").locator(".item").inner_text()]
    told += [dpack(*command).out for command in (["show", name], ["list", "--all"], ["search", "spaces"], ["brief"])]
    dpack("export")
    told += [next(Path("decisions").glob("*-use-spaces-*")).read_text().rpartition("---")[2]]
    assert [text for text in told if "Use tabs" in text or "Use spaces" not in text] == []
