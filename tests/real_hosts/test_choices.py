"""A choice all the way: from an agent's change, through a person's word, to the redo and the next conversation."""

import json
import shlex

import pytest

from tests.support import commit_all, dpack, questions, write

CODE = (
    "from datetime import timedelta\n\n\ndef reset_link(user):\n    return sign(user, timedelta(hours=24), by=MAIL)\n"
)
CHOICES = [
    {
        "question": "How long does a reset link last?",
        "chosen": "Expire reset links after a day",
        "alternatives": ["Expire reset links after an hour"],
        "evidence": ["hours=24"],
    },
    {
        "question": "Who may ask for a link?",
        "chosen": "Let any user ask for a reset link",
        "alternatives": ["Let only verified users ask"],
        "evidence": ["def reset_link"],
    },
]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_choice_is_asked_for_changed_redone_reported_and_told(seal, host, terminal):
    commit_all()
    dpack("setup", host)
    commit_all()
    reply = shlex.quote(json.dumps({"verdicts": [], "choices": CHOICES}))
    sent = seal.play(
        host,
        {"write": "app/reset.py", "text": CODE},
        {"say": "It is built."},
        {"shell": "dpack check --judge --json"},
        {"shell": f"echo {reply} | dpack check --reply -"},
    ).sent()
    assert [text.count("left open") for text in sent[1:3]] == [0, 1]
    assert ("none is the usual answer" in sent[3], len(sent)) == (True, 5)

    session = terminal("inbox")
    session.reply("let go? ", "2")
    session.reply("let go? ", "k")
    session.reply("Save? ", "y")
    assert session.exit_code() == 0

    write("other.py", "")
    sent = seal.play(
        host,
        {"shell": "dpack respond D-choice-001 Done"},
        {"read": "app/reset.py"},
        {"shell": "sed -i s/hours=24/hours=1/ app/reset.py"},
    ).sent()
    assert all(part in sent[0] for part in ("Redo it", "app/reset.py:5", "Let any user ask for a reset link"))
    assert "as they were" in sent[1]
    assert "redo" not in questions()["D-choice-001"]

    dpack("export")
    report = dpack("check", "--format", "markdown", "--since", "HEAD").out
    assert all(part in report for part in ("after an hour", "Let any user ask"))
