"""A selector as FLUIDOS spells it, with every field typed so that a typo is refused."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field

from broker.base import schema
from broker.base.schema import GenericModel, Model, Text
from broker.domain.amounts import BytesDemand, CpuDemand, GpuDemand, PodsDemand
from broker.domain.money import Money
from broker.domain.offers import FlavorType, Labels
from broker.domain.selectors import BOUNDED, Selector, Sort
from broker.operator.schemas import validations

Q = TypeVar("Q")

_TEXT_FILTERS = ("architecture", "gpuModel", "country", "peer", "category", "tags")


class QuantityData(GenericModel, Generic[Q]):
    value: Q | None = Field(
        None, description="For Match: the slice has exactly this much, so at least this much must be free."
    )
    min: Q | None = Field(
        None, description="For Range: the slice has this much, so at least this much must be free."
    )
    max: Q | None = Field(None, description="For Range: at most this much may be free.")


class QuantityFilter(GenericModel, Generic[Q]):
    model_config = validations(
        (
            "self.name == 'Match' ? has(self.data.value) && !has(self.data.min) && !has(self.data.max)"
            " : !has(self.data.value) && (has(self.data.min) || has(self.data.max))",
            "Match takes data.value, and Range takes data.min, data.max or both",
        )
    )

    name: Literal["Match", "Range"] = Field(description="Match or Range.")
    data: QuantityData[Q] = Field(
        description="Quantities such as 4, 500m or 8Gi. Quote one with a decimal point."
    )


class TextData(Model):
    value: Text
    """The text to match."""


class TextFilter(Model):
    name: Literal["Match"]
    """Only Match."""
    data: TextData
    """What to match."""


class Filters(Model):
    architecture_filter: TextFilter | None = None
    """Such as amd64 or arm64. x86_64 and aarch64 mean the same."""
    cpu_filter: QuantityFilter[CpuDemand] | None = None
    """CPUs."""
    memory_filter: QuantityFilter[BytesDemand] | None = None
    """Memory."""
    pods_filter: QuantityFilter[PodsDemand] | None = None
    """The number of pods."""
    storage_filter: QuantityFilter[BytesDemand] | None = None
    """Storage."""
    gpu_filter: QuantityFilter[GpuDemand] | None = None
    """Whole GPUs."""
    gpu_model_filter: TextFilter | None = None
    """Such as NVIDIA-L4, in any case."""
    country_filter: TextFilter | None = None
    """The country as its seller writes it, in any case."""
    peer_filter: TextFilter | None = None
    """Only this peer's flavors. `local` stands for this broker's own."""
    category_filter: TextFilter | None = None
    """For a Service: its category."""
    tags_filter: TextFilter | None = None
    """For a Service: tags that it must have, separated by commas."""


class SelectorSpec(Model):
    flavor_type: FlavorType = "K8Slice"
    """K8Slice or Service."""
    filters: Filters | None = None
    """All of them must hold. The quantities together are the slice that is priced and reserved."""
    labels: Labels | None = None
    """Labels that the flavor must have."""
    max_cost_per_hour: Money | None = None
    """The most that the slice may cost, in the broker's currency, such as "0.50"."""
    prefer: Annotated[tuple[Text, ...], Field(max_length=32)] | None = None
    """Peers in order of preference, ahead of the sort."""
    sort: Sort = "cost"
    """cost of the slice, fit (least left over), latency or carbon."""

    def selector(self) -> Selector:
        fields: dict[str, Any] = self.as_json()
        fields["type"] = fields.pop("flavorType")
        for filter_name, given in fields.pop("filters", {}).items():
            name, data = filter_name.removesuffix("Filter"), given["data"]
            fields[name] = data.get("value", data)
        if "tags" in fields:
            fields["tags"] = [tag.strip() for tag in fields["tags"].split(",")]
        return schema.parse(Selector, fields, within="spec.selector")


def to_spec(selector: Selector) -> dict[str, Any]:
    """The way back, for a CR that shows a row."""
    fields, filters = selector.as_json(), {}
    for name in (*BOUNDED, *_TEXT_FILTERS):
        value = fields.pop(name, None)
        if value is None or value == []:
            continue
        if name in BOUNDED:
            filters[f"{name}Filter"] = {
                "name": "Range",
                "data": value if isinstance(value, dict) else {"min": value},
            }
        else:
            filters[f"{name}Filter"] = {
                "name": "Match",
                "data": {"value": ",".join(value) if name == "tags" else value},
            }
    return {"flavorType": fields.pop("type"), "filters": filters, **fields}
