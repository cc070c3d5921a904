"""Verifies a seller's credentials by using them on its cluster.

This is the only request to an address that a peer chooses, so it guards against server-side request forgery.
It is one fixed GET over verified TLS, follows no redirect, reports nothing of the response's body, and never
connects to this host's own services.
"""

import asyncio
import ipaddress
import json
import socket
import ssl
from functools import partial
from typing import Any

import aiohttp

from broker.allocation.kubeconfigs import ClusterCredentials
from broker.base.errors import PeerUnreachable
from broker.base.names import printable

MAX_ANSWER_BYTES = 2**20


class CredentialsRejected(PeerUnreachable):
    """The cluster answered and rejected the credentials. Unlike in an outage, they are not kept."""


def may_call(address: str, *, allow_loopback: bool) -> bool:
    """Return whether an IP address may be called. Loopback is only for a seller that runs on this host."""
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.is_loopback:
        return allow_loopback
    return not (ip.is_link_local or ip.is_unspecified or ip.is_multicast)


async def verify(access: ClusterCredentials, *, allow_loopback: bool, seconds: float) -> None:
    """Read the namespace's quota, or raise `PeerUnreachable`."""
    if problem := await _find_problem(access, allow_loopback, seconds):
        raise PeerUnreachable(_message(access, problem))


def _message(access: ClusterCredentials, problem: str) -> str:
    return f"The credentials do not work at {access.server}: {problem}."


async def _find_problem(access: ClusterCredentials, allow_loopback: bool, seconds: float) -> str | None:
    trust = ssl.create_default_context(cadata=access.ca_pem)
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters fail this check, and kubectl omits it
    connector = aiohttp.TCPConnector(
        ssl=trust, socket_factory=partial(_socket, allow_loopback=allow_loopback)
    )
    try:
        async with (
            aiohttp.ClientSession(connector=connector, auto_decompress=False) as session,
            session.get(
                f"{access.server}/api/v1/namespaces/{access.namespace}/resourcequotas",
                headers={"Authorization": f"Bearer {access.token}", "Accept-Encoding": "identity"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, ceil_threshold=float("inf")),
            ) as response,
        ):
            if response.status in (401, 403):
                raise CredentialsRejected(_message(access, f"it answered {response.status}"))
            if response.status != 200:
                return f"it answered {response.status}"
            document = await _read_json(response)
    except TimeoutError:
        return f"no answer within {seconds:g} s"
    except aiohttp.ClientSSLError:
        return "TLS failed, or the kubeconfig does not trust its certificate"
    except aiohttp.ClientConnectorError as error:
        return f"cannot connect ({printable(str(error.os_error)[:200])})"
    except (aiohttp.ClientError, ValueError, RecursionError):
        document = None
    is_quota = isinstance(document, dict) and document.get("kind") == "ResourceQuotaList"
    return None if is_quota else "it does not answer as a Kubernetes API server"


async def _read_json(response: aiohttp.ClientResponse) -> object:
    try:
        await response.content.readexactly(MAX_ANSWER_BYTES)
    except asyncio.IncompleteReadError as ended:
        return json.loads(ended.partial)
    return None


def _socket(address_info: tuple[Any, ...], *, allow_loopback: bool) -> socket.socket:
    """Check the address after DNS resolution, so that a host name cannot hide a forbidden address."""
    family, kind, protocol, _, address = address_info
    if not may_call(address[0], allow_loopback=allow_loopback):
        raise OSError("that address is local to this machine. The seller must set BROKER_CLUSTER_URL")
    return socket.socket(family, kind, protocol)
