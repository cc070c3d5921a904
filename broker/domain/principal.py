"""Who is acting, and how much they may hold."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from broker.base.schema import Numeric
from broker.domain.amounts import Resources

DEFAULT_LIVE_HOLDS = 100_000


class Role(StrEnum):
    VIEWER = "viewer"
    USER = "user"
    PEER = "peer"
    ADMIN = "admin"


class Limits(Resources):
    """The most that one caller may have held and bought at once. What is left out has no limit."""

    holds: Annotated[int, Field(ge=0, le=10**9), Numeric] | None = None
    """Holds that are not yet purchased. 100,000 unless set."""


@dataclass(frozen=True)
class Principal:
    name: str
    """Owns reservations and contracts: a token's name, `peer:NODE` or `namespace:NAME`."""
    role: Role
    limits: Limits | None = None
    node_id: str | None = field(default=None, kw_only=True)

    @property
    def only_owner(self) -> str | None:
        """The one owner whose things this caller may see, or None if it may see everyone's."""
        return None if self.role in (Role.ADMIN, Role.VIEWER) else self.name

    def sees(self, owner: str) -> bool:
        return self.only_owner in (None, owner)


ANONYMOUS = "anonymous"
"""Owns what FLUIDOS nodes buy, since they have no token."""

SYSTEM = Principal("system", Role.ADMIN)
"""The broker itself, when a deadline passes or a peer answers."""
