"""A contract's terms as they are stored."""

from datetime import datetime
from decimal import Decimal

from sqlalchemy import select

from broker.contracts import queries
from broker.contracts.model import Side, Term
from broker.domain.principal import ADMIN
from tests.support.client import at


async def test_both_sides_keep_the_same_terms_with_each_ones_price(seller, buyer):
    await seller.offer("pool", price="1.60")
    await buyer.discover()
    bought = await buyer.reserve("seller.pool", purchase=True, durationSeconds=86400)
    await seller.offer("pool", price="3.20")
    renewed = await buyer.post(f"{at(bought)}/renew", {"maxCostPerHour": "4"})

    initial_expiry, second_end = (datetime.fromisoformat(one["expiresAt"]) for one in (bought, renewed))
    for side in (seller, buyer):
        first, second = await side.ctx.db.all(select(Term).order_by(Term.revision))
        assert (first.ends_at, second.starts_at, second.ends_at) == (
            initial_expiry,
            initial_expiry,
            second_end,
        )
        assert [str(term.cost_per_hour) for term in (first, second)] == ["1.60", "3.20"]
        assert first.lines[0].resources == second.lines[0].resources


async def test_the_database_sums_costs_exactly(broker):
    prices = {"tenth": "0.10", "fifth": "0.20", "huge": "999999999999.000001", "unknown": None}
    for name, price in prices.items():
        await broker.offer(name, price=price)
        await broker.reserve(f"local.{name}", purchase=True)
    turnover = await queries.turnover(broker.ctx, ADMIN)
    assert turnover[Side.LOCAL] == (Decimal("999999999999.300001"), 4, 1)
    assert turnover[Side.SOLD] == (0, 0, 0)
