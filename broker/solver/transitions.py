"""What each outcome of a step means for a solver, and how that is put to its user. No call is made here."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from broker.allocation.model import Allocation, AllocationPhase
from broker.allocation.service import id_for
from broker.base.errors import BrokerError, CandidateUnavailable, HoldExpired, PeerUnreachable, PriceChanged
from broker.base.names import new_id
from broker.db import UnitOfWork
from broker.discovery.model import Discovery
from broker.domain.principal import SYSTEM
from broker.reservation.model import Phase as ReservationPhase
from broker.reservation.model import Reservation
from broker.runtime.context import Context
from broker.solver.model import Phase, Solver, move

PROMPT_RETRIES = 2
"""A lost race costs no place in the line. Only a claim that keeps being refused is made to pause."""
MAX_PAUSE_SECONDS = 60

_PASSING = (CandidateUnavailable, PeerUnreachable, HoldExpired, PriceChanged)


def discovered(uow: UnitOfWork, solver: Solver, discovery: Discovery) -> Solver:
    if solver.wants_to_buy:  # whether it waits or gives up is for the line to say
        message = f"{discovery.message} It has its place in the line."
        return move(uow, SYSTEM, solver, Phase.RESERVING, "InLine", message, discovery=discovery.id)
    if not discovery.candidates:
        return wait(uow, solver, "WaitingForMatch", discovery.message, discovery=discovery.id)
    message = f"{discovery.message} Turn reserveAndBuy on to buy the best."
    return move(uow, SYSTEM, solver, Phase.SOLVED, "Found", message, discovery=discovery.id)


def no_room(uow: UnitOfWork, solver: Solver, discovery: Discovery) -> Solver:
    if uow.find(Reservation, solver.claim):
        return solver  # what took the room is its own claim, made by another process
    why = discovery.message
    if discovery.candidates:
        selector = solver.terms.selector
        if selector.type != "K8Slice" or any(selector.slice):
            return solver  # room has appeared this moment
        why = "A selector with no amounts asks for a whole flavor, and every match is partly taken."
    return wait(uow, solver, "WaitingForCapacity", why, refusals=0, retry_at=None)


def wait(uow: UnitOfWork, solver: Solver, reason: str, why: str, **changes: Any) -> Solver:
    """Wait if there is time left, and else give up."""
    if uow.now < solver.wait_until:
        return move(uow, SYSTEM, solver, Phase.WAITING, reason, why, **changes)
    if not solver.may_wait:
        return move(uow, SYSTEM, solver, Phase.FAILED, "NothingFits", why, **changes)
    seconds = (solver.wait_until - solver.queued_at).total_seconds()
    message = f"Gave up after {seconds:.0f} s. {why}"
    return move(uow, SYSTEM, solver, Phase.TIMED_OUT, "NothingFitInTime", message, **changes)


def refused(ctx: Context, uow: UnitOfWork, solver: Solver, refusal: BrokerError, **changes: Any) -> Solver:
    if not isinstance(refusal, _PASSING):
        return failed(uow, solver, refusal, **changes)
    refusals = solver.refusals + 1
    seconds = min(ctx.settings.refresh_seconds * 2 ** min(refusals - PROMPT_RETRIES, 20), MAX_PAUSE_SECONDS)
    retry_at = uow.now + timedelta(seconds=seconds) if refusals > PROMPT_RETRIES else None
    return wait(uow, solver, "Refused", refusal.detail, refusals=refusals, retry_at=retry_at, **changes)


def failed(uow: UnitOfWork, solver: Solver, refusal: BrokerError, **changes: Any) -> Solver:
    reason = refusal.code.title().replace("-", "")
    return move(uow, SYSTEM, solver, Phase.FAILED, reason, refusal.detail, **changes)


def reserved(ctx: Context, uow: UnitOfWork, solver: Solver) -> Solver:
    """Follow a reservation that has existed, and its allocation if there is one."""
    reservation = uow.find(Reservation, solver.claim)
    if reservation is None:
        return move(uow, SYSTEM, solver, Phase.RELEASED, "ReservationReleased", "Its reservation has ended.")
    if reservation.has_ended and reservation.problem and not _was_released(reservation):
        refusal = BrokerError.from_problem(reservation.problem)
        afresh = {"claim": new_id("res"), "reservation": None, "reservation_phase": None}
        if solver.wants_to_buy:
            return refused(ctx, uow, solver, refusal, **afresh)
        return failed(uow, solver, refusal, **afresh)
    allocation = uow.find(Allocation, id_for(reservation.contract)) if reservation.contract else None
    return move(uow, SYSTEM, solver, **_following(solver, reservation, allocation))


def is_up_to_date(solver: Solver, reservation: Reservation, allocation: Allocation | None) -> bool:
    """Whether `reserved` would change nothing."""
    return replace(solver, **_following(solver, reservation, allocation)) == solver


def _following(solver: Solver, reservation: Reservation, allocation: Allocation | None) -> dict[str, Any]:
    phase, reason, message = _standing(solver, reservation, allocation)
    return {
        "phase": phase,
        "reason": reason,
        "message": message,
        "reservation": reservation.id,
        "reservation_phase": reservation.phase,
        "contract": reservation.contract,
        "allocation": allocation and allocation.id,
        "allocation_phase": allocation and allocation.phase,
        "retry_at": None,
    }


def _was_released(reservation: Reservation) -> bool:
    """As against refused: a solver never buys again what somebody has ended."""
    return reservation.phase == ReservationPhase.RELEASED or reservation.contract is not None


def _standing(
    solver: Solver, reservation: Reservation, allocation: Allocation | None
) -> tuple[Phase, str, str]:
    contract = reservation.contract
    if reservation.phase == ReservationPhase.EXPIRED:
        return Phase.EXPIRED, "ContractExpired", f"Its reservation {reservation.id} has reached its end."
    if reservation.has_ended:
        message = f"Its reservation {reservation.id} was released, or revoked by the seller."
        return Phase.RELEASED, "ReservationReleased", message
    if contract is None:
        is_unanswered = reservation.problem and not reservation.is_calling
        why = (reservation.problem or {})["detail"] if is_unanswered else "Waiting for the seller's answer."
        return Phase.RESERVING, "WaitingForSeller", why

    bought = f"Bought {reservation.resources} as {contract}"
    if allocation and allocation.phase == AllocationPhase.ACTIVE:
        return Phase.SOLVED, "Peered", f"{bought}, and handed over as {allocation.id}."
    if not solver.wants_peering:
        return Phase.SOLVED, "Purchased", f"{bought}. Turn establishPeering on to have it handed over."
    if allocation is None or allocation.phase == AllocationPhase.PROVISIONING:
        progress = f" {allocation.message}" if allocation else ""
        return Phase.PEERING, "WaitingForHandover", f"{bought}. Waiting for its handover.{progress}"
    if allocation.phase == AllocationPhase.RELEASED:  # the reservation is about to learn the same
        return solver.phase, solver.reason, solver.message
    why = allocation.message.rstrip(".")
    message = f"Not handed over: {why}. The contract {contract} stands until the solver is deleted."
    return Phase.FAILED, "PeeringFailed", message
