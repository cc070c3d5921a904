"""Writes what a peer advertises into the ledger and the table of candidates."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from sqlalchemy import select

from broker import ledger
from broker.base.names import candidate_id
from broker.candidates.model import PeerFlavor
from broker.db import UnitOfWork, among
from broker.domain.amounts import NOTHING, Amounts
from broker.domain.money import Rates
from broker.flavors.listing import searchable
from broker.ledger import Needs, Pool
from broker.peers.adverts import Advert


async def listed_ids(uow: UnitOfWork, peers: Collection[str]) -> list[str]:
    query = select(PeerFlavor.c.id).where(among(PeerFlavor.c.peer, peers), PeerFlavor.c.listed)
    return list(await uow.connection.scalars(query))


async def lock(uow: UnitOfWork, ids: Collection[str]) -> None:
    if ids:
        await ledger.lock(uow, [Needs(pools=ids, reads=[(PeerFlavor, id) for id in ids])])


def update(
    uow: UnitOfWork, peer: str, adverts: Iterable[Advert], gone: Iterable[str], rates: Rates
) -> Counter[str]:
    """Count what was new, changed and withdrawn. What is unchanged is not written."""
    changes = Counter(change for advert in adverts if (change := _store(uow, peer, advert, rates)))
    for id in gone:
        flavor = uow.find(PeerFlavor, id)
        if flavor and flavor.listed:
            uow.put(replace(flavor, listed=False))
            ledger.stop_selling(uow, id)
            changes["withdrawn"] += 1
    return changes


def _store(uow: UnitOfWork, peer: str, advert: Advert, rates: Rates) -> str | None:
    id = candidate_id(peer, advert.name)
    before, pool = uow.find(PeerFlavor, id), uow.find(Pool, id)
    capacity, elsewhere = _figures(advert, pool)
    offer = advert.offer
    if capacity != offer.capacity:
        offer = offer.model_copy(update={"capacity": capacity})
    change = None
    if pool is None or (pool.capacity, pool.elsewhere, pool.selling) != (capacity, elsewhere, offer.for_sale):
        ledger.set_capacity(uow, id, capacity, selling=offer.for_sale, elsewhere=elsewhere)
        change = "changed"
    if before is None or not before.listed or before.offer != offer:
        columns = searchable(offer, rates)
        uow.put(PeerFlavor(id=id, peer=peer, name=advert.name, offer=offer, updated_at=uow.now, **columns))
        change = "changed" if before and before.listed else "new"
    return change


def _figures(advert: Advert, pool: Pool | None) -> tuple[Amounts, Amounts]:
    """The flavor's size, and what others have of it.

    The ledger subtracts our own claims by itself, so those that the advert already reflects must not be
    counted among the others'.
    """
    ours = pool.used if pool else NOTHING
    if advert.yours is None:
        # Only what is free is told. A drop in that, as far as our claims explain it, reflects them.
        reflected = pool.capacity.minus(advert.free).at_most(ours) if pool else NOTHING
        return advert.free.plus(reflected), NOTHING
    capacity = advert.offer.capacity
    return capacity, capacity.minus(advert.free).minus(advert.yours.at_most(ours))
