"""Completes names and ids from the broker. Whatever goes wrong, a shell gets no suggestion and no noise."""

import re
from collections.abc import Callable
from typing import Any

from broker.base.errors import BrokerError, SetupError
from broker.cli.api_calls import connect

Completer = Callable[[str], list[str]]

_SECONDS = 3
_is_plain = re.compile(r"[A-Za-z0-9][-A-Za-z0-9._@]*").fullmatch  # zsh evaluates what it is given


def of(collection: str, *phases: str) -> Completer:
    def complete(incomplete: str) -> list[str]:
        queries = [{"phase": phase} for phase in phases] or [{}]
        return [name for query in queries for name in _names(collection, incomplete, **query)]

    return complete


def candidates(incomplete: str) -> list[str]:
    peer, dot, _ = incomplete.partition(".")
    kinds = ("K8Slice", "Service")
    return [
        id for kind in kinds for id in _names("candidates", incomplete, type=kind, peer=peer if dot else None)
    ]


def targets(incomplete: str) -> list[str]:
    """Old discoveries would drown the candidates, so they come only when asked for."""
    return candidates(incomplete) + (
        _names("discoveries", incomplete) if incomplete.startswith("dis") else []
    )


def purchases(incomplete: str) -> list[str]:
    kinds = {
        "con": of("contracts", "Active"),
        "sol": of("solvers", "Solved"),
        "all": of("allocations", "Active"),
    }
    return kinds.get(incomplete[:3], of("reservations", "Purchased"))(incomplete)


def _names(collection: str, start: str, **query: Any) -> list[str]:
    try:
        items = connect().get_once(f"/v1/{collection}", _SECONDS, limit=1000, **query)["items"]
    except (BrokerError, SetupError):
        return []
    names = (item.get("id") or item["name"] for item in items)
    return [name for name in names if name.startswith(start) and _is_plain(name)]
