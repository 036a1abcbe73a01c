"""An assumption and a condition follow an option that is reworded, and not one that is replaced."""

import pytest

from tests.support import ask, dpack, prompt, questions, statuses, write

ID, FOLLOWER = "D-design-001", "D-design-002"
OTHER = ("Use PostgreSQL", "Scales further.")


def worded(*options, **more):
    return prompt(options=[{"label": label, "description": impact} for label, impact in options], **more)


def revise(*options, **more):
    dpack("respond", ID, "Clearer now.", "--revise", write("revised.json", worded(*options, **more)))


@pytest.fixture(autouse=True)
def _assumed_and_followed():
    ask([prompt(assuming=0), prompt("backups", id=FOLLOWER, only_if={"id": ID, "option": "A"})])


@pytest.mark.parametrize("same", [("Keep it in one SQLite file", "Simple."), ("Use a local file", "Nothing to run.")])
def test_both_follow_a_reworded_option_also_when_it_moves_and_the_first_words_are_asked_again(same):
    revise(OTHER, same)
    revise(("Use MySQL", "Known."), OTHER, (f"{same[0]}, for now", "Small."))
    ask(prompt(assuming=0))
    assert questions()[FOLLOWER]["only_if"]["label"] == f"{same[0]}, for now"
    dpack("answer", ID, "C")
    assert ("redo" in questions()[ID], statuses()[FOLLOWER]) == (False, "pending")
    dpack("supersede", ID, "B")
    assert ("redo" in questions()[ID], statuses()[FOLLOWER]) == (True, "withdrawn")


@pytest.mark.parametrize("label", ["Use Redis", "Use Redis instead of SQLite", "Don't use SQLite"])
def test_neither_follows_an_option_that_took_its_place(label):
    revise((label, "Fast."), OTHER)
    dpack("answer", ID, "A")
    assert ("redo" in questions()[ID], questions()[FOLLOWER]["only_if"]["label"]) == (True, "Use SQLite")


def test_a_revision_may_say_what_is_assumed_and_another_amount_is_another_option():
    revise(OTHER, ("Keep 30 days", "Cheap."), assuming=1)
    revise(OTHER, ("Keep 90 days", "Cheap."))
    assert questions()[ID]["assumptions"][0]["label"] == "Keep 30 days"
