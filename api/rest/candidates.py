from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from api.access import ReaderCaller
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.base import schema
from broker.base.errors import InvalidRequest
from broker.base.names import quoted
from broker.candidates import service as candidate_service
from broker.candidates.model import Candidate
from broker.domain.amounts import FreeAmounts, SomeAmounts, format_free
from broker.domain.money import Cost
from broker.domain.offers import FlavorType, Offer
from broker.domain.selectors import Selector, Sort

router = APIRouter(prefix="/v1/candidates", tags=["Candidates"], route_class=RestRoute)


class CandidateView(Offer):
    id: str
    peer: str
    """`local` for this broker's own flavors."""
    flavor: str
    available: bool
    free: FreeAmounts
    slice: SomeAmounts
    """What the selector's amounts come to on this flavor. All of it, if there are none."""
    cost_per_hour: Cost | None = None
    """Of the slice, in the broker's currency. Left out if unknown, which is not free."""
    seen_at: datetime
    stale: bool
    """Its peer did not answer when last asked."""
    solver_id: Annotated[str | None, Field(alias="solverID")] = None
    interested_solver_ids: Annotated[tuple[str, ...] | None, Field(alias="interestedSolverIDs")] = None

    @classmethod
    def of(cls, candidate: Candidate) -> "CandidateView":
        listing = candidate.listing
        return cls.model_construct(
            **vars(listing.offer),
            id=listing.id,
            peer=listing.peer,
            flavor=listing.name,
            available=candidate.available,
            free=format_free(candidate.free, listing.offer.capacity),
            slice=candidate.slice,
            cost_per_hour=candidate.cost_per_hour,
            seen_at=candidate.seen_at,
            stale=candidate.stale,
            solver_id=candidate.solver_id,
            interested_solver_ids=candidate.interested_solver_ids or None,
        )


class CandidateQuery(Paging):
    """The selector's fields. A list is given with commas, or by repeating the parameter."""

    type: FlavorType | None = None
    architecture: str | None = None
    cpu: str | None = None
    """At least this much free, like memory, pods, storage and gpu."""
    memory: str | None = None
    pods: str | None = None
    storage: str | None = None
    gpu: str | None = None
    gpu_model: str | None = None
    country: str | None = None
    peer: str | None = None
    labels: list[str] = Field(default=[])
    """Each as `key=value`."""
    category: str | None = None
    tags: list[str] = Field(default=[])
    max_cost_per_hour: str | None = None
    prefer: list[str] = Field(default=[])
    sort: Sort | None = None
    all: bool = False
    """Also list those that are not available."""

    def selector(self) -> Selector:
        fields: dict[str, Any] = self.model_dump(exclude_defaults=True, exclude={"limit", "cursor", "all"})
        for name in fields.keys() & {"labels", "tags", "prefer"}:
            fields[name] = [item.strip() for text in fields[name] for item in text.split(",")]
        for label in fields.get("labels", ()):
            if "=" not in label:
                raise InvalidRequest.at("labels", f"write {quoted(label)} as key=value")
        fields["labels"] = dict(label.split("=", 1) for label in fields.get("labels", ()))
        return schema.parse(Selector, fields)


@router.get("")
async def list_candidates(
    caller: ReaderCaller, query: Annotated[CandidateQuery, Query()]
) -> Items[CandidateView]:
    """Ranked, from the database. No peer is called: a discovery does that."""
    page = await candidate_service.page(
        caller.ctx, query.selector(), query.page_request, only_available=not query.all
    )
    return Items[CandidateView].of(page, CandidateView.of)


@router.get("/{id}")
async def get_candidate(caller: ReaderCaller, id: str) -> CandidateView:
    return CandidateView.of(await candidate_service.get(caller.ctx, id))
