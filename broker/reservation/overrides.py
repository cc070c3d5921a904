"""What an admin can do when a seller cannot answer: settle an outcome, or remove the peer."""

from sqlalchemy import delete, select

from broker import events, ledger
from broker.base.errors import Conflict
from broker.candidates.model import PeerFlavor
from broker.db import UnitOfWork, idempotency
from broker.db.idempotency import DuplicateRequest, IdempotencyKey
from broker.domain.principal import Principal
from broker.peers import service as peer_service
from broker.peers.service import Peer
from broker.peers.wire import ContractStatus
from broker.reservation import service as reservation_service
from broker.reservation import transitions
from broker.reservation.model import Intent, Phase, Reservation, stands_with
from broker.reservation.schemas import SettleRequest
from broker.runtime.context import Context

_MAX_NAMED = 100


async def settle(
    ctx: Context, who: Principal, id: str, request: SettleRequest, key: IdempotencyKey | None = None
) -> Reservation:
    """Record what became of a reservation without hearing it from the seller."""

    def decide(uow: UnitOfWork, reservation: Reservation) -> Reservation:
        idempotency.keep(uow, key, id)
        if not reservation.is_remote:
            raise Conflict(
                "This is on one of the broker's own flavors, so no outcome is in doubt. Release it."
            )
        if request.outcome == "released":
            return _force_release(ctx, who, uow, reservation)
        if reservation.intent != Intent.PURCHASE:
            raise Conflict(f"No purchase is in doubt: the reservation is {reservation.phase}.")
        peer, transaction = uow.get(Peer, reservation.peer), reservation.transaction or ""
        if peer.extended:
            raise Conflict(
                f"{peer.id} will say whether it sold this once it answers. Wait, or settle it as released."
            )
        sold = ContractStatus(
            contract_id=transaction, transaction_id=transaction, expiration_time=request.expires_at
        )
        return transitions.purchase(ctx, uow, who, reservation, sold, peer.node_id or peer.id)

    seen = await reservation_service.get(ctx, who, id)
    try:
        return await transitions.change(ctx, seen, decide, key=key, also=(Peer, seen.peer))
    except DuplicateRequest:
        return await reservation_service.get(ctx, who, id)


async def remove_peer(ctx: Context, who: Principal, name: str, *, force: bool = False) -> Peer:
    """Forget a peer and its candidates. With `force`, what stands with it is ended on this side alone."""

    async def work(uow: UnitOfWork) -> Peer:
        peer = await uow.lock(Peer, name)
        if peer is None:
            raise peer_service.missing(name)
        # With its pools locked, no new claim on the peer can slip in behind the check.
        pools = list(await uow.connection.scalars(select(PeerFlavor.c.id).where(PeerFlavor.c.peer == name)))
        await uow.load(ledger.Pool, pools)
        found = await uow.connection.execute(select(Reservation.table).where(stands_with(name)))
        standing = [Reservation.from_row(row) for row in found]
        if standing and not force:
            raise _still_in_use(name, standing)
        await ledger.lock(uow, [ledger.Needs(pools), *(reservation.needs() for reservation in standing)])
        for reservation in standing:
            _force_release(ctx, who, uow, uow.get(Reservation, reservation.id))
        for pool in pools:
            ledger.stop_selling(uow, pool)
        await uow.connection.execute(delete(PeerFlavor.table).where(PeerFlavor.c.peer == name))
        uow.delete(peer)
        events.record(uow, who, "peer.removed", name, f"Removed, ending {len(standing)} reservations")
        return peer

    return await ctx.db.transact(work)


def _still_in_use(peer: str, standing: list[Reservation]) -> Conflict:
    names = [reservation.contract or reservation.id for reservation in standing]
    return Conflict(
        f"{len(names)} contracts and reservations stand with {peer}: {', '.join(names[:10])}"
        f"{' and more' if len(names) > 10 else ''}. Release them, or remove the peer with force.",
        reservations=[reservation.id for reservation in standing][:_MAX_NAMED],
        contracts=[reservation.contract for reservation in standing if reservation.contract][:_MAX_NAMED],
    )


def _force_release(ctx: Context, who: Principal, uow: UnitOfWork, reservation: Reservation) -> Reservation:
    why = f"Released by {who.name} without the word of {reservation.peer}"
    if not reservation.has_ended:
        return transitions.end(ctx, uow, who, reservation, Phase.RELEASED, why)
    return transitions.finish_release(uow, who, reservation, why) if reservation.intent else reservation
