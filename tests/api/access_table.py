"""Lists every route with its roles. Run `python -m tests.api.access_table` to update the manual's tables."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from fastapi.routing import iter_route_contexts

from api.app import create_app
from api.routing import GuardedRoute
from broker.config.settings import Settings

PAGE = Path(__file__).parents[2] / "docs/reference/access.md"
MARK = "<!-- The rest is written by `python -m tests.api.access_table`. -->\n"
ROLES = ("viewer", "user", "peer", "admin")
ANYONE = frozenset({*ROLES, None})
_SECTIONS = {"/v1": "REST", "/api": "REAR", "/admin": "Console", "": "Other routes"}


class Route(NamedTuple):
    method: str
    path: str
    roles: frozenset
    """The roles that may call the route. None means a caller without a token."""

    def __str__(self):
        return f"{self.method} {self.path}"


def routes():
    """Read the routes from the application, because the OpenAPI document omits some."""
    found = []
    for route in iter_route_contexts(create_app(Settings()).routes):
        is_guarded = isinstance(route.original_route, GuardedRoute)
        roles = [role.value for role in route.original_route.roles] if is_guarded else None
        for method in sorted(route.methods - {"HEAD"}):
            found.append(Route(method, route.path_format, frozenset(roles or ANYONE)))
    return found


def tables():
    sections = {title: defaultdict(list) for title in _SECTIONS.values()}
    for method, path, roles in sorted(routes(), key=lambda route: (route.path, route.method != "GET", route)):
        title = next(title for prefix, title in _SECTIONS.items() if path.startswith(prefix))
        sections[title][path, roles].append(method)
    lines = []
    for title, rows in sections.items():
        lines += [
            "",
            f"## {title}",
            "",
            f"| Path | Methods | No token | {' | '.join(ROLES)} |",
            "|---" * 7 + "|",
        ]
        for (path, roles), methods in rows.items():
            marks = " | ".join("yes" if role in roles else "" for role in (None, *ROLES))
            lines.append(f"| `{path}` | {', '.join(methods)} | {marks} |".replace("|  ", "| "))
    return "\n".join(lines) + "\n"


def generate_page():
    return PAGE.read_text().partition(MARK)[0] + MARK + tables()


if __name__ == "__main__":
    PAGE.write_text(generate_page())
