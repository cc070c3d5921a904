"""The request for a discovery. It is also stored, so a change here must still read what was written."""

from typing import Annotated

from pydantic import Field

from broker.base.schema import Model, RejectBool, Text
from broker.domain.selectors import Selector

MAX_CANDIDATES = 1000
DEFAULT_MAX_CANDIDATES = 100
MAX_TIMEOUT_SECONDS = 120


class DiscoveryRequest(Model):
    selector: Selector = Selector()
    """selector says which candidates match, and how they are ranked. Defaults to any K8Slice."""
    timeout_seconds: Annotated[float, Field(ge=0, le=MAX_TIMEOUT_SECONDS), RejectBool] = 5
    """timeoutSeconds is how long to wait for peers, from 0 to 120. Defaults to 5.
    With 0, no peer is asked, and what they last advertised is ranked."""
    subscribe: bool = False
    """subscribe keeps the list up to date until the discovery is deleted. Defaults to false."""
    max_candidates: Annotated[int, Field(ge=1, le=MAX_CANDIDATES), RejectBool] = DEFAULT_MAX_CANDIDATES
    """maxCandidates is the most candidates to list, from 1 to 1000. Defaults to 100."""
    solver_id: Annotated[Text | None, Field(alias="solverID")] = None
    """solverID is a label that is shown on the candidates that are found. It gives no right to them."""

    def includes_peer(self, name: str) -> bool:
        return self.selector.peer is None or self.selector.peer.casefold() == name
