"""Feature gates, set as in Kubernetes: `Bundles=true,WaitForCapacity=false`."""

from dataclasses import dataclass
from typing import Literal

from broker.base.errors import FeatureDisabled
from broker.base.names import quoted


@dataclass(frozen=True)
class Gate:
    name: str
    stage: Literal["alpha", "beta"]
    """Alpha features are off unless turned on, and beta features are on unless turned off."""
    kind: str
    field: str
    """The field that needs the gate, in the spec of `kind` and in the REST request."""

    def refusal(self, within: str = "") -> str:
        return (
            f"{within}{self.field} needs the feature gate {self.name}, which is off. "
            f"Leave the field out, or have the admin set BROKER_FEATURE_GATES={self.name}=true."
        )


BUNDLES = Gate("Bundles", "alpha", "Reservation", "items")
WAIT_FOR_CAPACITY = Gate("WaitForCapacity", "beta", "Solver", "waitSeconds")
ALL = (BUNDLES, WAIT_FOR_CAPACITY)


class Gates:
    def __init__(self, setting: str) -> None:
        self._on = {gate.name: gate.stage == "beta" for gate in ALL}
        for entry in filter(str.strip, setting.split(",")):
            name, _, value = (part.strip() for part in entry.partition("="))
            if name not in self._on:
                raise ValueError(f"{quoted(name)} is not a feature gate. There are {' and '.join(self._on)}")
            if value.lower() not in ("true", "false"):
                raise ValueError(f"write {name}=true or {name}=false")
            self._on[name] = value.lower() == "true"

    def is_on(self, gate: Gate) -> bool:
        return self._on[gate.name]

    def require(self, gate: Gate) -> None:
        """Refuse a request that sets the gate's field, unless the gate is on."""
        if not self.is_on(gate):
            raise FeatureDisabled(gate.refusal(), field=gate.field, gate=gate.name)
