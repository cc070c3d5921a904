"""The guarantees, each as a function that yields what breaks it. It shares no code with the product."""

import itertools
import json
import operator
from collections import defaultdict
from typing import NamedTuple

from tests.faults.evidence import amounts_shown, amounts_stored, capacity, end_shown, locate
from tests.faults.federation import ROOMY
from tests.faults.history import FAILED, OK, UNKNOWN

TICK = 0.002
"""SQLite's clock counts milliseconds."""


class Violation(NamedTuple):
    guarantee: str
    detail: str


class _Span(NamedTuple):
    """Amounts of one flavor that were certainly someone's from `start` to `end`."""

    start: float
    end: float
    amounts: tuple[int, ...]
    holder: str


def check(evidence):
    return [Violation(name, detail) for name, judge in GUARANTEES.items() for detail in judge(evidence)]


def never_oversold(evidence):
    """At any moment of the run, by two witnesses that know nothing of each other."""
    for witness, spans in (("clients were promised", _promised), ("books record", _recorded)):
        by_flavor = defaultdict(list)
        for place, span in spans(evidence):
            by_flavor[place].append(span)
        for (seller, flavor), its_spans in by_flavor.items():
            if excess := _first_excess(its_spans, capacity(flavor)):
                yield f"The {witness} more of {flavor} at {seller} than there is, {excess}"


def _promised(evidence):
    for case in evidence.cases:
        # A hold's own expiresAt is the buyer's estimate. The seller counts from no earlier than the request.
        held = [(call, op.began + case.wish["holdSeconds"]) for op, call in case.promises("Held")]
        bought = [(call, end_shown(call.reply)) for _, call in case.promises("Purchased")]
        if promises := held + bought:
            # What is renewed or purchased cannot have lapsed before, so the promises join up.
            first = min((call for call, _ in promises), key=lambda call: call.ended)
            end = min(max(end for _, end in bought or held) - TICK, case.given_up_at)
            if not bought:  # a purchase that fails may free the hold
                end = min([end, *(operation.began for operation in case.of_kind("purchase"))])
            place = locate(case.reserve.broker, first.reply["candidate"])
            yield place, _Span(first.ended, end, amounts_shown(first.reply), str(case))


def _recorded(evidence):
    for seller, book in evidence.books.items():
        reservations = {row.hold: row.id for row in book.reservations.values()}
        for hold in book.holds.values():
            if hold.pool.startswith("local."):
                # A hold that no event tells of counts from the beginning.
                start = min(book.grants[reservations.get(hold.id, hold.id)], default=0)
                span = _Span(start, hold.ended_at or float("inf"), amounts_stored(hold, "amounts"), hold.id)
                yield locate(seller, hold.pool), span


def _first_excess(spans, most):
    spans = [span for span in spans if span.start < span.end]
    # At one instant, what ends comes before what starts.
    steps = sorted([(span.start, 1, span) for span in spans] + [(span.end, -1, span) for span in spans])
    used = [0] * len(most)
    for moment, sign, span in steps:
        used = [total + sign * amount for total, amount in zip(used, span.amounts, strict=True)]
        if any(map(operator.gt, used, most)):
            holders = ", ".join(span.holder for span in spans if span.start <= moment < span.end)
            return f"{used} of {list(most)} at {moment:.3f}: {holders}"
    return None


def no_purchase_is_lost(evidence):
    for case in evidence.cases:
        if case.reserve.outcome == OK and not case.rows:
            yield f"{case} was acknowledged, and has no reservation"
        promises = [call.reply for _, call in case.promises("Purchased")]
        if not promises:
            continue
        end = max(map(end_shown, promises))
        for side, contract in (("buyer", case.bought), ("seller", case.sold)):
            if contract is None:
                yield f"{case} was purchased, and the {side} has no contract"
            elif {(contract.id, tuple(json.loads(contract.resources)[:3]))} != {
                (promise["contract"], amounts_shown(promise)) for promise in promises
            }:
                yield f"{case} was shown other terms than the {side} has in {contract.id}"
            elif contract.expires_at < end - TICK:
                yield f"{case} was promised until {end}, and the {side} has {contract.expires_at}"
            elif contract.ended_at and contract.ended_at < min(end, case.given_up_at) - TICK:
                yield f"{case} was ended early by the {side}, although nobody had asked"


def one_effect_for_each_key(evidence):
    for operation in evidence.operations:
        outcomes = [call.outcome for call in operation.calls if call.outcome != UNKNOWN]
        if OK in outcomes and FAILED in outcomes[outcomes.index(OK) :]:
            yield f"The {operation.kind} {operation.key} was granted, and its repeat was refused"
    for case in evidence.cases:
        shown = {call.reply["id"] for call in case.reserve.calls if "id" in call.reply}
        if len(shown | {row.id for row in case.rows}) > 1:
            yield f"{case} made more than one reservation"
        if case.reserve.outcome == FAILED and any(
            row.phase not in ("Failed", "Expired") for row in case.rows
        ):
            yield f"{case} was refused, and made a reservation all the same"
        if case.sold:
            yield from _only_what_was_asked(case)


def _only_what_was_asked(case):
    """A refused purchase buys nothing, and a renewal adds its term once or not at all."""
    purchases = case.of_kind("purchase") + ([case.reserve] if case.wish.get("purchase") else [])
    # A release may overtake a purchase that the seller has granted, and the client then hears of the release.
    if all(op.outcome == FAILED and op.answer.ended < case.given_up_at for op in purchases):
        yield f"{case} has a contract, although no purchase was granted"
    asked = [op.body["durationSeconds"] for op in case.of_kind("renew") if op.body and op.outcome != FAILED]
    term = case.sold.expires_at - case.sold.created_at
    if not case.wish.get("autoRenew") and term > case.wish["durationSeconds"] + sum(asked) + TICK:
        yield f"{case} runs for {term:.3f} s, after {case.wish['durationSeconds']} s and renewals of {asked}"


def no_expired_hold_is_purchased(evidence):
    for case in evidence.cases:
        if case.sold is None:
            continue
        seconds, signed = case.wish["holdSeconds"], case.sold.created_at
        subject = case.rows[0].transaction or case.rows[0].id
        steps = [*(at for at in evidence.books[case.seller].grants[subject] if at < signed), signed]
        if any(later - earlier > seconds + TICK for earlier, later in itertools.pairwise(steps)):
            yield f"By the books, the hold of {case} ran out before its purchase"
        held = [call.ended for _, call in case.promises("Held")]
        if held and not case.of_kind("renew"):
            asked = min((operation.began for operation in case.of_kind("purchase")), default=0)
            if asked > min(held) + seconds:
                yield f"By the client's clock, the hold of {case} ran out before its purchase"


def no_capacity_leaks(evidence):
    for claim in evidence.last_claims:
        if claim.outcome != OK:
            candidate = claim.body["candidate"]
            yield f"At the end, {candidate} cannot be had at {claim.broker}: {claim.answer.reply}"
    for case in evidence.cases:
        is_given_up = any(operation.outcome == OK for operation in case.of_kind("release", "revoke"))
        if is_given_up and any(contract and not contract.ended_at for contract in (case.bought, case.sold)):
            yield f"{case} was given up, and its contract stands"
    for name, book in evidence.books.items():
        for row in book.reservations.values():
            if row.phase in ("Pending", "Held") or row.intent:
                yield f"{row.id} at {name} is still {row.phase}, awaiting {row.intent}"
        standing = {c.hold for c in book.contracts.values() if c.phase == "Active" and c.flavor == ROOMY}
        owed = defaultdict(lambda: (0, 0, 0))
        for hold in book.holds.values():
            if hold.id in standing:
                owed[hold.pool] = tuple(map(operator.add, owed[hold.pool], amounts_stored(hold, "amounts")))
            elif not hold.ended_at:
                yield f"{hold.id} at {name} still takes up {hold.pool}"
        for pool in book.pools.values():
            if (used := amounts_stored(pool, "used")) != owed[pool.id]:
                yield f"{pool.id} at {name} counts {used} in use, and its contracts come to {owed[pool.id]}"


def buyer_and_seller_agree(evidence):
    sides = {"bought": {}, "sold": {}}
    for book in evidence.books.values():
        for contract in book.contracts.values():
            if contract.side in sides:
                sides[contract.side][contract.seller, contract.seller_contract or contract.id] = contract
    for seller, id in sorted(sides["bought"].keys() | sides["sold"].keys()):
        bought, sold = (contracts.get((seller, id)) for contracts in sides.values())
        if not (bought and sold):
            yield f"{id} of {seller} is known only to its {'buyer' if bought else 'seller'}"
            continue
        terms = ["buyer", "flavor", "transaction", "resources", "price", "phase"]
        # A release can cross a renewal. The end that was cut short then binds nobody.
        terms += [] if bought.end_reason == "released" else ["expires_at"]
        for term in terms:
            if (ours := getattr(bought, term)) != (theirs := getattr(sold, term)):
                yield f"{id} of {seller} has the {term} {ours} at its buyer, and {theirs} at its seller"


def no_broker_fails(evidence):
    for delivery in evidence.history.deliveries:
        if delivery.status == 500:
            yield f"{delivery.process} answered 500 to {delivery.request} at {delivery.ended:.3f}"
    for operation in evidence.operations:
        for call in operation.calls:
            if call.outcome == FAILED and call.status not in (409, 502):
                yield f"The {operation.kind} {operation.key} is in order, and was answered {call.reply}"


GUARANTEES = {
    "never oversold": never_oversold,
    "no purchase is lost": no_purchase_is_lost,
    "one effect for each key": one_effect_for_each_key,
    "no expired hold is purchased": no_expired_hold_is_purchased,
    "no capacity leaks": no_capacity_leaks,
    "buyer and seller agree": buyer_and_seller_agree,
    "no broker fails": no_broker_fails,
}
