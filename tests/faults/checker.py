"""Checks the guarantees. Each is a function that yields its violations, and uses no code of the product."""

import itertools
import operator
from collections import Counter, defaultdict
from typing import NamedTuple

from tests.faults.federation import AMPLE
from tests.faults.history import FAILED, OK, UNKNOWN
from tests.faults.traces import amounts_in_column, amounts_in_reply, capacity, expiry_in_reply, locate

TICK = 0.002
"""The tolerance when times are compared, because SQLite's clock only counts milliseconds."""


class Violation(NamedTuple):
    guarantee: str
    detail: str


class _Span(NamedTuple):
    """Amounts of one flavor that were certainly held from `start` to `end`."""

    start: float
    end: float
    amounts: tuple[int, ...]
    holder: str


def check(record):
    return [Violation(name, detail) for name, verify in GUARANTEES.items() for detail in verify(record)]


def never_oversold(record):
    """Check every moment of the run twice, independently: by the clients' history and by the databases."""
    for source, spans in (("clients were promised", _acknowledged), ("databases record", _recorded)):
        by_flavor = defaultdict(list)
        for place, span in spans(record):
            by_flavor[place].append(span)
        for (seller, flavor), flavor_spans in by_flavor.items():
            if oversale := _first_oversale(flavor_spans, capacity(flavor)):
                yield f"The {source} more of {flavor} at {seller} than there is, {oversale}"


def _acknowledged(record):
    for trace in record.traces:
        # A hold's own expiresAt is the buyer's estimate. The seller counts from no earlier than the request.
        held = [
            (call, op.began + trace.request["holdSeconds"]) for op, call in trace.acknowledgements("Held")
        ]
        bought = [(call, expiry_in_reply(call.reply)) for _, call in trace.acknowledgements("Purchased")]
        if not held + bought:
            continue
        first = min((call for call, _ in held + bought), key=lambda call: call.ended)
        place, amounts = locate(trace.reserve.broker, first.reply["candidate"]), amounts_in_reply(first.reply)
        # A hold that was renewed or purchased cannot have expired earlier, so there are no gaps.
        periods = [(first.ended, max(end for _, end in bought or held) - TICK)]
        if not bought:  # a purchase that fails may free the hold
            periods = [(first.ended, min([periods[0][1], *(op.began for op in trace.of_kind("purchase"))]))]
        elif trace.request.get("autoRenew"):  # but this may have renewed itself after its end
            periods = _without_overlaps([(call.ended, end - TICK) for call, end in bought])
        for start, end in periods:
            yield place, _Span(start, min(end, trace.release_requested_at), amounts, str(trace))


def _without_overlaps(periods):
    covered_until = 0
    for start, end in sorted(periods):
        yield max(start, covered_until), end
        covered_until = max(covered_until, end)


def _recorded(record):
    for seller, snapshot in record.snapshots.items():
        reservations = {row.hold: row.id for row in snapshot.reservations.values()}
        for hold in snapshot.holds.values():
            if hold.pool.startswith("local."):
                # A hold without an event counts from the start of the run.
                start = min(snapshot.grants[reservations.get(hold.id, hold.id)], default=0)
                span = _Span(start, hold.ended_at or float("inf"), amounts_in_column(hold.amounts), hold.id)
                yield locate(seller, hold.pool), span


def _first_oversale(spans, limit):
    spans = [span for span in spans if span.start < span.end]
    # At the same instant, ends sort before starts.
    steps = sorted([(span.start, 1, span) for span in spans] + [(span.end, -1, span) for span in spans])
    used = [0] * len(limit)
    for moment, sign, span in steps:
        used = [total + sign * amount for total, amount in zip(used, span.amounts, strict=True)]
        if any(map(operator.gt, used, limit)):
            holders = ", ".join(span.holder for span in spans if span.start <= moment < span.end)
            return f"{used} of {list(limit)} at {moment:.3f}: {holders}"
    return None


def no_purchase_is_lost(record):
    for trace in record.traces:
        if trace.reserve.outcome == OK and not trace.rows:
            yield f"{trace} was acknowledged, and has no reservation"
        acknowledgements = [call.reply for _, call in trace.acknowledgements("Purchased")]
        if not acknowledgements:
            continue
        end = max(map(expiry_in_reply, acknowledgements))
        for side, contract in (("buyer", trace.bought), ("seller", trace.sold)):
            if contract is None:
                yield f"{trace} was purchased, and the {side} has no contract"
            elif {(contract.id, amounts_in_column(contract.resources))} != {
                (reply["contract"], amounts_in_reply(reply)) for reply in acknowledgements
            }:
                yield f"{trace} was shown other terms than the {side} has in {contract.id}"
            elif contract.expires_at < end - TICK:
                yield f"{trace} was promised until {end}, and the {side} has {contract.expires_at}"
            elif contract.ended_at and contract.ended_at < min(end, trace.release_requested_at) - TICK:
                yield f"{trace} was ended early by the {side}, although nobody had asked"


def one_effect_for_each_key(record):
    for operation in record.operations:
        outcomes = [call.outcome for call in operation.calls if call.outcome != UNKNOWN]
        if OK in outcomes and FAILED in outcomes[outcomes.index(OK) :]:
            yield f"The {operation.kind} {operation.key} was granted, and its repeat was refused"
    for trace in record.traces:
        shown = {call.reply["id"] for call in trace.reserve.calls if "id" in call.reply}
        if len(shown | {row.id for row in trace.rows}) > 1:
            yield f"{trace} made more than one reservation"
        if trace.reserve.outcome == FAILED and any(
            row.phase not in ("Failed", "Expired") for row in trace.rows
        ):
            yield f"{trace} was refused, but made a reservation"
        if trace.sold:
            yield from _unrequested_effects(trace)


def _unrequested_effects(trace):
    """A refused purchase buys nothing, and a renewal adds its term once or not at all."""
    purchases = trace.of_kind("purchase") + ([trace.reserve] if trace.request.get("purchase") else [])
    # A release may overtake a purchase that the seller has granted. The client then sees a failed purchase.
    if all(op.outcome == FAILED and op.result.ended < trace.release_requested_at for op in purchases):
        yield f"{trace} has a contract, although no purchase was granted"
    asked = [op.body["durationSeconds"] for op in trace.of_kind("renew") if op.body and op.outcome != FAILED]
    term = trace.sold.expires_at - trace.sold.created_at
    if not trace.request.get("autoRenew") and term > trace.request["durationSeconds"] + sum(asked) + TICK:
        first = trace.request["durationSeconds"]
        yield f"{trace} runs for {term:.3f} s, after {first} s and renewals of {asked}"


def no_expired_hold_is_purchased(record):
    for trace in record.traces:
        if trace.sold is None:
            continue
        seconds, purchased_at = trace.request["holdSeconds"], trace.sold.created_at
        subject = trace.rows[0].transaction or trace.rows[0].id
        steps = [
            *(at for at in record.snapshots[trace.seller].grants[subject] if at < purchased_at),
            purchased_at,
        ]
        if any(later - earlier > seconds + TICK for earlier, later in itertools.pairwise(steps)):
            yield f"By the database, the hold of {trace} expired before its purchase"
        held = [call.ended for _, call in trace.acknowledgements("Held")]
        if held and not trace.of_kind("renew"):
            asked = min((operation.began for operation in trace.of_kind("purchase")), default=0)
            if asked > min(held) + seconds:
                yield f"By the client's clock, the hold of {trace} expired before its purchase"


def no_capacity_leaks(record):
    for claim in record.final_claims:
        if claim.outcome != OK:
            candidate = claim.body["candidate"]
            yield f"At the end, {candidate} cannot be reserved at {claim.broker}: {claim.result.reply}"
    for trace in record.traces:
        is_released = any(operation.outcome == OK for operation in trace.of_kind("release", "revoke"))
        if is_released and any(contract and not contract.ended_at for contract in (trace.bought, trace.sold)):
            yield f"{trace} was released, but its contract is still active"
    for name, snapshot in record.snapshots.items():
        for row in snapshot.reservations.values():
            if row.phase in ("Pending", "Held") or row.intent:
                yield f"{row.id} at {name} is still {row.phase}, awaiting {row.intent}"
        yield from _unexplained_use(name, snapshot)


def _unexplained_use(name, snapshot):
    """Only the active contracts for the ample flavor may still take anything from a pool."""
    active = {c.hold for c in snapshot.contracts.values() if c.phase == "Active" and c.flavor == AMPLE}
    expected = defaultdict(Counter)
    for hold in snapshot.holds.values():
        if hold.id in active:
            expected[hold.pool].update(hold.amounts)
        elif not hold.ended_at:
            yield f"{hold.id} at {name} still occupies {hold.pool}"
    for pool in snapshot.pools.values():
        if (used := amounts_in_column(pool.used)) != (total := amounts_in_column(expected[pool.id])):
            yield f"{pool.id} at {name} counts {used} in use, but its contracts total {total}"
    # No hold of the workload has an interval, so the use is the same in every step.
    for step in snapshot.steps:
        if step.used != (total := expected[step.pool][step.resource]):
            yield f"A step of {step.pool} at {name} counts {step.used} {step.resource}, instead of {total}"


def buyer_and_seller_agree(record):
    sides = {"bought": {}, "sold": {}}
    for snapshot in record.snapshots.values():
        for contract in snapshot.contracts.values():
            if contract.side in sides:
                sides[contract.side][contract.seller, contract.seller_contract or contract.id] = contract
    for seller, id in sorted(sides["bought"].keys() | sides["sold"].keys()):
        bought, sold = (contracts.get((seller, id)) for contracts in sides.values())
        if not (bought and sold):
            yield f"{id} of {seller} is known only to its {'buyer' if bought else 'seller'}"
            continue
        terms = ["buyer", "flavor", "transaction", "resources", "phase"]
        terms += ["price_amount", "price_currency", "price_period"]
        # A release can race with a renewal. The planned end of a released contract does not matter.
        terms += [] if bought.end_reason == "released" else ["expires_at"]
        for term in terms:
            if (at_buyer := getattr(bought, term)) != (at_seller := getattr(sold, term)):
                yield f"{id} of {seller} has the {term} {at_buyer} at its buyer, {at_seller} at its seller"


def no_broker_fails(record):
    for delivery in record.history.deliveries:
        if delivery.status == 500:
            yield f"{delivery.process} answered 500 to {delivery.request} at {delivery.ended:.3f}"
    for operation in record.operations:
        for call in operation.calls:
            if call.outcome == FAILED and call.status not in (409, 502):
                yield f"The {operation.kind} {operation.key} is valid, but was answered {call.reply}"


GUARANTEES = {
    "never oversold": never_oversold,
    "no purchase is lost": no_purchase_is_lost,
    "one effect for each key": one_effect_for_each_key,
    "no expired hold is purchased": no_expired_hold_is_purchased,
    "no capacity leaks": no_capacity_leaks,
    "buyer and seller agree": buyer_and_seller_agree,
    "no broker fails": no_broker_fails,
}
