import pytest

from tests.releases import RELEASES, SETTINGS


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def empty_database(new_database, tmp_path):
    """A function that returns the settings of a broker whose database has no tables."""

    def create(name):
        url = new_database(migrated=False) or f"sqlite:///{tmp_path / name}.db"
        return {"database_url": url, "data_dir": tmp_path / name, **SETTINGS}

    return create
