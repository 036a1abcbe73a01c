import pytest

from tests.review.loans import write_loans


@pytest.fixture(autouse=True)
def _loans(_own_folder_and_settings):
    write_loans()
