"""A receipt is what is known of a contract outside the database, and is enough to record it again."""

from pydantic import AwareDatetime, ConfigDict

from broker.base.schema import Model
from broker.contracts.model import Contract, Side
from broker.domain.amounts import AmountsField
from broker.domain.money import Price
from broker.domain.offers import Offer


class Receipt(Model):
    """Sold namespaces store this, so a field can be added, but none can be renamed."""

    model_config = ConfigDict(extra="ignore")

    id: str
    side: Side
    owner_id: str
    owner: str
    tenant: str | None = None
    buyer: str
    seller: str
    transaction: str
    flavor: str
    offer: Offer | None = None
    resources: AmountsField
    price: Price | None = None
    duration_seconds: int
    signed_at: AwareDatetime | None = None
    expires_at: AwareDatetime | None = None
    data_grace_seconds: int = 0
    first_contract: str | None = None
    sealed_configuration: str | None = None
    has_ended: bool = False

    @classmethod
    def of(cls, contract: Contract) -> "Receipt":
        return cls(
            id=contract.id,
            side=contract.side,
            owner_id=contract.owner_id,
            owner=contract.owner,
            tenant=contract.tenant,
            buyer=contract.buyer,
            seller=contract.seller,
            transaction=contract.transaction,
            flavor=contract.line.flavor,
            offer=contract.line.offer,
            resources=contract.resources,
            price=contract.price,
            duration_seconds=contract.duration_seconds,
            signed_at=contract.created_at,
            expires_at=contract.expires_at,
            data_grace_seconds=contract.data_grace_seconds,
            first_contract=contract.first_contract,
            sealed_configuration=contract.sealed_configuration,
        )

    @property
    def namespace(self) -> str:
        return namespace_name(self.first_contract or self.id)

    def outlasts(self, other: "Contract | Receipt") -> bool:
        return other.expires_at is not None and (
            self.expires_at is None or self.expires_at > other.expires_at
        )


def namespace_name(first_contract: str) -> str:
    """A sold namespace keeps the name of its first contract, also when it is resumed."""
    return f"broker-{first_contract}"
