"""Adopting in a browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import commit_all, decide, dpack, flagged, git, write
from tests.web.browsing import faults_of, go, save

ORDERS = [f"Part {number} never imports lib{number}." for number in range(45)]


def proposal(number):
    file = f"src/area{number % 5}/x.py"
    return {
        "text": ORDERS[number],
        "paths": [f"src/area{number % 5}/**"],
        "evidence": [{"path": "AGENTS.md", "line": number + 1, "quote": ORDERS[number]}],
        "rules": [
            {
                "rule": {"forbid_import": [f"lib{number}"]},
                "breaks": {"path": file, "text": f"import lib{number}\n"},
                "keeps": {"path": file, "text": "import os\n"},
            }
        ],
    }


def propose(*decisions, **more):
    reply = json.dumps({"read": ["AGENTS.md"], "decisions": decisions, **more})
    dpack("adopt", "--reply", "-", "--by", "reader", stdin=reply)


def standing():
    return {listed["answer"]: listed for listed in dpack("brief", "--json").json["decisions"]}


def waiting():
    return [listed["text"] for listed in dpack("adopt", "--json").json["decisions"]]


def card(page, number):
    return page.locator(".proposal").filter(has=page.get_by_role("heading", name=ORDERS[number]))


def edit(page, number, label, words):
    card(page, number).get_by_text("Edit").click()
    card(page, number).get_by_role("textbox", name=label).fill(words)


@pytest.fixture(autouse=True)
def project():
    write("AGENTS.md", "".join(f"- {order}\n" for order in ORDERS))
    for area in range(5):
        write(f"src/area{area}/old.py", "import lib0\n")
    git("init", "-q")
    commit_all()


def test_45_are_adopted_with_one_dropped_and_one_rescoped_in_five_actions(visit):
    propose(*map(proposal, range(45)))
    page = visit(java_script_enabled=False)

    page.get_by_role("link", name="Adopt", exact=True).click()
    card(page, 7).get_by_label("Drop").check()
    card(page, 1).get_by_text("Edit").click()
    card(page, 1).get_by_label("Paths").fill("src/area1/** src/area2/**")
    page.get_by_role("button", name="Adopt the rest").click()

    expect(page.get_by_role("status")).to_contain_text("Adopted 44 decisions, dropped 1.")
    expect(page.get_by_text("Nothing waits to be adopted")).to_be_visible()
    adopted = standing()
    assert (sorted(adopted), waiting()) == (sorted({*ORDERS} - {ORDERS[7]}), [])
    assert adopted[ORDERS[1]]["paths"] == ["src/area1/**", "src/area2/**"]
    dpack("check")
    write("src/area2/new.py", "import lib1\n")
    assert len(flagged()) == 1


def test_each_shows_its_evidence_and_is_edited_by_keyboard_alone(visit):
    propose(*map(proposal, range(3)))
    page = go(visit(), "/adopt")
    for said in ("src/area0/**", "AGENTS.md:1", "Check: forbids importing lib0", "flags 1 place: src/area0/old.py:1"):
        assert said in card(page, 0).inner_text()
    assert page.locator("form h2").all_inner_texts() == ["src/area0", "src/area1", "src/area2"]

    def reach(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    reach(card(page, 0).locator("summary"))
    for key in ("Enter", "Tab", "Control+a", "N", "o", "Tab", "Enter", "Tab", "Space", "Tab", "Space"):
        page.keyboard.press(key)
    reach(card(page, 1).get_by_label("Later"))
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    assert (standing(), faults_of(page, "adopt")) == ({}, [])
    save(page)
    adopted = standing()
    assert (sorted(adopted), waiting()) == (["No", ORDERS[2]], [ORDERS[1]])
    assert (adopted["No"]["core"], adopted["No"]["rules"], adopted[ORDERS[2]]["core"]) == (True, [], False)


def test_what_was_proposed_or_changed_after_the_page_was_opened_is_not_adopted(visit):
    propose(proposal(1), proposal(2))
    page = go(visit(), "/adopt")
    propose(proposal(1), proposal(2) | {"paths": ["src/**"]}, proposal(3))
    save(page)
    expect(page.get_by_role("status")).to_contain_text(re.compile(r"Adopted 1 decision\.\s+Left alone: 1 "))
    assert (list(standing()), sorted(waiting())) == ([ORDERS[1]], ORDERS[2:4])


@pytest.mark.parametrize(
    ("paths", "new_file", "shown"),
    [
        ("src/**", "README.md", "flags 5 places"),
        ("src/area0/**", "src/area0/new.py", "flags 2 places"),
        ("scr/**", "README.md", "No file is in its paths"),
    ],
)
def test_a_break_or_a_doubt_that_was_not_shown_needs_a_second_look(visit, paths, new_file, shown):
    propose(proposal(0), proposal(1))
    page = go(visit(), "/adopt")
    card(page, 1).get_by_label("Drop").check()
    edit(page, 0, "Paths", paths)
    write(new_file, "import lib0\n")
    save(page)
    expect(page.get_by_role("alert")).to_be_focused()
    assert (shown in card(page, 0).inner_text(), standing()) == (True, {})
    save(page)
    assert ({text: one["paths"] for text, one in standing().items()}, waiting()) == ({ORDERS[0]: [paths]}, [])
    dpack("check")


@pytest.mark.parametrize(("label", "words"), [("Words", " "), ("Paths", "src/[a-Z]")])
def test_a_bad_edit_saves_nothing_and_keeps_the_others(visit, label, words):
    propose(proposal(1), proposal(2))
    page = go(visit(), "/adopt")
    edit(page, 1, "Words", "<b>Mine</b>")
    edit(page, 2, label, words)
    save(page)
    expect(card(page, 2).get_by_role("alert")).to_contain_text("Nothing is saved yet")
    expect(page.get_by_role("heading", name="<b>Mine</b>")).to_be_visible()
    assert (standing(), faults_of(page, "adopt-refused")) == ({}, [])


def test_an_outdated_decision_is_revoked_unless_it_is_kept(visit):
    decide("Use tabs")
    decide("Use spaces")
    evidence = proposal(0)["evidence"]
    propose(outdated=[{"id": name, "why": "It has gone.", "evidence": evidence} for name in ("DEC-001", "DEC-002")])
    page = go(visit(), "/adopt")
    page.locator(".proposal", has_text="Use tabs").get_by_label("Keep").check()
    assert faults_of(page, "adopt-outdated") == []
    save(page)
    assert list(standing()) == ["Use tabs"]
    expect(page.locator(".proposal")).to_have_count(0)


def test_without_a_reading_it_says_how_to_get_one_and_offers_what_patterns_find(visit):
    write("AGENTS.md", "# Rules\n\n- Routes must never touch the database.\n")
    page = go(visit(), "/adopt")
    expect(page.locator("main")).to_contain_text("dpack adopt --with claude")
    assert faults_of(page, "adopt-unread") == []
    save(page)
    assert (list(standing()), waiting()) == (["Routes must never touch the database."], [])


def test_the_overview_leads_to_an_areas_proposals_and_only_those_are_adopted(visit):
    propose(*map(proposal, range(6)))
    page = go(visit(), "/overview")
    page.locator(".area", has_text="area0").get_by_role("link", name="2 to adopt").click()
    page.get_by_role("button", name="Adopt the rest").click()
    expect(page.locator(".proposal")).to_have_count(4)
    assert sorted(standing()) == [ORDERS[0], ORDERS[5]]
