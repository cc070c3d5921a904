"""Blocks connections from this process, and so from its brokers, to all but the ports that a test allows."""

import socket

LOOPBACK = "127.0.0.1"


class NetworkGuard:
    def __init__(self, monkeypatch):
        self.ports, self.stopped = set(), []
        resolve = socket.getaddrinfo

        def getaddrinfo(host, port, *rest, **options):
            self._check(host, port)
            return resolve(host, port, *rest, **options)

        def guarded(connect):
            return lambda sock, address: self._check(*address[:2]) or connect(sock, address)

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
        for name in ("connect", "connect_ex"):
            monkeypatch.setattr(socket.socket, name, guarded(getattr(socket.socket, name)))

    def _check(self, host, port):
        if host != LOOPBACK or port not in self.ports:
            self.stopped.append((host, port))
            raise PermissionError(f"{host}:{port} is not a server of this test")
