"""Ids and names. An id is a valid Kubernetes object name, since CRs and FLUIDOS use it as one."""

import hashlib
import re
import secrets
import time

LABEL = r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
SUBDOMAIN = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
NODE_ID = r"^[A-Za-z0-9][-A-Za-z0-9._]{0,62}$"
TOKEN_NAME = r"^[A-Za-z0-9][-A-Za-z0-9._@]{0,127}$"
MAX_NAME = 253

RULES = {
    LABEL: "up to 63 lower-case letters, digits and '-', and start and end with a letter or digit",
    NODE_ID: "up to 63 letters, digits, '-', '.' and '_', and start with a letter or digit",
    TOKEN_NAME: "up to 128 letters, digits, '-', '.', '_' and '@', and start with a letter or digit",
}
"""Each pattern in words, for error messages."""

LOCAL = "local"
"""This broker's own name and id as a seller. It takes the place of a peer's name for own flavors."""

_is_subdomain = re.compile(SUBDOMAIN).fullmatch


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME and _is_subdomain(text) is not None


def new_id(prefix: str) -> str:
    """Return a unique id that starts with the time, so that new rows are adjacent in an index."""
    return f"{prefix}-{time.time_ns() // 1_000_000:011x}{secrets.token_hex(6)}"


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).hexdigest()


def slug(text: str, length: int = 63) -> str:
    """Return a DNS label that resembles `text`, and is different for different texts."""
    readable = re.sub(r"[^a-z0-9]+", "-", text.lower())[: length - 17].strip("-")
    return f"{readable}-{digest(text)[:16]}".lstrip("-")


def candidate_id(peer: str, flavor: str) -> str:
    """Return the id of a candidate and of its pool. A peer's name has no dot, so ids cannot collide."""
    plain = f"{peer}.{flavor}"
    return plain if is_name(plain) else f"{peer}.{slug(flavor)}"


def printable(text: str) -> str:
    """Escape control characters, so that untrusted text cannot control a terminal or forge a log line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(value: object, length: int = 80) -> str:
    """Return untrusted text shortened, escaped and in quotes, for use in a message."""
    text = str(value)
    return f"'{printable(text[:length])}{'…' if len(text) > length else ''}'"
