"""What a user may ask of a reservation."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from broker.base.schema import Model, PositiveSeconds, Seconds, Text
from broker.db import UnitOfWork
from broker.domain.amounts import NOTHING, SliceAmounts
from broker.domain.money import Money
from broker.domain.principal import Principal
from broker.peers.wire import Time
from broker.reservation.model import Reservation
from broker.runtime.context import Context

DEFAULT_HOLD_SECONDS = 300
DEFAULT_DURATION_SECONDS = 30 * 86400
MAX_ITEMS = 16


class Item(Model):
    candidate: Annotated[Text, Field(min_length=1)]
    resources: SliceAmounts | None = None
    configuration: dict[str, Any] | None = None


class ReservationRequest(Model):
    candidate: Annotated[Text, Field(min_length=1)] | None = None
    """The candidate to claim."""
    discovery: Annotated[Text, Field(min_length=1)] | None = None
    """In place of a candidate: claim the best one of this discovery that can still be had."""
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_ITEMS)] | None = None
    """In place of either: claim all of these or none. Alpha, behind the feature gate Bundles."""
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
        if sum(target is not None for target in (self.candidate, self.discovery, self.items)) != 1:
            raise ValueError("give exactly one of candidate, discovery and items")
        if self.items and (self.resources is not None or self.configuration is not None):
            raise ValueError("with items, give resources and configuration in each item")
        return self

    def draft(
        self, ctx: Context, uow: UnitOfWork, who: Principal, id: str, origin: str | None
    ) -> Reservation:
        """The reservation before anything is claimed for it, with the defaults filled in."""
        is_timed = self.duration_seconds is not None
        return Reservation(
            id=id,
            owner=who.name,
            origin=origin,
            discovery=self.discovery,
            asked=self.resources or NOTHING,
            hold_seconds=self.hold_seconds,
            buy=self.purchase,
            duration_seconds=DEFAULT_DURATION_SECONDS
            if self.duration_seconds is None
            else self.duration_seconds,
            auto_renew=not is_timed if self.auto_renew is None else self.auto_renew,
            max_cost_per_hour=self.max_cost_per_hour,
            sealed_configuration=seal(ctx, self.configuration),
            solver_id=self.solver_id,
            created_at=uow.now,
            updated_at=uow.now,
        )


def seal(ctx: Context, configuration: dict[str, Any] | None) -> str | None:
    return ctx.vault.seal(json.dumps(configuration)) if configuration else None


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
