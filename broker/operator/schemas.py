"""The parts that several kinds share. Their docstrings are what `kubectl explain` prints."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from broker.base import times
from broker.base.schema import Model, Name, Text

PhaseName = Literal["Idle", "Running", "Solved", "Failed", "Timed Out"]
SolverId = Annotated[Text | None, Field(alias="solverID")]


def validations(*rules: tuple[str, str]) -> ConfigDict:
    """A model's CEL rules, each with the message that `kubectl apply` shows."""
    listed: Any = [{"rule": rule, "message": message} for rule, message in rules]
    return ConfigDict(json_schema_extra={"x-kubernetes-validations": listed})


def unchanged(field: str) -> str:
    new, old = f"self.{field}", f"oldSelf.{field}"
    return f"has({new}) == has({old}) && (!has({new}) || {new} == {old})"


def timestamp(time: datetime | None) -> str | None:
    return times.format_time(time) if time else None


def format_cost(cost: Decimal | None) -> str:
    return "unknown" if cost is None else f"{cost:f}"


class Reference(Model):
    name: Name
    """The object's name."""
    namespace: Name | None = None
    """The object's namespace. This object's own if left out."""


class Condition(Model):
    type: str
    """Ready; Honoured, False while the spec has a field that is not acted on; WorkloadReady, of a service."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """One word that programs can rely on."""
    message: str
    """What happened, and what to do about it."""
    last_transition_time: datetime
    """When the status last changed."""
    observed_generation: int | None = None
    """The generation of the spec that it describes."""


class Phase(Model):
    phase: PhaseName
    """Idle, Running, Solved, Failed or Timed Out."""
    message: str | None = None
    """What happened, and what to do about it."""
    start_time: str | None = None
    """When the object was created."""
    last_change_time: str | None = None
    """When the phase or the message last changed."""
    end_time: str | None = None
    """When it stopped running."""


_BY_TYPE: Any = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}


class Status(Model):
    """Written by the operator, from the database."""

    conditions: Annotated[list[Condition], Field(json_schema_extra=_BY_TYPE)] | None = None
    """`kubectl wait --for=condition=Ready` waits for these."""
    observed_generation: int | None = None
    """The generation of the spec that this status describes."""


class PhasedStatus(Status):
    """Written by the operator, from the database."""

    phase: Phase | None = None
    """How far it has come, in FLUIDOS' words."""
