"""A client that retries with the same idempotency key until it knows the outcome, and records every call."""

import asyncio
import itertools
import json
import time

from tests.faults.history import OK, UNKNOWN, Call, Operation
from tests.faults.proxy import Request

TIMEOUT_SECONDS = 5
ROUTES = {
    "reserve": ("POST", "/v1/reservations"),
    "purchase": ("POST", "/v1/reservations/{}/purchase"),
    "renew": ("POST", "/v1/reservations/{}/renew"),
    "release": ("DELETE", "/v1/reservations/{}"),
    "revoke": ("DELETE", "/v1/contracts/{}"),
}


class Client:
    def __init__(self, proxy, history, name, broker, token):
        self._proxy, self._history, self.broker, self._token = proxy, history, broker, token
        self._keys = (f"{name}.{number}" for number in itertools.count())

    async def do(self, kind, subject=None, body=None, *, accept_pending=False):
        """With `accept_pending`, return after a 202 instead of waiting for the seller's answer."""
        key = next(self._keys)
        if kind == "reserve":
            body = {**body, "solverID": key}  # a free-text field, used to find the key's effects
        operation = Operation(kind, self.broker, key, subject, body)
        self._history.operations.append(operation)
        pause = 0.2
        while True:
            call = await self.attempt(operation)
            if call.outcome != UNKNOWN or (accept_pending and call.status == 202):
                return operation
            await asyncio.sleep(pause)
            pause = min(2 * pause, 2)

    async def attempt(self, operation):
        method, path = ROUTES[operation.kind]
        headers = {"Authorization": f"Bearer {self._token}", "Idempotency-Key": operation.key}
        body = json.dumps(operation.body).encode() if operation.body else b""
        request, began = Request(method, path.format(operation.subject), headers, body), time.time()
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                reply = await self._proxy.send(self.broker, request)
        except TimeoutError:
            reply = None
        document = json.loads(reply.body) if reply and reply.body.startswith(b"{") else {}
        operation.calls.append(Call(began, time.time(), reply and reply.status, document))
        return operation.calls[-1]


def reservation_of(operation):
    """Return the reservation in the reply, or None after a refusal."""
    result = operation.result
    return result.reply if result.outcome == OK or result.status == 202 else None
