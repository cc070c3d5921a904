"""Makes one HTTP call to a peer, bounded in time and size. Its errors say whether the peer may have acted."""

import json
import logging
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from time import perf_counter
from typing import Any, NamedTuple

import aiohttp
import orjson

from broker.base import documents
from broker.base.errors import InvalidRequest
from broker.base.names import printable
from broker.net.memory_budget import MemoryBudget
from broker.peers import history_header, service, wire
from broker.peers.model import Outcome, Peer
from broker.runtime.context import Context
from broker.telemetry import logs, metrics

log = logging.getLogger(__name__)

MAX_REPLY_BYTES = 16 * 2**20
MAX_REPLIES_BYTES = 128 * 2**20
_MAX_CHUNKS = 10_000


class PeerFailure(Exception):
    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.outcome, self.detail = outcome, detail


class RequestNotSent(PeerFailure):
    """This call certainly had no effect, though an earlier copy of it may have had one."""


class OutcomeUnknown(PeerFailure):
    """The peer may or may not have acted."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def is_from_broker(self) -> bool:
        return wire.EXTENSIONS in self.headers

    def json(self) -> Any:
        try:
            documents.check_json_size(self.body)
            return json.loads(self.body)
        except InvalidRequest:
            raise OutcomeUnknown(
                Outcome.INVALID, f"its answer has more than {documents.MAX_JSON_VALUES:,} values"
            ) from None
        except (ValueError, RecursionError):
            raise OutcomeUnknown(Outcome.INVALID, "its answer is not JSON") from None


def _session(ctx: Context) -> aiohttp.ClientSession:
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, limit_per_host=256, keepalive_timeout=30),
        cookie_jar=aiohttp.DummyCookieJar(),
        # No compression, so the size that is read is the size that is held.
        auto_decompress=False,
        headers={"Accept-Encoding": "identity", wire.EXTENSIONS: "1", wire.NODE: ctx.node_id},
    )
    ctx.cleanup.push_async_callback(session.close)
    return session


def _reply_budget(_: Context) -> MemoryBudget:
    return MemoryBudget(MAX_REPLIES_BYTES)


@lru_cache(maxsize=256)
def _tls_context(ca_cert: str) -> ssl.SSLContext:
    """The context is cached because aiohttp reuses a connection only for the same context object."""
    return ssl.create_default_context(cadata=ca_cert)


async def call(
    ctx: Context,
    peer: Peer,
    method: str,
    path: str,
    *,
    body: object = None,
    query: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> Reply:
    """Call the configured address and no other: a redirect is never followed."""
    if method == "DELETE" and not history_header.has_recent_answer(ctx, peer):
        await _compare_histories(ctx, peer, seconds)  # the seller must know who asks before anything ends
    seconds = ctx.settings.peer_timeout_seconds if seconds is None else max(seconds, 0.001)
    sent = {**(headers or {}), logs.REQUEST_ID_HEADER: logs.request_id.get() or logs.new_request_id()}
    sent |= await history_header.for_request(ctx, peer, method)
    if token := service.token_of(ctx, peer):
        sent["Authorization"] = f"Bearer {token}"
    if body is not None:
        sent["Content-Type"] = "application/json"
    started = perf_counter()
    try:
        reply = await _exchange(ctx, peer, method, path, query, sent, body, seconds)
    except PeerFailure as failure:
        outcome: metrics.CallOutcome = "not-reached" if isinstance(failure, RequestNotSent) else "unanswered"
        metrics.record_peer_call(peer.id, outcome, perf_counter() - started)
        log.debug("A %s to %s failed: %s", method, peer.id, failure.detail)
        raise
    metrics.record_peer_call(
        peer.id, "answered" if reply.status < 500 else "failed", perf_counter() - started
    )
    if await history_header.read_response(ctx, peer, reply.headers.get(wire.HISTORY)):
        with suppress(PeerFailure):  # the next call to this seller may be a long time away
            await _compare_histories(ctx, peer, seconds - (perf_counter() - started))
    return reply


async def _compare_histories(ctx: Context, peer: Peer, seconds: float | None) -> None:
    """Make a call that has no effect but that of the header which every call has."""
    await call(ctx, peer, "GET", "/history", seconds=seconds)


async def _exchange(
    ctx: Context,
    peer: Peer,
    method: str,
    path: str,
    query: Mapping[str, str] | None,
    headers: Mapping[str, str],
    body: object,
    seconds: float,
) -> Reply:
    try:
        async with ctx.singleton(_session).request(
            method,
            f"{peer.url}/api/v2{path}",
            params=query,
            data=None if body is None else orjson.dumps(body),
            headers=headers,
            allow_redirects=False,
            ssl=_tls_context(peer.ca_cert) if peer.ca_cert else True,
            timeout=aiohttp.ClientTimeout(total=seconds, ceil_threshold=float("inf")),
        ) as response:
            return Reply(
                response.status, response.headers, await _read(response, ctx.singleton(_reply_budget))
            )
    except aiohttp.ClientSSLError as error:
        raise RequestNotSent(
            Outcome.UNREACHABLE, f"TLS failed: {_cause(error)}. Check its URL and CA"
        ) from None
    except (aiohttp.ClientConnectorError, aiohttp.InvalidURL, UnicodeError) as error:
        raise RequestNotSent(Outcome.UNREACHABLE, f"cannot connect to {peer.url}: {_cause(error)}") from None
    except TimeoutError:
        raise OutcomeUnknown(Outcome.TIMEOUT, f"no answer within {seconds:.1f} s") from None
    except aiohttp.ClientConnectionError:
        raise OutcomeUnknown(Outcome.UNREACHABLE, "the connection was lost before the answer") from None
    except aiohttp.ClientError:
        raise OutcomeUnknown(Outcome.INVALID, "its answer is cut short or is not HTTP") from None


async def _read(response: aiohttp.ClientResponse, replies: MemoryBudget) -> bytes:
    # A proxy's error page may be compressed, and its status code is still meaningful.
    if response.ok and response.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise OutcomeUnknown(Outcome.INVALID, "its answer is compressed, which was not asked for")
    chunks, size = [], 0  # buffers that grow side by side fragment the heap to three times their size
    try:
        async for chunk in response.content.iter_any():
            chunks.append(chunk)
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise OutcomeUnknown(
                    Outcome.INVALID, f"its answer is larger than {MAX_REPLY_BYTES // 2**20} MiB"
                )
            if not replies.try_grow(response, size):
                raise OutcomeUnknown(Outcome.INVALID, "its response does not fit in the memory budget")
            if len(chunks) > _MAX_CHUNKS:  # each costs 40 bytes, also one that holds a single byte
                chunks = [b"".join(chunks)]
        return b"".join(chunks)
    finally:
        replies.release(response)
        chunks.clear()  # a failure is kept until all peers have answered, and its traceback holds this frame


def _cause(error: Exception) -> str:
    inner = getattr(error, "certificate_error", None) or getattr(error, "os_error", error)
    if isinstance(inner, ConnectionRefusedError):
        return "connection refused"
    return printable(str(getattr(inner, "verify_message", None) or inner)[:200])
