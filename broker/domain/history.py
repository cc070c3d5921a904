"""How one broker notices that a peer has two histories, as when two copies of its database are running.

Each process writes marks into its database, and shows its latest to its peers. A peer remembers one mark, and
asks in every message whether the database still has it. It moves on to a newer mark only after a yes. A mark
is shown only once it is committed, so one database always answers yes, whichever process is asked, however
often it has restarted, and however late the question arrives. A copy lacks the marks of the other copy.
"""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from broker.base.schema import Model

_Hex = Annotated[str, Field(pattern=r"^[0-9a-f]{16,32}$")]
_Count = Annotated[int, Field(ge=0, lt=2**63)]

_CAUSE = "two copies of the database are running, or an old copy was put back"


class _Part(Model):
    model_config = ConfigDict(extra="ignore")


class Mark(_Part):
    identity: _Hex
    """identity is the same in all copies of one database. Each buyer with a token is shown another one."""
    run: _Hex
    """run identifies the process that wrote the mark."""
    position: _Count
    """position is when the mark was written, in microseconds. It only grows within a run."""


class Challenge(_Part):
    mark: Mark
    round: _Count
    """round counts how often the flag was cleared, so that an answer from before then is ignored."""


class Answer(_Part):
    challenge: Challenge
    found: bool


class Report(_Part):
    """What a request or a response says about the histories of its sender and its receiver."""

    mark: Mark
    """mark is the sender's latest."""
    challenge: Challenge | None = None
    """challenge has the receiver's mark that the sender remembers."""
    answer: Answer | None = None
    """answer is the sender's answer to the receiver's latest challenge."""
    flagged: bool = False
    """flagged says whether the sender has seen two histories of the receiver."""


class PeerHistory(Model):
    """What this broker knows of the history of one seller or one buyer."""

    mark: Mark | None = None
    round: int = 0
    flagged_at: datetime | None = None
    has_flagged_us: bool = False

    @property
    def challenge(self) -> Challenge | None:
        return Challenge(mark=self.mark, round=self.round) if self.mark else None

    @property
    def flags(self) -> tuple[bool, bool]:
        """Whether we have seen two histories of the peer, and whether it has seen two of ours."""
        return self.flagged_at is not None, self.has_flagged_us

    def flag(self, consequence: str) -> str | None:
        if self.flagged_at:
            return f"It has shown two histories: {_CAUSE}. {consequence}"
        if self.has_flagged_us:
            return (
                f"It has seen two histories of this broker: {_CAUSE}. "
                "Stop all but one copy, and ask its admin to clear the flag."
            )
        return None

    def is_of(self, mark: Mark) -> bool:
        return self.mark is not None and self.mark.identity == mark.identity

    def after(self, report: Report, now: datetime) -> "PeerHistory":
        """Return what is known once the report has arrived. Another identity starts a new history."""
        mark, flagged_at, answer = self.mark, self.flagged_at, report.answer
        if mark is None or not self.is_of(report.mark):
            mark = report.mark
        elif answer and answer.challenge.round == self.round:
            if not answer.found:
                flagged_at = flagged_at or now
            elif answer.challenge.mark == mark and report.mark.position > mark.position:
                mark = report.mark
        return PeerHistory(mark=mark, round=self.round, flagged_at=flagged_at, has_flagged_us=report.flagged)

    def cleared(self) -> "PeerHistory":
        """Forget the mark too, so that the history which is shown next counts as the true one."""
        return PeerHistory(round=self.round + 1)


UNKNOWN_HISTORY = PeerHistory()
