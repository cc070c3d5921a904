"""A client that writes HTTP by hand, for the requests that no library would send."""

import asyncio
import contextlib
import json
import socket

from tests.support.client import Reply


def request_head(client, line, **headers):
    headers = {"Host": "broker", "Authorization": f"Bearer {client.token}", **headers}
    lines = [f"{line} HTTP/1.1", *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


class RawConnection:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def reply(self):
        async with asyncio.timeout(60):
            status, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = dict(line.split(": ", 1) for line in lines)
            body = await self.reader.readexactly(int(headers.get("content-length", 0)))
        return Reply(int(status.split()[1]), body and json.loads(body), headers)

    async def read_to_end(self):
        """Read until the broker closes the connection."""
        with contextlib.suppress(ConnectionError):
            return await asyncio.wait_for(self.reader.read(), 60)
        return b""

    async def send_until_answered(self, chunk, times):
        """Send the chunk repeatedly until a response arrives, and return the task that reads it."""
        answer = asyncio.create_task(self.reply())
        for _ in range(times):
            if answer.done():
                break
            self.writer.write(chunk)
            await self.writer.drain()
            await asyncio.sleep(0)
        return answer


@contextlib.asynccontextmanager
async def raw_connection(broker, data=b"", tls=None):
    plain = socket.socket()
    plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)  # a small buffer fills quickly
    plain.connect(("127.0.0.1", broker.port))
    reader, writer = await asyncio.open_connection(sock=plain, ssl=tls, server_hostname=tls and "127.0.0.1")
    writer.write(data)
    try:
        yield RawConnection(reader, writer)
    finally:
        writer.transport.abort()
