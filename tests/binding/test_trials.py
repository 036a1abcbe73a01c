"""A rule is tried on an example, and nothing is written."""

from pathlib import Path

import pytest

from decisionpack.binding.rule_check import try_on
from decisionpack.model import Rule
from tests.support import snapshot, write

TRIALS = [
    ({"forbid_import": ["jwt"], "in": ["src/**"]}, "src/a.py", "import jwt", (True, True)),
    ({"forbid_import": ["jwt"], "in": ["src/**"]}, "src/a.py", "import os", (True, False)),
    ({"forbid_import": ["jwt"], "in": ["src/**"]}, "a.py", "import jwt", (False, False)),
    ({"forbid_import": ["jwt"]}, "a.md", "import jwt", (False, False)),
    ({"require": "flask", "in": ["*.txt"]}, "other.txt", "django", (True, True)),
    ({"require_dependency": ["flask", "httpx"]}, "requirements.txt", "httpx", (True, True)),
    ({"require_dependency": ["flask", "httpx"]}, "requirements.txt", "httpx\n-r pins.txt", (True, False)),
]


@pytest.mark.parametrize(("rule", "path", "text", "expected"), TRIALS)
def test_a_rule_is_tried_on_an_example(rule, path, text, expected):
    write("pins.txt", "flask\n")
    before = snapshot(".")
    assert try_on(Rule.model_validate(rule), Path.cwd(), path, text) == expected
    assert snapshot(".") == before
