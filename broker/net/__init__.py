"""Addresses, TLS, and the memory budget of network buffers."""
