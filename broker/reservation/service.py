"""What users do with reservations. Each action is one commit, followed by a call if the seller is a peer."""

import json

from broker import ledger
from broker.base.errors import BrokerError, Conflict, PriceChanged
from broker.base.names import new_id
from broker.config.gates import BUNDLES
from broker.contracts import handover_setup, kept_data
from broker.contracts import queries as contract_queries
from broker.contracts.commands import DeleteData
from broker.contracts.model import Contract, Side
from broker.db.idempotency import IdempotencyKey, IdempotencyRecord, Replay
from broker.discovery import queries as discovery_queries
from broker.domain.origins import Origin
from broker.domain.principal import Principal
from broker.flavors import rates
from broker.reservation import bundles, change, commands, queries
from broker.reservation.change import CommandResult
from broker.reservation.claim import CandidateChooser, StaleCandidates
from broker.reservation.model import Phase, Reservation
from broker.reservation.price_ceiling import PriceCeiling, is_unattended
from broker.reservation.remote import kept_data_sync, outbox
from broker.reservation.schemas import RenewRequest, ReservationRequest
from broker.reservation.state_machine import require_not_ended
from broker.runtime.context import Context
from broker.telemetry import metrics


async def reserve(
    ctx: Context,
    who: Principal,
    request: ReservationRequest,
    key: IdempotencyKey | None = None,
    *,
    id: str | None = None,
    origin: Origin | None = None,
    needs_handover: bool = False,
) -> Reservation:
    """Claim a candidate. The result is Pending only while a seller's answer is unknown.

    The broker's own callers make a claim idempotent with `id`, as clients do with `key`. With
    `needs_handover`, the candidates of a seller that offers no handover are refused.
    """
    if request.items:
        ctx.settings.gates.require(BUNDLES)
    with metrics.TimedClaim("buyer") as timed:
        outcome = await _commit_claim(ctx, who, request, key, id, origin, needs_handover=needs_handover)
        if isinstance(outcome, Replay):
            timed.outcome = "repeated"
            reservation = await outbox.wait_for_call(ctx, await queries.get(ctx, who, outcome.result))
        else:
            reservation = await _call_sellers(ctx, outcome)
            if reservation.phase == Phase.PENDING:
                timed.outcome = "pending"
        if reservation.phase == Phase.FAILED or (reservation.phase == Phase.EXPIRED and reservation.problem):
            raise _refusal(reservation)
    return reservation


async def _commit_claim(
    ctx: Context,
    who: Principal,
    request: ReservationRequest,
    key: IdempotencyKey | None,
    id: str | None,
    origin: Origin | None,
    *,
    needs_handover: bool,
) -> CommandResult | Replay:
    candidates = [item.candidate for item in request.items or ()] or [request.candidate or ""]
    if request.discovery:
        # A repeat gets the first result even if the discovery has been deleted since.
        if key and (first := key.result_in(await ctx.db.find(IdempotencyRecord, key.id))):
            return Replay(first)
        request, candidates = await _inherit_from_discovery(ctx, who, request, request.discovery)

    if request.resumes:
        request, candidates = await _inherit_from_contract(ctx, who, request, request.resumes)

    ceiling = PriceCeiling(
        is_unattended=is_unattended(request, has_origin=bool(origin)),
        listed=await discovery_queries.listed_prices(ctx, request.discovery) if request.discovery else None,
    )
    chooser = CandidateChooser(
        ctx, who, await rates.current(ctx), candidates, request.resumes, ceiling=ceiling
    )
    if needs_handover:
        chooser.own_handover_refusal = await handover_setup.refusal(ctx)
    command_type = bundles.ReserveBundle if request.items else commands.Reserve
    command = command_type(chooser, request, id or new_id("res"), id is not None, origin, key)
    command.needs_handover = needs_handover
    while isinstance(outcome := await ledger.commit(ctx, command), StaleCandidates):
        await chooser.recheck(outcome)
    return outcome


async def _inherit_from_discovery(
    ctx: Context, who: Principal, request: ReservationRequest, id: str
) -> tuple[ReservationRequest, list[str]]:
    """Return the request with the discovery's slice and cost bound as defaults, and its candidates."""
    discovery = await discovery_queries.get(ctx, who, id)
    selector, max_cost = discovery.request.selector, request.max_cost_per_hour
    inherited = {
        "resources": request.resources or selector.slice,
        "max_cost_per_hour": selector.max_cost_per_hour if max_cost is None else max_cost,
    }
    return request.model_copy(update=inherited), discovery.candidates


async def _inherit_from_contract(
    ctx: Context, who: Principal, request: ReservationRequest, id: str
) -> tuple[ReservationRequest, list[str]]:
    """Return the request with what the resumed contract had as defaults, and the candidate with its data."""
    resumed = await contract_queries.get(ctx, who, id)
    # Until then the seller advertises the old slice as taken, and the refusal would blame a lack of room.
    if resumed.has_resumable_data and await kept_data_sync.is_ending_at_seller(ctx, resumed):
        raise kept_data.still_ending_error(id)
    inherited: dict[str, object] = {"resources": request.resources or resumed.resources}
    if resumed.sealed_configuration and not request.configuration:  # the volumes may depend on its passwords
        inherited["configuration"] = json.loads(ctx.cipher.decrypt(resumed.sealed_configuration))
    return request.model_copy(update=inherited), [request.candidate or resumed.line.candidate]


async def purchase(ctx: Context, who: Principal, id: str, key: IdempotencyKey | None = None) -> Reservation:
    snapshot = await queries.get(ctx, who, id)
    if snapshot.bundle:
        raise Conflict(f"This is an item of {snapshot.bundle}. Purchase that, which is all or none.")
    command_type = bundles.PurchaseBundle if snapshot.is_bundle else commands.Purchase
    reservation = await _call_sellers(ctx, await change.commit(command_type(ctx, who, snapshot, key=key)))
    if reservation.problem and reservation.phase in (Phase.HELD, Phase.EXPIRED, Phase.FAILED):
        raise _refusal(reservation)
    # A purchase that has ended by now, or by the time of a repeat, has still succeeded.
    if not all(part.contract for part in reservation.parts):
        require_not_ended(reservation)
    return reservation


async def renew(
    ctx: Context, who: Principal, id: str, request: RenewRequest, key: IdempotencyKey | None = None
) -> Reservation:
    snapshot = await queries.get(ctx, who, id)
    command_type = bundles.RenewBundle if snapshot.is_bundle else commands.Renew
    command = command_type(ctx, who, snapshot, request, await rates.current(ctx), key=key)
    reservation = await _call_sellers(ctx, await change.commit(command))
    is_refused = reservation.problem and (reservation.phase == Phase.FAILED or not reservation.intent)
    if is_refused and not reservation.is_bundle:
        raise _refusal(reservation)
    for item in reservation.items if reservation.is_bundle else ():
        if item.problem and item.problem["code"] == PriceChanged.code and not item.has_ended:
            raise _refusal(item)
    return reservation


async def release(
    ctx: Context, who: Principal, id: str, *, confirmed_phase: Phase | None = None, delete_data: bool = False
) -> Reservation:
    """Release the hold or end the contract. A seller that cannot be notified now is notified later.

    `confirmed_phase` is the phase that the user saw, so that giving up a hold never ends a contract.
    """
    snapshot = await queries.get(ctx, who, id)
    command_type = bundles.ReleaseBundle if snapshot.is_bundle else commands.Release
    released = await _call_sellers(
        ctx, await change.commit(command_type(ctx, who, snapshot, confirmed_phase))
    )
    if not delete_data:
        return released
    for part in released.parts:
        if part.signed_contract:
            await delete_kept_data(ctx, who, part.signed_contract)
    return await queries.get(ctx, who, id)


async def delete_kept_data(ctx: Context, who: Principal, contract: Contract) -> None:
    """Skip the grace period of a contract that is over. A seller that is down is asked again later."""
    contract = await ledger.commit(ctx, DeleteData(who, contract))
    if contract.side == Side.BOUGHT and contract.data_kept_until:
        await kept_data_sync.request_deletions(ctx, contract.peer)


async def _call_sellers(ctx: Context, applied: CommandResult) -> Reservation:
    """Make the calls that a command has put in the outbox, or wait for one that is already in flight."""
    if applied.reservation.is_bundle:
        return await bundles.run_pending_calls(ctx, applied)
    if applied.calls_due:
        return await outbox.run_pending_calls(ctx, applied.reservation)
    return await outbox.wait_for_call(ctx, applied.reservation)


def _refusal(reservation: Reservation) -> BrokerError:
    return BrokerError.from_problem({**(reservation.problem or {}), "reservation": reservation.id})
