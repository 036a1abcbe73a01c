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
    assert try_on(Rule.model_validate(rule), Path.cwd(), path, text)[:2] == expected
    assert snapshot(".") == before


def test_a_frozen_file_is_flagged_if_it_exists_and_differs():
    write("db/1.sql", "create\n")
    examples = [("db/1.sql", "drop\n"), ("db/1.sql", "create\r\n"), ("db/2.sql", "drop\n"), ("1.sql", "drop\n")]
    trials = [try_on(Rule(frozen=("db/**",)), Path.cwd(), *example)[:2] for example in examples]
    assert trials == [(True, True), (True, False), (True, False), (False, False)]


def test_a_manifest_that_would_govern_the_scope_is_covered():
    write("src/a.ts", "")
    rule = Rule.model_validate({"forbid_dependency": ["pg"], "in": ["src/**"]})
    assert try_on(rule, Path.cwd(), "package.json", '{"dependencies": {"pg": "8"}}') == (True, True, "pg")
