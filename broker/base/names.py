"""Ids and names. All of them are valid Kubernetes object names, since CRs and FLUIDOS use them as such."""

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
"""Stands where a peer's name would, for this broker's own flavors."""

_is_subdomain = re.compile(SUBDOMAIN).fullmatch


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME and _is_subdomain(text) is not None


def new_id(prefix: str) -> str:
    """A unique id that starts with the time, so that new rows land together in an index."""
    return f"{prefix}-{time.time_ns() // 1_000_000:011x}{secrets.token_hex(6)}"


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).hexdigest()


def slug(text: str, length: int = 63) -> str:
    """A DNS label that resembles any `text`, and differs when the text does."""
    readable = re.sub(r"[^a-z0-9]+", "-", text.lower())[: length - 17].strip("-")
    return f"{readable}-{digest(text)[:16]}".lstrip("-")


def candidate_id(peer: str, flavor: str) -> str:
    """The id of a candidate and of its pool. A peer's name has no dot, so ids cannot collide."""
    plain = f"{peer}.{flavor}"
    return plain if is_name(plain) else f"{peer}.{slug(flavor)}"


def peer_of(candidate: str) -> str:
    return candidate.partition(".")[0]


def printable(text: str) -> str:
    """Spell out control characters, so that foreign text cannot steer a terminal or forge a log line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(value: object, length: int = 80) -> str:
    """Foreign text, short and inert, for use in a message."""
    text = str(value)
    return f"'{printable(text[:length])}{'…' if len(text) > length else ''}'"
