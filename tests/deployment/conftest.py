import pytest

from tests.support import tools


@pytest.fixture(scope="session")
def programs():
    """The folder of helm and docker-compose."""
    return tools.install("deployment")
