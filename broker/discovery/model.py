"""A discovery, and the request for one."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field
from sqlalchemy import Index

from broker.base.schema import Model, Numeric, Text
from broker.candidates.refresh import PeerAnswer
from broker.candidates.service import Miss
from broker.db import Record, sparse_index
from broker.domain.selectors import Selector

MAX_CANDIDATES = 1000
MAX_TIMEOUT_SECONDS = 120


class DiscoveryRequest(Model):
    selector: Selector = Selector()
    timeout_seconds: Annotated[float, Field(ge=0, le=MAX_TIMEOUT_SECONDS), Numeric] = 5
    """How long to wait for peers. 0 asks none of them, and ranks what they last advertised."""
    subscribe: bool = False
    """Keeps the list fresh until the discovery is deleted."""
    max_candidates: Annotated[int, Field(ge=1, le=MAX_CANDIDATES), Numeric] = 100
    solver_id: Annotated[Text | None, Field(alias="solverID")] = None
    """Shown on the candidates that are found. It confers nothing."""


class DiscoveryPhase(StrEnum):
    SOLVED = "Solved"
    NO_MATCH = "NoMatch"


class Discovery(Record, table="discoveries"):
    id: str
    owner: str
    origin: str | None
    """The name of the CR that asked for it."""
    request: DiscoveryRequest
    candidates: list[str]
    """Best first."""
    has_more: bool
    peers: list[PeerAnswer]
    misses: list[Miss]
    created_at: datetime
    updated_at: datetime
    due_at: datetime | None
    """When a subscription is next refreshed."""

    @property
    def phase(self) -> DiscoveryPhase:
        return DiscoveryPhase.SOLVED if self.candidates else DiscoveryPhase.NO_MATCH

    @property
    def message(self) -> str:
        count = len(self.candidates)
        if self.has_more:
            text = f"The best {count} of more that match. Raise maxCandidates to see the others."
        elif count:
            text = f"{count} candidates match." if count > 1 else "1 candidate matches."
        elif self.misses:
            text = f"No candidate matches. The nearest is {self.misses[0]}."
        else:
            text = f"No {self.request.selector.type} is on offer. Add a flavor or a peer."
        silent = [peer.name for peer in self.peers if peer.outcome != "ok"]
        return f"{text} No usable answer from {', '.join(silent)}." if silent else text


Index("discoveries_by_age", Discovery.c.created_at, Discovery.c.id)
Index("discoveries_by_owner", Discovery.c.owner, Discovery.c.created_at, Discovery.c.id)
sparse_index("discoveries_by_origin", Discovery.c.origin)
sparse_index("discoveries_by_due", Discovery.c.due_at)
