"""What a buyer is looking for, and what a flavor lacks to be it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    Field,
    GetCoreSchemaHandler,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import CoreSchema

from broker.base.names import quoted
from broker.base.schema import Model, Word
from broker.domain import quantities, slices
from broker.domain.amounts import NOTHING, QUANTITY_SCHEMA, Amounts, format_quantity
from broker.domain.money import Money, Rates
from broker.domain.offers import Architecture, FlavorType, Labels, Offer, Tags
from broker.domain.slices import Shortfall

BOUNDED = ("cpu", "memory", "pods", "storage", "gpu")
Sort = Literal["cost", "fit", "latency", "carbon"]


class Bound(NamedTuple):
    min: int = 0
    """The slice's amount. At least this much must be free."""
    max: int | None = None
    """At most this much may be free."""


class _BoundOn:
    """Marks a `Bound` field as written either as one quantity or as `{min, max}`."""

    def __init__(self, resource: str) -> None:
        self._resource = resource

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        ends = dict.fromkeys(Bound._fields, QUANTITY_SCHEMA)
        as_range = {"type": "object", "properties": ends, "additionalProperties": False}
        described = WithJsonSchema({"anyOf": [*QUANTITY_SCHEMA["anyOf"], as_range]})
        return handler.generate_schema(
            Annotated[Any, PlainValidator(self._read), PlainSerializer(self._write), described]
        )

    def _read(self, value: object) -> Bound:
        ends = value if isinstance(value, dict) else {"min": value}
        if unknown := ends.keys() - set(Bound._fields):
            raise ValueError(f"unknown field {quoted(min(unknown))}: a range has min and max")
        least, most = ends.get("min"), ends.get("max")
        bound = Bound(
            0 if least is None else quantities.parse(self._resource, least, demand=True),
            None if most is None else quantities.parse(self._resource, most, demand=True),
        )
        if bound.max is not None and bound.min > bound.max:
            raise ValueError("min is more than max")
        return bound

    def _write(self, bound: Bound) -> Any:
        least = format_quantity(self._resource, bound.min)
        return (
            least if bound.max is None else {"min": least, "max": format_quantity(self._resource, bound.max)}
        )


class Selector(Model):
    """Each quantity means "at least this much free", and together they are the slice that is priced."""

    type: FlavorType = "K8Slice"
    architecture: Architecture | None = None
    cpu: Annotated[Bound, _BoundOn("cpu")] | None = None
    memory: Annotated[Bound, _BoundOn("memory")] | None = None
    pods: Annotated[Bound, _BoundOn("pods")] | None = None
    storage: Annotated[Bound, _BoundOn("storage")] | None = None
    gpu: Annotated[Bound, _BoundOn("gpu")] | None = None
    gpu_model: Word | None = None
    """Compared without regard to case, like country and category."""
    country: Word | None = None
    peer: Word | None = None
    """Only this peer's flavors. `local` stands for this broker's own."""
    labels: Labels | None = None
    """All of them must be on the flavor."""
    category: Word | None = None
    tags: Tags | None = None
    """All of them must be on the service."""
    max_cost_per_hour: Money | None = None
    """In the broker's currency. An unknown cost does not pass."""
    prefer: Annotated[tuple[Word, ...], Field(max_length=32)] | None = None
    """Peers in order of preference, ahead of the sort."""
    sort: Sort = "cost"
    """cost of the slice, fit (least left over), latency or carbon. Ties break by id."""

    @model_validator(mode="after")
    def _fits_its_type(self) -> "Selector":
        foreign = ("category", "tags") if self.type == "K8Slice" else BOUNDED
        for field in foreign:
            if getattr(self, field):
                raise ValueError(f"{field} does not apply to the type {self.type}")
        return self

    @cached_property
    def bounds(self) -> dict[str, Bound]:
        return {resource: bound for resource in BOUNDED if (bound := getattr(self, resource))}

    @cached_property
    def slice(self) -> Amounts:
        return Amounts(**{resource: bound.min for resource, bound in self.bounds.items()})

    def lacks(self, offer: Offer, free: Amounts, peer: str, rates: Rates) -> list[Shortfall]:
        """Every constraint that a flavor fails. `candidates.search` asks the same of the database."""
        wanted = slices.cut(offer, self.slice, free)
        cost = slices.cost_of(offer, wanted, rates)
        needed = wanted if self.slice != NOTHING else slices.smallest(offer)
        return [
            *slices.shortfalls(needed, free, self.slice),
            *self._excesses(free),
            *self._mismatches(offer, peer),
            *slices.exceeds_max_cost(cost, self.max_cost_per_hour),
        ]

    def _excesses(self, free: Amounts) -> Iterator[Shortfall]:
        for resource, bound in self.bounds.items():
            left = getattr(free, resource)
            if bound.max is not None and left > bound.max:
                asked = f"at most {format_quantity(resource, bound.max)}"
                yield Shortfall(constraint=resource, asked=asked, free=format_quantity(resource, left))

    def _mismatches(self, offer: Offer, peer: str) -> Iterator[Shortfall]:
        words = {
            "type": (self.type, offer.type),
            "architecture": (self.architecture, offer.architecture),
            "gpuModel": (self.gpu_model, offer.gpu_model),
            "country": (self.country, offer.location and offer.location.country),
            "peer": (self.peer, peer),
            "category": (self.category, offer.service and offer.service.category),
        }
        for constraint, (asked, found) in words.items():
            if asked is not None and asked.casefold() != (found or "").casefold():
                yield Shortfall(constraint=constraint, asked=asked, found=found)
        for label, value in (self.labels or {}).items():
            if offer.labels.get(label) != value:
                yield Shortfall(constraint=f"labels.{label}", asked=value, found=offer.labels.get(label))
        tags = offer.service.tags if offer.service else ()
        for tag in self.tags or ():
            if tag not in tags:
                yield Shortfall(constraint="tags", asked=tag, found=", ".join(tags))
