import pytest

from tests.compatibility.surface import RELEASES


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param
