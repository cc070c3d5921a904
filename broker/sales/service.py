"""What a remote buyer can do. Each call can be repeated, since its reply may be lost."""

import json
import secrets
from collections.abc import Callable
from datetime import datetime, timedelta

from broker import events, ledger
from broker.base import times
from broker.base.errors import CandidateUnavailable, Conflict, InvalidRequest, NotFound, NotSupported
from broker.base.names import new_id, quoted
from broker.contracts import lifecycle
from broker.contracts import queries as contracts
from broker.contracts.model import Contract, EndReason, Side
from broker.db import UnitOfWork, idempotency
from broker.db.idempotency import DuplicateRequest, IdempotencyKey, IdempotencyRecord
from broker.domain import slices
from broker.domain.money import cost_per_hour
from broker.domain.offers import Offer
from broker.domain.principal import Principal
from broker.flavors import rates
from broker.flavors import service as flavor_service
from broker.flavors.service import Flavor
from broker.ledger import Hold, Needs, Pool
from broker.peers import wire
from broker.runtime.context import Context
from broker.sales.model import Deal, Sale
from broker.telemetry import metrics

# For a FLUIDOS buyer, which names no durations and cannot renew.
DEFAULT_HOLD_SECONDS = 300
DEFAULT_DURATION_SECONDS = 365 * 86400


def transaction_id(key: IdempotencyKey | None) -> str:
    """Follows from the key, so a sale can be found by it for as long as the sale is kept."""
    return f"tx-{key.id if key else secrets.token_hex(16)}"


async def reserve(
    ctx: Context, buyer: Principal, request: wire.ReserveRequest, key: IdempotencyKey | None
) -> Deal:
    id, candidate = transaction_id(key), flavor_service.pool_id(request.flavor_id)
    wanted, service_input = (
        request.broker,
        request.configuration and request.configuration.data.configuration_data,
    )
    identity = request.buyer.model_copy(update={"id": buyer.node_id or request.buyer.id})

    def decide(uow: UnitOfWork) -> Deal:
        if uow.find(Sale, id):  # repeated after its receipt was pruned
            raise DuplicateRequest(id)
        flavor = uow.find(Flavor, candidate)
        if flavor is None:
            raise flavor_service.missing(request.flavor_id)
        _check_configuration(flavor.offer, request.configuration)
        free = uow.get(Pool, candidate).free
        if request.configuration and any(request.configuration.amounts):
            amounts = slices.cut(flavor.offer, request.configuration.amounts, free)
        else:
            amounts = slices.all_that_is_free(flavor.offer, free)
        until = _hold_end(ctx, uow, wanted.hold_seconds or DEFAULT_HOLD_SECONDS)
        hold = ledger.hold(uow, id, candidate, buyer, amounts, until)
        sale = Sale(
            id=id,
            owner=buyer.name,
            buyer=identity,
            candidate=candidate,
            flavor=flavor.name,
            price=slices.price_of(flavor.offer, amounts),
            duration_seconds=DEFAULT_DURATION_SECONDS
            if wanted.duration_seconds is None
            else wanted.duration_seconds,
            sealed_configuration=ctx.vault.seal(json.dumps(service_input)) if service_input else None,
            contract=new_id("con"),
            created_at=uow.now,
        )
        idempotency.keep(uow, key, id)
        _record_event(
            uow, buyer, sale, "held", f"{amounts} of {flavor.name}, held until {times.format_time(until)}"
        )
        return Deal(uow.put(sale), hold, None, uow.now)

    needs = Needs([candidate], reads=[(Flavor, candidate), (Sale, id)], claimant=buyer, key=key)
    with metrics.TimedClaim("seller") as timed:
        try:
            return await ledger.commit(ctx, decide, needs)
        except DuplicateRequest:
            timed.outcome = "repeated"
            return await look_up(ctx, buyer, id)


async def look_up(ctx: Context, buyer: Principal, id: str) -> Deal:
    """Goes through the ledger, so that it is ordered after any purchase that is being committed."""
    return await _change(ctx, buyer, id, lambda uow, deal: None)


async def purchase(ctx: Context, buyer: Principal, id: str) -> Deal:
    current_rates = await rates.current(ctx)

    def decide(uow: UnitOfWork, deal: Deal) -> None:
        if deal.contract:
            return
        sale, flavor = deal.sale, uow.find(Flavor, deal.sale.candidate)
        ledger.require_live(deal.hold)
        if flavor is None:
            raise CandidateUnavailable(f"{sale.flavor} was withdrawn.")
        contract = Contract(
            id=sale.contract,
            side=Side.SOLD,
            owner=sale.owner,
            buyer=sale.buyer.id,
            seller=ctx.node_id,
            candidate=sale.candidate,
            flavor=sale.flavor,
            offer=flavor.offer,
            hold=sale.id,
            transaction=sale.id,
            resources=deal.hold.amounts,
            price=sale.price,
            cost_per_hour=cost_per_hour(sale.price, current_rates),
            sealed_configuration=sale.sealed_configuration,
            duration_seconds=sale.duration_seconds,
            expires_at=lifecycle.term_end(ctx.settings, uow.now, sale.duration_seconds),
            created_at=uow.now,
        )
        lifecycle.sign(uow, ctx.settings, buyer, contract)

    return await _change(ctx, buyer, id, decide)


async def renew_hold(ctx: Context, buyer: Principal, id: str, seconds: int) -> Deal:
    def decide(uow: UnitOfWork, deal: Deal) -> None:
        until = max(_hold_end(ctx, uow, seconds), deal.hold.expires_at or uow.now)
        ledger.extend(uow, deal.hold, until)
        _record_event(uow, buyer, deal.sale, "renewed", f"Held until {times.format_time(until)}")

    return await _change(ctx, buyer, id, decide)


async def renew_contract(ctx: Context, buyer: Principal, id: str, renewal: wire.ContractRenewal) -> Deal:
    current_rates = await rates.current(ctx)

    def decide(uow: UnitOfWork, deal: Deal) -> None:
        contract, flavor = uow.get(Contract, id), uow.find(Flavor, deal.sale.candidate)
        offer, until = flavor.offer if flavor else None, renewal.expiration_time
        lifecycle.renew(
            uow,
            ctx.settings,
            buyer,
            contract,
            until,
            offer=offer,
            max_price=renewal.max_price,
            rates=current_rates,
        )

    return await _change(ctx, buyer, (await contracts.get(ctx, buyer, id)).hold, decide)


async def release(ctx: Context, who: Principal, id: str) -> Deal:
    """End the hold, or the contract that it became. From anyone but the buyer, that is a revocation."""

    def decide(uow: UnitOfWork, deal: Deal) -> None:
        if deal.contract:
            lifecycle.end(
                uow,
                who,
                deal.contract,
                EndReason.RELEASED if who.name == deal.sale.owner else EndReason.REVOKED,
            )
        elif not deal.hold.ended_at:
            ledger.release(uow, deal.hold)
            _record_event(uow, who, deal.sale, "released", f"{deal.hold.amounts} returned")

    return await _change(ctx, who, id, decide)


async def release_by_key(ctx: Context, buyer: Principal, key: IdempotencyKey) -> None:
    """If this overtakes its reserve, it leaves a tombstone under the key, which refuses the reserve."""
    id = transaction_id(key)

    def bury(uow: UnitOfWork) -> bool:
        # A receipt and its sale are written together, so a receipt with a result means that there is a sale.
        receipt = uow.find(IdempotencyRecord, key.id)
        if receipt is None and not uow.find(Sale, id):
            key.keep_refusal(uow, Conflict("This reservation was released before it arrived."))
            events.record(
                uow, buyer, "sale.cancelled", id, "Released before it was reserved", owner=buyer.name
            )
        return bool(uow.find(Sale, id) or (receipt and receipt.result))

    if await ledger.commit(ctx, bury, Needs(reads=[(IdempotencyRecord, key.id), (Sale, id)])):
        await release(ctx, buyer, id)


async def _change(ctx: Context, who: Principal, id: str, decide: Callable[[UnitOfWork, Deal], None]) -> Deal:
    sale = await ctx.db.find(Sale, id)
    if sale is None or not who.sees(sale.owner):
        raise NotFound(f"There is no transaction {quoted(id)}.")

    def run(uow: UnitOfWork) -> Deal:
        decide(uow, _deal(uow, sale))
        return _deal(uow, sale)

    return await ledger.commit(ctx, run, sale.needs())


def _deal(uow: UnitOfWork, sale: Sale) -> Deal:
    return Deal(sale, uow.get(Hold, sale.id), uow.find(Contract, sale.contract), uow.now)


def _hold_end(ctx: Context, uow: UnitOfWork, seconds: int) -> datetime:
    return uow.now + timedelta(seconds=min(seconds, ctx.settings.max_hold_seconds))


def _check_configuration(offer: Offer, configuration: wire.Configuration | None) -> None:
    if configuration and configuration.type != offer.type.lower():
        raise InvalidRequest.at("configuration.type", f"must be {offer.type.lower()} for this flavor")
    data = configuration.data if configuration else wire.ConfigurationData()
    if (data.hosting_policy or "provider").lower() != "provider":
        raise NotSupported("Only the hosting policy Provider is offered.")
    if offer.service:
        offer.service.check(data.configuration_data or {})


def _record_event(uow: UnitOfWork, who: Principal, sale: Sale, verb: str, detail: str) -> None:
    events.record(uow, who, f"sale.{verb}", sale.id, detail, owner=sale.owner, candidate=sale.candidate)
