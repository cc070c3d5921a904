"""Each release's database, upgraded by the manual's commands and read back."""

import shutil

import pytest
from aiohttp import web
from sqlalchemy import func, select

from broker.allocation.seller import blueprints
from broker.allocation.seller import service as handover_service
from broker.auth import tokens
from broker.config import shipped
from broker.config.settings import Settings
from broker.db import metadata
from broker.reservation.audit import audit
from broker.reservation.model import Reservation
from broker.runtime.context import open_context
from tests.allocation.market import cache
from tests.releases import RELEASES, dumps, migration_checksums, story
from tests.support.waiting import eventually

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)

LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "{head}"

def upgrade():
    op.add_column("contracts", sa.Column("note", sa.Text()))
    op.execute("UPDATE contracts SET note = {note}")
"""


@pytest.fixture
def calls():
    return []


@pytest.fixture
async def settings(engine, new_database, tmp_path):
    url = new_database(migrated=False) or f"sqlite:///{tmp_path / 'released.db'}"
    return {"database_url": url, "data_dir": tmp_path / "data", **story.SETTINGS}


@pytest.fixture
async def recorded(release, engine, settings, serve, calls):
    async def silent_seller(request):
        calls.append(request.headers)
        return web.Response(status=503)

    return dumps.load(release, engine, settings, await serve(silent_seller))


def as_far_as(recorded, present):
    """The present answer without the fields that have been added since."""
    if isinstance(recorded, dict) and isinstance(present, dict):
        return {name: as_far_as(recorded[name], present[name]) for name in present if name in recorded}
    if isinstance(recorded, list) and isinstance(present, list) and len(recorded) == len(present):
        return list(map(as_far_as, recorded, present))
    return present


@each_release
def test_a_released_migration_is_never_edited(release):
    released = (release / "migrations.sha256").read_text().splitlines()
    assert set(released) <= set(migration_checksums()), (
        "Add one: see docs/internals/contributing.md#releasing"
    )


@each_release
async def test_a_released_database_upgrades_reads_as_it_did_and_carries_on(
    brokers, reader, settings, recorded, calls
):
    assert "The ledger is sound" in await reader.follow("docs/guides/operations.md#upgrade", **settings)
    with story.without_chores():
        home = await brokers.start(**settings)
    for path, answer in recorded["answers"].items():
        assert as_far_as(answer, await home.get(path)) == answer, path

    # What was hashed, fingerprinted or sealed still opens.
    ada, facts = await story.keyed_user(home), recorded["facts"]
    assert (await ada.post("/v1/reservations", story.KEYED_CLAIM, key="claim"))["id"] == facts["standing"]
    service = await handover_service.contract_of(home.ctx, facts["service"])
    assert blueprints.values(home.ctx, service) == story.CONFIGURATION
    assert await blueprints.behind(home.ctx, service) == cache()

    await home.stop()
    await home.start()
    pending = await home.ctx.db.find(Reservation, facts["pending"])
    repeats = await eventually(
        lambda: [sent for sent in calls if sent.get("Idempotency-Key") == pending.hold]
    )
    assert tokens.hashed(tokens.presented(repeats[0]["Authorization"])) == facts["peerToken"]

    async def has_caught_up():
        held = await ada.send("GET", f"/v1/reservations/{facts['held']}")
        return held.status == 404 or held.body["phase"] == "Expired"  # pruned, or about to be

    await eventually(has_caught_up)
    assert (await ada.get(f"/v1/reservations/{facts['standing']}"))["phase"] == "Purchased"
    await ada.reserve("local.pool", {"gpu": 2}, purchase=True)
    await ada.delete(f"/v1/reservations/{facts['standing']}")


@pytest.mark.parametrize("release", RELEASES[-1:], ids=["latest"])
async def test_a_migration_is_all_or_nothing(settings, recorded, tmp_path, monkeypatch):
    folder = shutil.copytree(shipped.folder("migrations"), tmp_path / "migrations")
    head = migration_checksums()[-1].split()[1].partition("_")[0]
    monkeypatch.setattr(shipped, "folder", lambda _: folder)
    later, before = folder / "versions/later.py", dumps.dump(settings)

    later.write_text(LATER_MIGRATION.format(head=head, note="no_such_column"))
    with pytest.raises(Exception, match="no_such_column"):
        await open_context(Settings(**settings)).__aenter__()
    assert dumps.dump(settings) == before

    later.write_text(LATER_MIGRATION.format(head=head, note="'mended'"))
    async with open_context(Settings(**settings)) as ctx:
        assert await audit(ctx.db) == []
    assert "mended" in dumps.dump(settings)


@pytest.mark.engines("sqlite")
async def test_the_next_baseline_will_have_rows_in_every_table(brokers):
    home, _ = await story.write(brokers)
    async with open_context(Settings(**home.settings)) as ctx:
        for table in metadata.tables.values():
            assert await ctx.db.scalars(select(func.count()).select_from(table)) != [0], table.name
