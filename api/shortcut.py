"""Takes a request straight to its REST or REAR route, and leaves all others to FastAPI.

These routes handle their own refusals, so FastAPI's dozen layers of middleware and routing have nothing to
do for them, and took a seventh of a claim's time doing it.
"""

from collections.abc import Iterable

from fastapi import Request
from starlette.routing import BaseRoute
from starlette.types import Receive, Scope, Send

from api import problems
from api.routing import GuardedRoute


class Shortcut:
    def __init__(self, routes: Iterable[BaseRoute]) -> None:
        self._by_method: dict[str, list[GuardedRoute]] = {}
        for route in routes:
            if isinstance(route, GuardedRoute):
                for method in route.methods or ():
                    self._by_method.setdefault(method, []).append(route)

    def find(self, scope: Scope) -> GuardedRoute | None:
        """The first route that matches, as FastAPI would choose it."""
        for route in self._by_method.get(scope["method"], ()):
            if found := route.path_regex.match(scope["path"]):
                scope["route"], scope["path_params"] = route, found.groupdict()
                return route
        return None


async def answer(route: GuardedRoute, scope: Scope, receive: Receive, send: Send) -> None:
    try:
        response = await route.respond(Request(scope, receive))
    except Exception:
        await problems.crash()(scope, receive, send)
        raise  # for the server to log
    await response(scope, receive, send)
