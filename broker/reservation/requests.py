"""What a user may ask of a reservation."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from broker.amounts import SliceAmounts
from broker.money import Money
from broker.peers.wire import Time
from broker.schema import Model, PositiveSeconds, Seconds, Text

DEFAULT_HOLD_SECONDS = 300
DEFAULT_DURATION_SECONDS = 30 * 86400


class ReservationRequest(Model):
    candidate: Annotated[Text, Field(min_length=1)] | None = None
    """The candidate to claim."""
    discovery: Annotated[Text, Field(min_length=1)] | None = None
    """In place of a candidate: claim the best one of this discovery that can still be had."""
    resources: SliceAmounts | None = None
    """Left out, it is the discovery's slice, or else the whole flavor."""
    hold_seconds: PositiveSeconds = DEFAULT_HOLD_SECONDS
    purchase: bool = False
    """Purchase at once."""
    duration_seconds: Seconds | None = None
    """Of the contract. 30 days if left out, and 0 means no end."""
    auto_renew: bool | None = None
    """Renew the contract before its end, never above its price. On unless a duration is given."""
    max_cost_per_hour: Money | None = None
    configuration: dict[str, Any] | None = None
    """A service's input. Stored encrypted, and never shown."""
    solver_id: Annotated[Text | None, Field(alias="solverID")] = None
    """Shown on the candidate while the claim stands. It confers nothing."""

    @model_validator(mode="after")
    def _has_one_target(self) -> "ReservationRequest":
        if (self.candidate is None) == (self.discovery is None):
            raise ValueError("give either candidate or discovery")
        return self


class RenewRequest(Model):
    """With no fields, a hold starts over, and a contract gains one more of its terms."""

    hold_seconds: PositiveSeconds | None = None
    """For a hold: how long from now."""
    duration_seconds: Seconds | None = None
    """For a contract: how much to add to its end. 0 means no end."""
    expires_at: Time | None = None
    """The new end of either. One before the present end changes nothing."""
    max_cost_per_hour: Money | None = None
    """Agrees to a price that has risen, up to this."""

    @model_validator(mode="after")
    def _has_one_end(self) -> "RenewRequest":
        if sum(end is not None for end in (self.hold_seconds, self.duration_seconds, self.expires_at)) > 1:
            raise ValueError("give only one of holdSeconds, durationSeconds and expiresAt")
        return self


class SettleRequest(Model):
    outcome: Literal["purchased", "released"]
    """What the seller's admin says became of it."""
    expires_at: Time | None = None
    """For a purchase: the contract's end at the seller, if it has one."""
