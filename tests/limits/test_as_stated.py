"""The figures in docs/reliability.md are the code's."""

import re
from pathlib import Path

from api import connection, limits, routing
from api.rest.flavors import MAX_IMPORT_FLAVORS
from broker.base import documents
from broker.candidates import refresh
from broker.cli.commands import serve
from broker.db import sqlite, watchdog
from broker.discovery.service import MAX_SUBSCRIPTIONS
from broker.domain import offers, principal
from broker.ledger import group_commit
from broker.net.memory_budget import SMALL_BYTES
from broker.operations import readiness
from broker.operator import manager
from broker.peers import client, transport
from broker.solver.service import MAX_SEEKING
from tests.limits.test_under_a_memory_cap import CAP

PAGE = (Path(__file__).parents[2] / "docs/reliability.md").read_text()
UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20}


def section(title):
    return PAGE.partition(f"# {title}\n")[2].partition("\n#")[0]


def figures(text):
    found = re.findall(r"\b(\d[\d,]*) ?([KM]iB)?", text)
    return [int(number.replace(",", "")) * UNITS[unit] for number, unit in found]


def stated(title):
    """The figures in the first two cells of each row that has any, by its first cell."""
    rows = re.findall(r"(?m)^\| (.+?) \| (.+?) \|", section(title))
    return {name: found for name, value in rows if (found := figures(f"{name} | {value}"))}


def test_the_limits():
    assert stated("Limits") == {
        "Address and headers": [connection.MAX_HEADER_BYTES],
        "Body": [routing.MAX_BODY_BYTES],
        "Body, for `PUT /v1/flavors` and the console's import": [routing.MAX_IMPORT_BYTES],
        "Flavors in one `PUT`": [MAX_IMPORT_FLAVORS],
        "Nesting": [documents.MAX_DEPTH],
        "Values in JSON": [documents.MAX_JSON_VALUES],
        "Keys and values in YAML": [documents.MAX_YAML_VALUES],
        "Values that YAML aliases add": [documents.MAX_ALIASED_VALUES],
        "Labels on a flavor or selector": [offers.MAX_LABELS],
        "Time to arrive": [limits.BODY_SECONDS, SMALL_BYTES],
        "Pause in a body": [limits.MAX_PAUSE_SECONDS],
        "Time that its answer lies unread": [connection.UNREAD_SECONDS],
        "Live holds of a token": [principal.DEFAULT_LIVE_HOLDS],
        "Subscribed discoveries of an owner": [MAX_SUBSCRIPTIONS],
        "Seeking solvers of an owner": [MAX_SEEKING],
        "Claims that wait for a commit, *shared*": [group_commit.MAX_QUEUED],
        "Connections, *shared*": [connection.MAX_CONNECTIONS],
        "Bodies above 64 KiB, *shared*": [SMALL_BYTES, limits.MAX_BODIES_BYTES],
        "Reply": [transport.MAX_REPLY_BYTES],
        "Replies above 64 KiB, *shared*": [SMALL_BYTES, transport.MAX_REPLIES_BYTES],
        "Values in a reply": [documents.MAX_JSON_VALUES],
        "Flavors in a reply": [client.MAX_PAGE_FLAVORS, client.MAX_PAGE_SKIPPED],
        "Flavors in all": [refresh.MAX_FLAVORS],
    }
    assert figures(section("Limits").partition("capped at")[2])[0] == CAP


def test_the_outages():
    assert stated("Outages") == {
        "Is frozen or cut off": [watchdog.DOUBT_SECONDS, watchdog.SILENCE_SECONDS],
        "Has failed over, leaving connections dangling": [watchdog.SILENCE_SECONDS],
        "Is a SQLite file that another process keeps locked": [sqlite.LOCKED_SECONDS],
    }
    assert figures(section("Outages"))[-1] == readiness.ROOM_BYTES
    seconds = [int(figure) for figure in re.findall(r"(\d+) s\b", section("Stopping"))]
    assert seconds == [serve.SHUTDOWN_SECONDS, manager.SHUTDOWN_SECONDS]
