"""Decisions' health, the path question, and the Overview."""

import re
import shutil
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import ask, commit_all, decide, dpack, git, prompt, token, write
from tests.web.browsing import faults_of, go


@pytest.fixture
def codebase():
    for path in ("apps/api/a.py", "apps/web/b.py", "tools/c.py"):
        write(path, "import os\n")
    decide("No pickle", {"forbid_import": ["pickle"]}, options=("--paths", "apps/api/**", "--paths", "apps/web/**"))
    decide("No telnet", {"forbid_import": ["telnetlib"]}, options=("--paths", "apps/api/*.py"))
    decide("Be brief")
    decide("Jobs retry", options=("--paths", "jobs/**"))
    decide("An old one")
    dpack("revoke", "DEC-005")
    write("apps/api/bad.py", "import os\nimport pickle\n")


def listed(page):
    return [int(number) for number in re.findall(r"DEC-00(\d)", page.locator("ol.card").inner_text())]


@pytest.mark.parametrize("in_git", [True, False])
def test_health_is_shown_filters_the_list_and_follows_the_code_and_the_ledger(codebase, visit, in_git):
    if in_git:
        git("init", "-q")
    page = go(visit(), "/decisions")
    chips = page.get_by_role("navigation", name="Health")
    expect(chips).to_have_text("All 5 Binding 4 Broken 1 Dead 1 Unchecked 1 Healthy 1")
    assert (listed(page), faults_of(page, "decisions")) == ([5, 4, 3, 2, 1], [])
    chips.get_by_text("Broken").press("Enter")
    expect(page.locator("a.item")).to_have_count(1)
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Where it is broken")).to_contain_text("apps/api/bad.py:2“import pickle” breaks")
    assert faults_of(page, "decision") == []

    write("apps/api/bad.py", "import telnetlib\n")
    assert listed(go(page, "/decisions?health=broken")) == [2]
    dpack("revoke", "DEC-002")
    assert listed(go(page, "/decisions?health=broken")) == []


def test_the_path_question_is_answered_as_brief_answers_it(codebase, visit):
    page = go(visit(), "/decisions")
    for path in ("apps/api/a.py", "./apps/web/", "tools/c.py", "apps", str(Path("apps/api/a.py").resolve())):
        page.get_by_label("What applies to this path?").fill(path)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        told = dpack("brief", "--path", path, "--json").json["decisions"]
        assert listed(page) == [int(one["id"][-1]) for one in told]
    assert listed(go(page, "/decisions?path=apps/api/a.py&health=healthy&q=no")) == [2]
    go(page, "/decisions/DEC-002")
    for path, answer in (("apps/api/a.py", "It applies"), ("apps/web/b.py", "It does not apply")):
        page.get_by_label("Does it apply to this path?").fill(path)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(answer)


def test_with_no_plan_the_overview_has_the_areas_and_each_number_leads_to_that_many(codebase, visit):
    ask(prompt(modules=[], paths=["apps/web/b.py"]))
    page = go(visit(), "/overview")
    assert [" ".join(text.split()) for text in page.locator(".area").all_inner_texts()] == [
        "Everywhere 1 decided 1 unchecked",
        "api 2 decided 1 healthy 1 broken",
        "web 1 decided 1 healthy 1 open",
        "jobs 1 decided 1 dead",
    ]
    expect(page.locator(".bare a")).to_have_text("tools/ 1 file")
    assert faults_of(page, "overview") == []
    assert followed_numbers(page) == 17


def test_with_a_plan_each_module_has_its_decisions(example, visit):
    dpack("run", code=3)
    dpack("answer", "CQ-001", "A")
    page = go(visit(), "/overview")
    expect(page.locator("svg .module:has([title=riders])")).to_contain_text(re.compile(r"not reviewed\s+1 decided"))
    expect(page.locator(".area")).to_have_count(0)
    assert faults_of(page, "overview-of-a-plan") == []
    assert followed_numbers(page) > 6


def followed_numbers(page):
    links = page.locator("a[href^='/decisions?']:not([href*='path=']):visible")
    targets = links.evaluate_all("links => links.map(link => [link.getAttribute('href'), link.innerText])")
    for address, text in targets:
        assert go(page, address).locator("a.item").count() == int(re.search(r"\d+", text)[0]), address
    return len(targets)


@pytest.mark.parametrize("project", ["default", "other"])
def test_a_server_with_no_checkout_says_so_and_calls_nothing_dead(visit, monkeypatch, tmp_path_factory, project):
    monkeypatch.setenv("DECISIONPACK_DB", str(tmp_path_factory.mktemp("server") / "ledger.db"))
    write("decisionpack.toml", f'project = "{project}"\n')
    decide("No pickle", {"forbid_import": ["pickle"]}, options=("--paths", "apps/api/**"))
    secret = token("lead", "person", "--project", project)
    monkeypatch.chdir(tmp_path_factory.mktemp("empty"))
    page = go(visit(), f"/?token={secret}")
    for at, path in enumerate(("/adopt", "/decisions", "/decisions/DEC-001", "/overview")):
        said = go(page, path).locator("main").inner_text().casefold()
        assert [word for word in ("no checkout", "dead", "0 broken", "no file") if word in said] == ["no checkout"]
        assert faults_of(page, f"no-checkout-{at}") == []
    expect(page.locator(".area")).to_contain_text("apps/api 1 decided")
    assert listed(go(page, "/decisions?path=apps/api/a.py")) == [1]


def test_a_record_that_comes_with_a_pull_is_seen_by_a_running_server(visit):
    git("init", "-q")
    decide("One")
    decide("Two")
    dpack("export")
    commit_all()
    shutil.rmtree(".git/decisionpack")
    record = next(Path("decisions").rglob("*two*"))
    aside = record.rename(".git/aside")
    page = visit()
    time.sleep(2.1)  # Only the listing of a folder that has been still is kept.
    assert listed(go(page, "/decisions")) == [1]
    aside.rename(record)
    assert sorted(listed(go(page, "/decisions"))) == [1, 2]
