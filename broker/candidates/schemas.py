"""What a search reports besides its candidates."""

from broker.base.schema import Model
from broker.domain.slices import Shortfall
from broker.peers.model import Outcome


class PeerAnswer(Model):
    """How a peer answered when it was asked for its flavors."""

    name: str
    """name is the peer's name."""
    outcome: Outcome
    """outcome is ok if the peer listed its flavors, and otherwise the kind of failure."""
    detail: str
    """detail describes the answer for people."""


class Miss(Model):
    """A candidate that nearly matches a selector."""

    candidate: str
    """candidate is the candidate's id."""
    lacks: list[Shortfall]
    """lacks lists the constraints that the candidate fails."""

    def __str__(self) -> str:
        return f"{self.candidate} ({'; '.join(map(str, self.lacks))})"
