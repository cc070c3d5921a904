"""What a user may ask of a solver."""

from typing import Annotated, Any

from pydantic import Field

from broker.base.schema import Model, Seconds, Text
from broker.domain.selectors import Selector

DEFAULT_WAIT_SECONDS = 300


class SolverTerms(Model):
    """All of a request that may be shown again."""

    selector: Selector = Selector()
    """Its amounts are the slice to buy. With none, it is a whole flavor."""
    find_candidate: bool = True
    """Run a discovery. Each switch counts only while those before it are on."""
    reserve_and_buy: bool = False
    """Buy the best match that can be had."""
    establish_peering: bool = False
    """Have what was bought handed over."""
    wait_seconds: Seconds | None = None
    """How long to wait when nothing fits: 300 if left out, and 0 fails at once. Gate: WaitForCapacity."""
    duration_seconds: Seconds | None = None
    """Of the contract. 30 days if left out, and 0 means no end."""
    auto_renew: bool | None = None
    """Renew the contract before its end, never above its price. On unless a duration is given."""
    intent_id: Annotated[Text | None, Field(alias="intentID")] = None
    """Your own reference. It is kept and shown, and nothing else."""


class SolverRequest(SolverTerms):
    configuration: dict[str, Any] | None = None
    """A service's input. Required values that it leaves out are generated. Stored encrypted, never shown."""


class SolverChange(Model):
    """What is left out stays as it is. Turning a switch off stops further steps, and undoes none."""

    find_candidate: bool | None = None
    reserve_and_buy: bool | None = None
    establish_peering: bool | None = None
    wait_seconds: Seconds | None = None
    """Counted from when it began to seek, and null restores the default. Gate: WaitForCapacity."""

    def applied_to(self, terms: SolverTerms) -> SolverTerms:
        given = {name: value for name, value in self if value is not None}
        if "wait_seconds" in self.model_fields_set:
            given["wait_seconds"] = self.wait_seconds
        return terms.model_copy(update=given)
