"""The buyer's side of REAR.

A call returns the seller's answer, raises `Refused` if the seller said no, or raises another
`PeerFailure` if it is not known what the seller would say.
"""

import re
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from pydantic import Field

from broker.base import documents, schema
from broker.base.errors import (
    BrokerError,
    CandidateUnavailable,
    Conflict,
    HoldExpired,
    InvalidRequest,
    NotFound,
)
from broker.base.names import printable, quoted
from broker.base.schema import M
from broker.domain.amounts import Amounts
from broker.domain.slices import Shortfall
from broker.peers import adverts, wire
from broker.peers.adverts import Advert
from broker.peers.service import Outcome, Peer
from broker.peers.transport import NotReached, PeerFailure, Reply, Unanswered, call
from broker.runtime.context import Context

MAX_PAGE_FLAVORS = 20_000
MAX_PAGE_SKIPPED = 1000
"""With the one above, it bounds how long one reply can keep the process from other work."""

_REFUSALS = (400, 404, 408, 409, 413, 422)
_is_token = re.compile(r"[!-~]{1,1000}").fullmatch


class Refused(PeerFailure):
    def __init__(self, peer: Peer, reply: Reply) -> None:
        self.error = _refusal(peer, reply)
        super().__init__(Outcome.REFUSED, self.error.detail)


class PeerServerError(Unanswered):
    """The seller answered 500: it is no longer working on the call, but may have acted."""


class CataloguePage(NamedTuple):
    adverts: list[Advert]
    skipped: list[str]
    extended: bool
    etag: str | None
    next: str | None


async def flavors(ctx: Context, peer: Peer, cursor: str | None, seconds: float) -> CataloguePage | None:
    """One page of the peer's flavors, or None if nothing has changed since its stored ETag.

    No filter is sent, because the node's filters both miss matches and let others through.
    """
    query = {"cursor": cursor} if cursor else None
    headers = {"If-None-Match": peer.etag} if peer.etag and not cursor else None
    reply = await call(ctx, peer, "GET", "/flavors", query=query, headers=headers, seconds=seconds)
    if reply.status == 304 and headers:
        return None
    items = [] if reply.status == 204 else _accepted(peer, reply).json()
    if not isinstance(items, list | None):  # Go writes an empty list as null
        raise Unanswered(Outcome.INVALID, "its answer is not a list of flavors")
    if len(items or ()) > MAX_PAGE_FLAVORS:
        raise Unanswered(Outcome.INVALID, f"its answer lists more than {MAX_PAGE_FLAVORS:,} flavors")
    found, skipped = [], []
    for position, item in enumerate(items or (), 1):
        try:
            found.append(adverts.read(item))
        except InvalidRequest as fault:
            name = item.get("flavorID") if isinstance(item, dict) else None
            skipped.append(f"{quoted(name) if name else f'number {position}'} ({fault.detail[:300]})")
        if len(skipped) > MAX_PAGE_SKIPPED:
            detail = f"more than {MAX_PAGE_SKIPPED:,} of its flavors are malformed, such as {skipped[0]}"
            raise Unanswered(Outcome.INVALID, detail)
    etag, following = (reply.headers.get(header, "") for header in ("ETag", wire.NEXT))
    return CataloguePage(
        found,
        skipped,
        reply.extended,
        etag if _is_token(etag) else None,
        following if _is_token(following) else None,
    )


async def flavor(ctx: Context, peer: Peer, name: str) -> Advert | None:
    reply = await call(ctx, peer, "GET", f"/flavors/named/{segment(name)}")
    if reply.status == 404 and reply.extended:
        return None
    try:
        return adverts.read(_accepted(peer, reply).json())
    except InvalidRequest as fault:
        raise Unanswered(Outcome.INVALID, f"its flavor is malformed ({fault.detail[:300]})") from None


async def reserve(
    ctx: Context,
    peer: Peer,
    key: str,
    name: str,
    amounts: Amounts,
    durations: wire.Durations,
    service_input: dict[str, Any] | None,
) -> wire.Transaction:
    configuration = wire.Configuration.of(amounts, service_input)
    body = wire.ReserveRequest.trusted(
        flavor_id=name, buyer=ctx.singleton(adverts.identity), configuration=configuration, broker=durations
    )
    reply = await call(
        ctx, peer, "POST", "/reservations", body=body.as_json(), headers={"Idempotency-Key": key}
    )
    if reply.status == 500 and not peer.extended:
        # The node's answer for an unknown flavor. Its holds take no capacity, so none can be left behind.
        raise Refused(peer, reply)
    return answer(wire.Transaction, peer, reply)


async def purchase(ctx: Context, peer: Peer, transaction: str) -> wire.ContractStatus:
    reply = await call(ctx, peer, "POST", f"/transactions/{segment(transaction)}/purchase", body={})
    contract = answer(wire.PurchaseResponse, peer, reply)
    return contract.broker or wire.ContractStatus(
        contract_id=contract.contract_id, transaction_id=transaction, expiration_time=contract.expiration_time
    )


async def look_up(ctx: Context, peer: Peer, transaction: str) -> wire.Transaction:
    return answer(
        wire.Transaction, peer, await call(ctx, peer, "GET", f"/transactions/{segment(transaction)}")
    )


async def release(ctx: Context, peer: Peer, key: str) -> None:
    """End whatever the reserve with this key led to, or will lead to if it is still on its way."""
    reply = await call(ctx, peer, "DELETE", f"/reservations/{segment(key)}")
    if reply.status != 204:
        _accepted(peer, reply)


async def renew_hold(ctx: Context, peer: Peer, transaction: str, seconds: int) -> wire.Transaction:
    body = wire.HoldRenewal(hold_seconds=seconds).as_json()
    reply = await call(ctx, peer, "POST", f"/transactions/{segment(transaction)}/renew", body=body)
    return answer(wire.Transaction, peer, reply)


async def renew_contract(
    ctx: Context, peer: Peer, contract: str, renewal: wire.ContractRenewal
) -> wire.ContractStatus:
    reply = await call(ctx, peer, "POST", f"/contracts/{segment(contract)}/renew", body=renewal.as_json())
    return answer(wire.ContractStatus, peer, reply)


async def changed_contracts(ctx: Context, peer: Peer, cursor: str | None) -> wire.ContractStatusList:
    query = {name: value for name, value in (("since", peer.contracts_mark), ("cursor", cursor)) if value}
    return answer(wire.ContractStatusList, peer, await call(ctx, peer, "GET", "/contracts", query=query))


async def handover(ctx: Context, peer: Peer, contract: str, *, start: bool) -> wire.Handover:
    reply = await call(ctx, peer, "POST" if start else "GET", f"/contracts/{segment(contract)}/allocation")
    return answer(wire.Handover, peer, reply)


def answer(kind: type[M], peer: Peer, reply: Reply) -> M:
    document = _accepted(peer, reply).json()
    try:
        documents.check(document)
        return schema.parse(kind, document, lenient=True)
    except InvalidRequest as fault:
        raise Unanswered(Outcome.INVALID, f"its answer is malformed ({fault.detail[:300]})") from None


def segment(text: str) -> str:
    """A peer's id as exactly one step of a path."""
    if not text.strip("."):
        raise NotReached(Outcome.INVALID, f"{quoted(text)} cannot be part of a URL")
    return quote(text, safe="")


def _accepted(peer: Peer, reply: Reply) -> Reply:
    status = reply.status
    if status in (200, 201, 202):
        return reply
    # Only the seller can refuse. The same status from a proxy in front of it proves nothing.
    if status in _REFUSALS and (reply.extended or not peer.extended):
        raise Refused(peer, reply)
    if status in (401, 403):
        raise NotReached(Outcome.REFUSED, f"it does not accept our token ({status}). Ask its admin for one")
    if 300 <= status < 400:
        raise NotReached(Outcome.INVALID, f"it redirects ({status}), which is never followed. Check url")
    if 400 <= status < 500:
        raise NotReached(Outcome.REFUSED, f"it answered {status}")
    raise (PeerServerError if status == 500 else Unanswered)(Outcome.REFUSED, f"it answered {status}")


def _refusal(peer: Peer, reply: Reply) -> BrokerError:
    """The seller's reason as one of our errors. Only its known, bounded parts are passed on."""
    by_status = {404: NotFound, 408: HoldExpired, 409: CandidateUnavailable, 500: CandidateUnavailable}
    kind, reason, facts = by_status.get(reply.status, Conflict), reply.body[:200].decode(errors="replace"), {}
    try:
        problem = schema.parse(_Problem, reply.json(), lenient=True)
        named = type(BrokerError.from_problem({"code": problem.code, "detail": ""}))
        kind = named if named.status in _REFUSALS else kind
        reason = problem.detail[:1000]
        documents.check(
            facts := problem.model_dump(mode="json", exclude={"code", "detail"}, exclude_none=True)
        )
    except (Unanswered, InvalidRequest):
        reason, facts = f"{reply.status} {reason.strip()}".strip(), {}
    return kind(f"The seller {peer.id} refused: {printable(reason)}", **facts)


class _Problem(schema.Model):
    code: str
    detail: str
    shortfall: Annotated[list[Shortfall], Field(max_length=16)] | None = None
