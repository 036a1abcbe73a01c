"""`pytest -p tests.quick` keeps the first case of each test that needs no other process and generates no input."""

import inspect
import re

import pytest

SLOW_FIXTURES = {"serve", "terminal", "postgres", "anyio_backend"}
STARTS_A_PROCESS = re.compile(r"\bstart\(|\bsubprocess\.")


def is_quick(test):
    if SLOW_FIXTURES.intersection(test.fixturenames) or getattr(test.function, "is_hypothesis_test", False):
        return False
    return not STARTS_A_PROCESS.search(inspect.getsource(test.function))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    first_cases = {}
    for test in filter(is_quick, items):
        first_cases.setdefault(test.function, test)
    items[:] = first_cases.values()
