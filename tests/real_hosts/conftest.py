import pytest

from tests.real_hosts.shop import CORE, FOR_BILLING, NO_JWT
from tests.support import commit_all, decide, write


@pytest.fixture
def shop(here):
    """A project with more decisions than fit into a brief, so that those with paths wait for their files."""
    write("billing/invoice.py", "total = 0\n")
    write("app/login.py", "user = None\n")
    commit_all()
    decide(CORE, options=["--core"])
    decide(FOR_BILLING, options=["--paths", "billing/**"])
    decide(NO_JWT, {"forbid_import": ["jwt"], "in": ["app/**"]}, options=["--paths", "app/**"])
    for number in range(16):
        decide(f"Region {number} keeps {'its own archive and ' * 13}nothing else", options=["--paths", f"r{number}/**"])
    return here
