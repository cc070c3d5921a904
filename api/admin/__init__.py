"""The web console under /admin: server-rendered pages over the same flows as REST.

`routing` guards each page, a `visit` is what its handler works with, and `pages` has one module for each
noun, with its templates in the folder of the same name.
"""

from api.admin import links
from api.admin.pages import (
    candidates,
    contracts,
    events,
    flavors,
    frame,
    overview,
    peers,
    rates,
    reservations,
    signin,
    solvers,
    tokens,
)

# `frame` comes last, since it answers every address that the others do not.
_MODULES = (
    overview,
    signin,
    candidates,
    solvers,
    reservations,
    contracts,
    flavors,
    peers,
    tokens,
    rates,
    events,
    frame,
)
PAGES = [page for module in _MODULES for page in module.pages]
ROUTES = [*links.router.routes, *PAGES]
