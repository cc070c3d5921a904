"""Configuration."""

from typing import Any, Literal

from broker.base.schema import Model, Text
from broker.domain.amounts import Amounts, BytesDemand, CpuDemand, GpuDemand, PodsDemand, format_amounts
from broker.domain.offers import FlavorType
from broker.kube.cluster import Object
from broker.operator.schemas import validations

_AMOUNTS = ("cpu", "memory", "pods", "storage", "gpu")


class GpuSlice(Model):
    cores: GpuDemand
    """The number of whole GPUs."""
    model: Text | None = None
    """Not acted on: a flavor has one model. Choose it with a Discovery's gpuModelFilter."""
    memory: BytesDemand | None = None
    """Not acted on."""


class ConfigurationData(Model):
    cpu: CpuDemand | None = None
    """CPUs, such as 4 or 500m. CPU, memory and pods that are left out come in proportion."""
    memory: BytesDemand | None = None
    """Memory, such as 8Gi."""
    pods: PodsDemand | None = None
    """The number of pods."""
    storage: BytesDemand | None = None
    """Storage, which a slice has only if it is named."""
    gpu: GpuSlice | None = None
    """GPUs, which a slice has only if they are named."""
    hosting_policy: Literal["Provider"] | None = None
    """For a Service: where it runs. Only Provider is supported."""
    configuration_data: dict[str, Any] | None = None
    """For a Service: its input, as the candidate's configurationTemplate describes it."""


class Configuration(Model):
    model_config = validations(
        (
            f"self.type == 'Service' ? {' && '.join(f'!has(self.data.{name})' for name in _AMOUNTS)}"
            " : !has(self.data.configurationData) && !has(self.data.hostingPolicy)",
            "a K8Slice takes amounts, and a Service takes configurationData",
        )
    )

    type: FlavorType = "K8Slice"
    """K8Slice or Service, as the candidate is."""
    data: ConfigurationData
    """The slice's amounts, or the service's input."""


def configuration_of(amounts: Amounts) -> Object:
    """A service's input is left out, since it may hold passwords."""
    if amounts.instances:
        return {"type": "Service", "data": {}}
    gpu = {"cores": amounts.gpu} if amounts.gpu else None
    return {"type": "K8Slice", "data": {**format_amounts(amounts._replace(gpu=0)), "gpu": gpu}}
