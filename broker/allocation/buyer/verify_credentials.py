"""Tries a seller's credentials on its cluster.

This is the only call to an address that a peer has named. So it is one fixed GET over verified TLS, it
follows no redirect, it repeats nothing of the answer, and it stays away from this machine's own services.
"""

import asyncio
import ipaddress
import json
import socket
import ssl
from functools import partial
from typing import Any

import aiohttp

from broker.allocation.kubeconfigs import Access
from broker.base.errors import PeerUnreachable
from broker.base.names import printable

MAX_ANSWER_BYTES = 2**20


class Denied(PeerUnreachable):
    """The cluster is there and refuses the credentials, so this is no outage to be sat out."""


def may_call(address: str, *, nearby: bool) -> bool:
    """Loopback is only for a seller that is `nearby`: on this machine itself."""
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.is_loopback:
        return nearby
    return not (ip.is_link_local or ip.is_unspecified or ip.is_multicast)


async def use(access: Access, *, nearby: bool, seconds: float) -> None:
    """Read the namespace's quota, or raise `PeerUnreachable`."""
    if fault := await _fault(access, nearby, seconds):
        raise PeerUnreachable(_complaint(access, fault))


def _complaint(access: Access, fault: str) -> str:
    return f"The credentials do not work at {access.server}: {fault}."


async def _fault(access: Access, nearby: bool, seconds: float) -> str | None:
    trust = ssl.create_default_context(cadata=access.authority)
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters' certificates fail it, and kubectl has none
    connector = aiohttp.TCPConnector(ssl=trust, socket_factory=partial(_socket, nearby=nearby))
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
                raise Denied(_complaint(access, f"it answered {response.status}"))
            if response.status != 200:
                return f"it answered {response.status}"
            document = await _document(response)
    except TimeoutError:
        return f"no answer within {seconds:g} s"
    except aiohttp.ClientSSLError:
        return "TLS failed, or its certificate is not the one that the kubeconfig vouches for"
    except aiohttp.ClientConnectorError as error:
        return f"cannot connect ({printable(str(error.os_error)[:200])})"
    except (aiohttp.ClientError, ValueError, RecursionError):
        document = None
    is_quota = isinstance(document, dict) and document.get("kind") == "ResourceQuotaList"
    return None if is_quota else "it does not answer as a Kubernetes API server"


async def _document(response: aiohttp.ClientResponse) -> object:
    try:
        await response.content.readexactly(MAX_ANSWER_BYTES)
    except asyncio.IncompleteReadError as whole:
        return json.loads(whole.partial)
    return None


def _socket(found: tuple[Any, ...], *, nearby: bool) -> socket.socket:
    """Sees the address after its name was resolved, so a name cannot stand in for a forbidden one."""
    family, kind, protocol, _, address = found
    if not may_call(address[0], nearby=nearby):
        raise OSError("that address is local to this machine. The seller must set BROKER_CLUSTER_URL")
    return socket.socket(family, kind, protocol)
