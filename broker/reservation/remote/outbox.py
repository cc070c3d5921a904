"""Carries a reservation's intent to its seller until it has an answer. `intents` has the calls themselves.

No call is made inside a transaction. A call with no answer leaves the intent in place, and the sweep
repeats it, also after a restart, until the outcome is known.
"""

import logging
from datetime import timedelta

from broker.base.errors import PeerUnreachable
from broker.db import UnitOfWork, replace
from broker.domain.principal import SYSTEM
from broker.flavors import rates
from broker.peers.client import PeerServerError
from broker.peers.service import Peer
from broker.peers.transport import PeerFailure
from broker.reservation.model import Phase, Reservation, record_event
from broker.reservation.remote.calls import STEPS, ConcurrentUpdate, Turn
from broker.runtime.context import Context
from broker.telemetry import logs

log = logging.getLogger(__name__)

MAX_PAUSE_SECONDS = 15
BLIND_PURCHASES = 3
"""How often a purchase is repeated at a seller that has no look-up, before an admin is asked."""


async def run_pending_calls(ctx: Context, reservation: Reservation) -> Reservation:
    """Call until nothing is owed or a call has no answer. It must be our turn: see `transitions.owing`."""
    try:
        while reservation.intent and (peer := await ctx.db.find(Peer, reservation.peer)):
            turn = Turn(ctx, peer, reservation, await rates.current(ctx))
            with logs.on_behalf_of(reservation.request_id):
                try:
                    reservation = await STEPS[reservation.intent](turn)
                except PeerFailure as failure:
                    return await _postpone(turn, failure)
                if turn.seen.attempts > 1:
                    _log(turn, logging.INFO, f"The {turn.seen.intent} at {peer.id} has its answer.")
    except ConcurrentUpdate as overtaken:
        return overtaken.current
    return reservation


async def _postpone(turn: Turn, failure: PeerFailure) -> Reservation:
    """The outcome is unknown: say so, and try again after a pause that grows."""
    peer = turn.peer
    is_blind = (
        isinstance(failure, PeerServerError) and not peer.extended and turn.seen.attempts >= BLIND_PURCHASES
    )
    remedy = "Ask its admin whether the purchase landed, then settle it" if is_blind else "It is asked again"
    problem = PeerUnreachable(
        f"The outcome of the {turn.seen.intent} at {peer.id} is unknown: {failure.detail}. {remedy}.",
        peer=peer.id,
    )

    _log(turn, logging.WARNING if turn.seen.attempts == 1 or is_blind else logging.DEBUG, problem.detail)

    def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
        if current.problem is None or is_blind:
            record_event(uow, SYSTEM, current, "unanswered", problem.detail)
        pause = timedelta(seconds=min(0.25 * 2 ** min(current.attempts - 1, 10), MAX_PAUSE_SECONDS))
        reason = current.problem if current.phase == Phase.FAILED else problem.as_problem()
        return uow.put(replace(current, problem=reason, due_at=None if is_blind else uow.now + pause))

    return await turn.record(decide)


def _log(turn: Turn, level: int, news: str) -> None:
    facts = logs.fields(reservation=turn.seen.id, peer=turn.peer.id, attempt=turn.seen.attempts)
    log.log(level, "%s: %s", turn.seen.id, news, extra=facts)
