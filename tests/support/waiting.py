"""Waiting for a state instead of sleeping, and ports that stay free."""

import asyncio
import inspect
import random
import socket
import time
from datetime import datetime


async def eventually(check, seconds=30):
    """Call `check` until it returns something true without a failed assertion, and return that."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while True:
        began = time.monotonic()
        try:
            result = check()
            result = await result if inspect.isawaitable(result) else result
            assert result, f"still {result!r} after {seconds} s"
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            # A costly check, such as a run of kubectl, must leave the CPU to what it waits for.
            await asyncio.sleep(max(pause, min(2 * (time.monotonic() - began), 0.5)))
            pause = min(pause * 1.5, 0.1)  # prompt for what is quick, and light on what is slow
        else:
            return result


def free_port():
    """Below the range of outgoing connections, so that none takes it before its server has started."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


def seconds_between(earlier, later):
    """Of two times as the API writes them."""
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
