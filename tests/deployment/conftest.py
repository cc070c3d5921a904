import pytest

from tests.support import tools


@pytest.fixture(scope="session")
def tool_paths():
    """The folder that contains helm and docker-compose."""
    return tools.install("deployment")
