"""IP networks, with or without a port, as settings and network policies name them."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Destination:
    network: Network
    port: int | None = None
    """None means every port."""

    @classmethod
    def parse(cls, text: str) -> "Destination":
        """Read an address or a network. A port follows the prefix length, as in `10.0.0.5/32:5432`."""
        address, slash, rest = text.partition("/")
        length, colon, port = rest.partition(":")
        if colon and not (port.isdecimal() and 1 <= int(port) <= 65535):
            raise ValueError(f"{text!r} must have a port from 1 to 65535")
        try:
            return cls(ip_network(address + slash + length), int(port) if colon else None)
        except ValueError as error:
            raise ValueError(f"{error}. Write a network like 10.1.0.0/16 or 10.1.0.5/32:5432") from None
