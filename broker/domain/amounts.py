"""A figure for each resource, and how documents spell one."""

from collections.abc import ItemsView, Iterator, Mapping
from functools import lru_cache, partial
from typing import Annotated, Any, NamedTuple

from pydantic import (
    BaseModel,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import core_schema

from broker.base.schema import Model
from broker.domain import quantities


_ALIASES = {"nvidia.com/gpu": "gpu", "amd.com/gpu": "gpu"}
"""Whole GPUs of any vendor share one key, so that a card is never counted under two names."""


class Amounts(Mapping[str, int]):
    """An immutable mapping from a Kubernetes resource name to an amount in millicores, bytes or units.

    As in a `Counter`, a resource that is not in the mapping has the amount 0, and zeros are not stored.
    """

    __slots__ = ("_amounts",)

    def __init__(self, amounts: Mapping[str, int] | None = None, /, **named: int) -> None:
        given = {**amounts, **named} if amounts and named else amounts or named
        self._amounts = {_ALIASES.get(name, name): amount for name, amount in given.items() if amount}

    def __getitem__(self, resource: str) -> int:
        return self._amounts.get(_ALIASES.get(resource, resource), 0)

    def __contains__(self, resource: object) -> bool:
        return isinstance(resource, str) and self[resource] != 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._amounts)

    def __len__(self) -> int:
        return len(self._amounts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Amounts) and self._amounts == other._amounts

    def __hash__(self) -> int:
        return hash(frozenset(self._amounts.items()))

    def __repr__(self) -> str:
        return f"Amounts({self._amounts})"

    def __str__(self) -> str:
        return ", ".join(f"{name} {quantity}" for name, quantity in format_amounts(self).items()) or "nothing"

    def items(self) -> ItemsView[str, int]:
        return self._amounts.items()

    def plus(self, other: "Amounts") -> "Amounts":
        total = dict(self._amounts)
        for name, amount in other.items():
            total[name] = total.get(name, 0) + amount
        return Amounts(total)

    def minus(self, other: "Amounts") -> "Amounts":
        """Return what is left of each resource, which is never below zero."""
        taken = other._amounts
        return Amounts({name: max(amount - taken.get(name, 0), 0) for name, amount in self.items()})

    def times(self, count: int) -> "Amounts":
        return Amounts({name: amount * count for name, amount in self.items()})

    def at_most(self, other: "Amounts") -> "Amounts":
        return Amounts({name: min(amount, other[name]) for name, amount in self.items()})

    def fits_in(self, other: "Amounts") -> bool:
        available = other._amounts
        return all(amount <= available.get(name, 0) for name, amount in self.items())


RESOURCES = ("cpu", "memory", "pods", "storage", "gpu", "instances")
ESSENTIAL = ("cpu", "memory", "pods")
"""No slice of a node is of any use without some of each of these."""
NOTHING = Amounts()


@lru_cache(maxsize=4096)
def format_quantity(resource: str, amount: int) -> str | int:
    return amount if resource in quantities.COUNTS else quantities.render(resource, amount)


@lru_cache(maxsize=1024)
def _in_words(amounts: Amounts) -> str:
    return ", ".join(f"{name} {spelled}" for name, spelled in format_amounts(amounts).items()) or "nothing"


def format_amounts(amounts: Amounts, always: tuple[str, ...] = ()) -> dict[str, str | int]:
    return _spell_all(amounts, always).copy()


@lru_cache(maxsize=4096)
def _spell_all(amounts: Amounts, always: tuple[str, ...]) -> dict[str, str | int]:
    return {r: format_quantity(r, a) for r, a in zip(RESOURCES, amounts, strict=True) if a or r in always}


QUANTITY_SCHEMA = {
    "anyOf": [
        {"type": "string", "pattern": quantities.PATTERN, "maxLength": quantities.MAX_LENGTH},
        {"type": "number", "minimum": 0},
    ]
}


class Quantity:
    """Marks an `int` field as a quantity of one resource, rounded as demand or as supply."""

    def __init__(self, resource: str, *, demand: bool) -> None:
        self._parts = (
            PlainValidator(partial(quantities.parse, resource, demand=demand)),
            PlainSerializer(lambda amount: format_quantity(resource, amount)),
            WithJsonSchema(QUANTITY_SCHEMA),
        )

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return handler.generate_schema(Annotated[int, *self._parts])


CpuDemand = Annotated[int, Quantity("cpu", demand=True)]
BytesDemand = Annotated[int, Quantity("memory", demand=True)]
PodsDemand = Annotated[int, Quantity("pods", demand=True)]
GpuDemand = Annotated[int, Quantity("gpu", demand=True)]
CpuSupply = Annotated[int, Quantity("cpu", demand=False)]
BytesSupply = Annotated[int, Quantity("memory", demand=False)]
PodsSupply = Annotated[int, Quantity("pods", demand=False)]
GpuSupply = Annotated[int, Quantity("gpu", demand=False)]
InstancesSupply = Annotated[int, Quantity("instances", demand=False)]


class Resources(Model):
    """Amounts of resources, as Kubernetes quantities."""

    cpu: CpuDemand | None = None
    memory: BytesDemand | None = None
    pods: PodsDemand | None = None
    storage: BytesDemand | None = None
    gpu: GpuDemand | None = None
    instances: InstancesSupply | None = None
    """Instances of a service."""


class Capacity(Model):
    """What a flavor has. A K8Slice needs cpu, memory and pods, and a Service needs instances."""

    cpu: CpuSupply | None = None
    memory: BytesSupply | None = None
    pods: PodsSupply | None = None
    storage: BytesSupply | None = None
    gpu: GpuSupply | None = None
    instances: InstancesSupply | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> "Capacity":
        missing = [resource for resource in ESSENTIAL if getattr(self, resource) is None]
        if missing and self.instances is None:
            raise ValueError(f"{' and '.join(missing)} {'is' if len(missing) == 1 else 'are'} required")
        return self


class Slice(Resources):
    """The amounts wanted. CPU, memory and pods that are left out come in proportion."""

    @model_validator(mode="after")
    def _names_something(self) -> "Slice":
        given = {resource: amount for resource, amount in vars(self).items() if amount is not None}
        for resource, amount in given.items():
            if amount == 0 and (resource in ESSENTIAL or not any(given.values())):
                raise ValueError(f"{resource} must be more than 0, or be left out")
        return self


def amounts_of(document: BaseModel) -> Amounts:
    return Amounts._make([getattr(document, resource, 0) or 0 for resource in RESOURCES])


class SerializedAs:
    """Marks an `Amounts` field as written in documents the way that `model` describes."""

    def __init__(self, model: type[Model], *, zeros: bool = False) -> None:
        self._model, self._zeros = model, zeros

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return core_schema.no_info_wrap_validator_function(
            lambda value, read: value if isinstance(value, Amounts) else amounts_of(read(value)),
            handler.generate_schema(self._model),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lru_cache(maxsize=4096)(self._spell), info_arg=False
            ),
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return handler(schema["schema"])

    def _spell(self, amounts: Amounts) -> dict[str, str | int]:
        return format_amounts(amounts, ESSENTIAL if self._zeros and not amounts.instances else ())


SomeAmounts = Annotated[Amounts, SerializedAs(Resources)]
CapacityAmounts = Annotated[Amounts, SerializedAs(Capacity, zeros=True)]
SliceAmounts = Annotated[Amounts, SerializedAs(Slice)]
FreeAmounts = dict[str, str | int]


def format_free(free: Amounts, capacity: Amounts) -> FreeAmounts:
    """Every resource that the flavor has, so that one which is used up shows as 0."""
    return format_amounts(free, _shown(capacity))


@lru_cache(maxsize=1024)
def _shown(capacity: Amounts) -> tuple[str, ...]:
    return (*capacity.named(), *(() if capacity.instances else ESSENTIAL))
