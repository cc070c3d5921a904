"""Helpers for listen addresses: the loopback check, and the error for a failed bind."""

import ipaddress
import os

from broker.base.errors import SetupError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def cannot_listen(host: str, port: int, error: OSError, options: str) -> SetupError:
    # A failed DNS look-up has a negative error number, which `os.strerror` has no text for.
    reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
    return SetupError(f"Cannot listen on {host}:{port}: {reason}. Choose another {options}.")
