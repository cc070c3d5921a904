"""Resource brokerage and peering for Kubernetes clusters. See docs/internals/architecture.md."""

__version__ = "0.2.0"
