"""Writes and reads the header in which a buyer and a seller report on their histories.

A seller answers a request's challenge in its response, and a buyer answers a response's challenge in its next
request. A peer that sends no such header is never flagged. See `domain.history`.
"""

import time
from functools import lru_cache
from typing import NamedTuple

from pydantic import ValidationError

from broker.auth.model import Owner
from broker.domain.history import UNKNOWN_HISTORY, Answer, PeerHistory, Report
from broker.domain.principal import Principal
from broker.peers import histories, wire
from broker.peers.model import Peer
from broker.runtime.context import Context
from broker.runtime.history import OwnHistory

FRESH_SECONDS = 1.0
"""How long a buyer's answer is recent enough to be sent with a release."""

_MAX_LENGTH = 1000
_SELLERS = "sellers"


class _LatestAnswer(NamedTuple):
    answer: Answer | None
    at: float


def _latest_answers(_: Context) -> dict[str, _LatestAnswer]:
    """This process's answer to each seller's latest challenge, by the seller's id."""
    return {}


async def for_request(ctx: Context, peer: Peer, method: str) -> dict[str, str]:
    latest = ctx.singleton(_latest_answers).get(peer.seller_id)
    # A seller that has never reported may not know the header, so it is not worth a new mark.
    advance = peer.history is not None and (method != "GET" or ctx.singleton(OwnHistory).is_mark_old)
    answer = latest.answer if latest else None
    return await _write(ctx, _SELLERS, peer.history or UNKNOWN_HISTORY, answer, advance)


async def read_response(ctx: Context, peer: Peer, header: str | None) -> bool:
    """Return whether the seller needs the answer to its challenge at once.

    It needs the first no. It also needs a new process's first answer, which lets it move on to that process's
    mark before a copy that was made while the broker was stopped can release anything.
    """
    if (report := _parse(header)) is None:
        return False
    answer = await ctx.singleton(OwnHistory).answer(report.challenge, _SELLERS)
    answers = ctx.singleton(_latest_answers)
    previous = answers.get(peer.seller_id)
    answers[peer.seller_id] = _LatestAnswer(answer, time.monotonic())
    await histories.observe(ctx, Peer, peer.id, peer.history or UNKNOWN_HISTORY, report)
    if previous is None:
        return answer is not None and not _is_about_this_process(ctx, answer)
    return _is_no(answer) and not _is_no(previous.answer)


def has_recent_answer(ctx: Context, peer: Peer) -> bool:
    """Return whether the next request can tell the seller if it comes from another copy of this database."""
    if peer.history is None:
        return True
    latest = ctx.singleton(_latest_answers).get(peer.seller_id)
    if latest is None:
        return False
    # No other copy can replace a mark of this process at the seller, since no other copy has it.
    return _is_about_this_process(ctx, latest.answer) or time.monotonic() - latest.at < FRESH_SECONDS


async def answer_request(ctx: Context, who: Principal, method: str, header: str | None) -> dict[str, str]:
    """Take in a buyer's report, and return the headers of the response."""
    if (report := _parse(header)) is None:
        return {}
    if who.node_id:
        await histories.observe(ctx, Owner, who.id, await histories.of_buyer(ctx, who), report)
    audience = f"buyer {who.node_id or ''}"
    answer = await ctx.singleton(OwnHistory).answer(report.challenge, audience)
    return await _write(ctx, audience, await histories.of_buyer(ctx, who), answer, method != "GET")


async def _write(
    ctx: Context, audience: str, theirs: PeerHistory, answer: Answer | None, advance: bool
) -> dict[str, str]:
    own = ctx.singleton(OwnHistory)
    if (mark := await own.mark(audience)) is None:
        return {}
    if advance:
        own.advance_soon()
    report = Report(mark=mark, challenge=theirs.challenge, answer=answer, flagged=bool(theirs.flagged_at))
    return {wire.HISTORY: report.model_dump_json(exclude_defaults=True)}


def _parse(header: str | None) -> Report | None:
    return _parse_cached(header) if header and len(header) <= _MAX_LENGTH and header.isascii() else None


@lru_cache(maxsize=1024)
def _parse_cached(header: str) -> Report | None:
    """A header changes at most about once a second. One that is malformed counts as absent."""
    try:
        return Report.model_validate_json(header)
    except ValidationError:
        return None


def _is_no(answer: Answer | None) -> bool:
    return answer is not None and not answer.found


def _is_about_this_process(ctx: Context, answer: Answer | None) -> bool:
    return answer is not None and answer.challenge.mark.run == ctx.singleton(OwnHistory).run
