"""The rows that custom resources made under release 0.1.0 stay theirs, and orphaned ones can be adopted."""

from sqlalchemy import select

from broker.reservation.model import Reservation
from broker.solver.model import Solver
from tests.releases import FOLDER, dumps, single_broker_sample, trade_sample

RELEASE = FOLDER / "0.1.0"


async def test_a_solver_keeps_its_object_and_an_orphan_gets_its_name_back(
    brokers, engine, empty_database, serve
):
    settings = empty_database("home")
    single_broker_sample.load(RELEASE, engine, settings, await serve(trade_sample.unavailable))
    dumps.execute(
        settings,
        """
        UPDATE solvers SET origin = 'managed' WHERE phase = 'Waiting';
        UPDATE reservations SET solver_id = 'orphan' WHERE id IN (SELECT claim FROM solvers);
        """,
    )
    with single_broker_sample.without_jobs():
        home = await brokers.start(**settings)
    solved, waiting = await home.ctx.db.all(select(Solver).order_by(Solver.phase))
    assert (solved.origin, solved.origin_uid) == ("orphan", None)
    assert (waiting.origin, f"sol-{waiting.origin_uid}") == ("managed", waiting.id)


async def test_a_reservation_keeps_its_object_and_an_orphan_gets_its_name_back(
    brokers, engine, empty_database, serve
):
    databases, url = (
        {name: empty_database(name) for name in ("buyer", "seller")},
        await serve(trade_sample.unavailable),
    )
    facts = trade_sample.load(RELEASE, engine, databases, url, url)["facts"]
    dumps.execute(
        databases["buyer"],
        """
        UPDATE contracts SET flag = replace(flag, 'Its CR is gone', 'Its Reservation team/web.1 vanished');
        UPDATE reservations SET origin = 'managed' WHERE candidate = 'local.shrunk';
        """,
    )
    with single_broker_sample.without_jobs():
        buyer = await brokers.start("buyer", **databases["buyer"])
    query = select(Reservation).where(Reservation.origin.is_not(None)).order_by(Reservation.origin)
    managed, orphan = await buyer.ctx.db.all(query)
    assert (managed.origin, f"res-{managed.origin_uid}") == ("managed", managed.id)
    assert (orphan.origin, orphan.origin_uid) == ("web.1", None)
    assert orphan.contract == facts["conditions"]["Orphaned"]
