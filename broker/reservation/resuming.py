"""Turns a request that was written for a first purchase into one that resumes a contract's kept data."""

from broker.base.errors import BrokerError, InvalidRequest, StillEnding
from broker.contracts.model import Contract
from broker.domain.selectors import Selector
from broker.reservation.schemas import ReservationRequest


def request_for(
    contract: Contract, request: ReservationRequest, selector: Selector | None
) -> ReservationRequest:
    """Return the request for the flavor that has the data.

    `selector` is what would have chosen the candidate. It must still match that flavor.
    """
    resources, max_cost = request.resources, request.max_cost_per_hour
    if selector:
        # A selector that only bounds the cost does not mean its default type, a K8Slice.
        says_what = selector.model_copy(update={"max_cost_per_hour": None}) != Selector()
        if says_what and (mismatches := list(selector.mismatches(contract.line.offer, contract.peer))):
            problem = f"does not match {contract.line.candidate}, which has the data ({mismatches[0]})"
            raise InvalidRequest.for_field("selector", problem)
        resources = resources or selector.slice or None
        max_cost = selector.max_cost_per_hour if max_cost is None else max_cost
    changes = {
        "resumes": contract.id,
        "discovery": None,
        "resources": resources,
        "max_cost_per_hour": max_cost,
    }
    return request.model_copy(update=changes)


def explain(contract_id: str, refusal: BrokerError, *, is_implicit: bool) -> str:
    """Return the refusal's message for a custom resource or a solver, which might have bought elsewhere."""
    why = refusal.detail.rstrip(".")
    message = f"{why}. Nothing else is bought, because this resumes the data of {contract_id}."
    if is_implicit and not isinstance(refusal, StillEnding):
        message += ' To start empty instead, create it again with spec.resumes set to "".'
    return message
