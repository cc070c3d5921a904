"""REAR's messages. We write what FLUIDOS Node writes, and read that and the specification's spellings.

Like the node, we ignore the case of keys, unknown keys and nulls. Our extensions sit under the key `broker`,
which the node ignores in turn. These spellings appear nowhere outside `broker.peers`.
"""

from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, ConfigDict, Field, model_validator

from broker.base.schema import Model, PositiveSeconds, Seconds, Text
from broker.domain.amounts import Amounts, BytesDemand, CpuDemand, GpuDemand, PodsDemand, SomeAmounts
from broker.domain.money import Price

EXTENSIONS = "Broker-Extensions"
"""Sent by both sides when they speak our extensions."""
NODE = "Broker-Node"
"""Names a buyer that has no token."""
NEXT = "Broker-Next-Cursor"

Id = Annotated[Text, Field(min_length=1)]

# Moments and not years, so that a time which passes in one zone also passes once it is written in UTC.
_EARLIEST, _LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


def _in_reach(time: AwareDatetime) -> AwareDatetime:
    if not _EARLIEST <= time < _LATEST:
        raise ValueError("is not a plausible time")
    return time


Time = Annotated[AwareDatetime, AfterValidator(_in_reach)]
OptionalTime = Annotated[Time | None, BeforeValidator(lambda text: text or None)]


class Message(Model):
    model_config = ConfigDict(extra="ignore")
    other_spellings: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _ignore_case(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        keys = _keys(cls)
        return {keys.get(key.lower(), key): value for key, value in data.items() if value is not None}


@cache
def _keys(kind: type[Message]) -> dict[str, str]:
    aliases = [field.alias or name for name, field in kind.model_fields.items()]
    return {alias.lower(): alias for alias in aliases} | kind.other_spellings


class LiqoIdentity(Message):
    # A FLUIDOS buyer puts its own kubeconfig beside this. Having no field for it, we never keep it.
    liqo_id: Annotated[Text, Field(alias="liqoID")] = ""


class Identity(Message):
    other_spellings: ClassVar = {"nodeid": "ID"}

    id: Annotated[Text, Field(alias="ID")] = ""
    ip: Annotated[Text, Field(alias="IP")] = ""
    domain: Text = ""
    additional_information: LiqoIdentity | None = None


class LoosePrice(Message):
    amount: str | float = ""
    currency: str = ""
    period: str = ""


class Location(Message):
    other_spellings: ClassVar = {"country": "altitude"}

    latitude: str | float | None = None
    longitude: str | float | None = None
    country: Annotated[str | float | None, Field(alias="altitude")] = None
    """The node writes the country under this key."""
    city: str | None = None
    additional_notes: str | None = None


class FlavorType(Message):
    name: str
    """k8slice or service."""
    data: dict[str, Any]


class Flavor(Message):
    flavor_id: Annotated[Id, Field(alias="flavorID")]
    provider_id: Annotated[Text, Field(alias="providerID")] = ""
    type: FlavorType
    timestamp: str = ""
    owner: Identity | None = None
    price: LoosePrice | None = None
    availability: bool = True
    location: Location | None = None


class GpuRequest(Message):
    cores: GpuDemand = 0
    """Whole GPUs."""
    model: Text = ""
    memory: BytesDemand = 0


class ConfigurationData(Message):
    """A slice's amounts, in which zero means not named, or a service's input."""

    cpu: CpuDemand | None = None
    memory: BytesDemand | None = None
    pods: PodsDemand | None = None
    storage: BytesDemand | None = None
    gpu: GpuRequest | None = None
    hosting_policy: Text | None = None
    configuration_data: dict[str, Any] | None = None


class Configuration(Message):
    type: Annotated[Literal["k8slice", "service"], BeforeValidator(lambda name: str(name).lower())]
    data: ConfigurationData = ConfigurationData()

    @classmethod
    def of(cls, amounts: Amounts, service_input: dict[str, Any] | None = None) -> "Configuration":
        if amounts.instances:
            return cls(type="service", data=ConfigurationData(configuration_data=service_input or {}))
        return _slice_of(amounts)

    @property
    def amounts(self) -> Amounts:
        if self.type == "service":
            return Amounts(instances=1)
        data = self.data
        named = (data.cpu, data.memory, data.pods, data.storage, data.gpu and data.gpu.cores)
        return Amounts(*(amount or 0 for amount in named))


@lru_cache(maxsize=1024)
def _slice_of(amounts: Amounts) -> Configuration:
    gpu = GpuRequest.model_construct(cores=amounts.gpu) if amounts.gpu else None
    data = ConfigurationData.model_construct(
        cpu=amounts.cpu, memory=amounts.memory, pods=amounts.pods, storage=amounts.storage, gpu=gpu
    )
    return Configuration(type="k8slice", data=data)


class Durations(Message):
    """What the buyer would like. The seller caps both."""

    hold_seconds: PositiveSeconds | None = None
    duration_seconds: Seconds | None = None


class ReserveRequest(Message):
    other_spellings: ClassVar = {"buyer": "buyerID"}

    flavor_id: Annotated[Id, Field(alias="flavorID")]
    buyer: Annotated[Identity, Field(alias="buyerID")] = Identity()
    configuration: Configuration | None = None
    broker: Durations = Durations()


class PurchaseRequest(Message):
    """A FLUIDOS buyer sends its Liqo credentials and a telemetry endpoint. Neither is kept."""


class HoldRenewal(Message):
    hold_seconds: PositiveSeconds


class ContractRenewal(Message):
    """Repeating one is harmless, since it names the end and not a length."""

    expiration_time: OptionalTime = None
    """Left out, it asks for no end."""
    max_price: Price | None = None
    """The most that the buyer agrees to. Left out, it is the contract's price."""


class ContractStatus(Message):
    """How a contract stands at its seller."""

    contract_id: Annotated[Id, Field(alias="contractID")]
    transaction_id: Annotated[Id, Field(alias="transactionID")]
    phase: Literal["Active", "Ending", "Ended"] = "Active"
    expiration_time: OptionalTime = None
    price: Price | None = None
    """Of the slice."""
    flag: Annotated[str, Field(max_length=2000)] | None = None
    end_reason: Text | None = None


class ContractStatusList(Message):
    items: list[ContractStatus]
    mark: Text
    """Send it as `since` next time."""
    next: Annotated[str, Field(max_length=1000)] | None = None


class HoldStatus(Message):
    state: Literal["held", "sold", "released", "expired", "returned"]
    seconds_left: Annotated[float, Field(ge=0, le=10**9)] = 0
    """A length and not a time, so that the two clocks need not agree."""
    price: Price | None = None
    """Of the slice."""
    contract: ContractStatus | None = None


class Transaction(Message):
    transaction_id: Annotated[Id, Field(alias="transactionID")]
    flavor_id: Annotated[Text, Field(alias="flavorID")] = ""
    configuration: Configuration | None = None
    buyer: Identity | None = None
    cluster_id: Annotated[Text, Field(alias="clusterID")] = ""
    expiration_time: OptionalTime = None
    broker: HoldStatus | None = None


class Credentials(Message):
    """Always empty from us: a buyer fetches a short-lived kubeconfig once the contract is handed over."""

    cluster_id: Annotated[Text, Field(alias="clusterID")] = ""
    kubeconfig: str = ""


class PurchaseResponse(Message):
    """The little of a contract that a buyer reads, so that no oddity in the rest can lose a purchase."""

    contract_id: Annotated[Id, Field(alias="contractID")]
    transaction_id: Annotated[Text, Field(alias="transactionID")] = ""
    expiration_time: OptionalTime = None
    broker: ContractStatus | None = None


class Contract(PurchaseResponse):
    flavor: dict[str, Any]
    buyer: Annotated[Identity, Field(alias="buyerID")]
    buyer_cluster_id: Annotated[Text, Field(alias="buyerClusterID")]
    seller: Identity
    peering_target_credentials: Credentials = Credentials()
    configuration: Configuration


class Workload(Message):
    ready: bool
    message: Annotated[str, Field(max_length=2000)] = ""


class Handover(Message):
    """How the handover of a contract stands at its seller. All but the first two come only when Ready."""

    phase: Literal["Provisioning", "Ready", "Failed", "Ending", "Released"]
    message: Annotated[str, Field(max_length=2000)] = ""
    kubeconfig: Annotated[str, Field(max_length=200_000, repr=False)] = ""
    seconds_left: Annotated[float, Field(ge=0, le=10**9)] = 0
    """Of the kubeconfig's token."""
    endpoints: Annotated[tuple[Annotated[str, Field(max_length=300)], ...], Field(max_length=100)] = ()
    credentials: dict[str, str] = Field(default_factory=dict, repr=False)
    workload: Workload | None = None


class FlavorExtension(Message):
    offer: dict[str, Any]
    """The flavor at its full size, with its labels, as the REST API spells it."""
    free: SomeAmounts
    yours: SomeAmounts
    """What the asking buyer has held or bought of it, so that the buyer never counts that twice."""
