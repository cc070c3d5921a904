import copy
import json

import pytest

from tests.releases import RELEASES, breaks, interface

GONE = object()
CRD = "reservations.reservation.fluidos.eu"
VERSION = f"crds|{CRD}|versions|0"
SPEC = f"{VERSION}|schema|openAPIV3Schema|properties|spec"
STATUS = f"{VERSION}|schema|openAPIV3Schema|properties|status"
RESERVE = "routes|POST /v1/reservations"
REQUEST, VIEW = "schemas|ReservationRequest", "schemas|ReservationView"
LIST = "routes|GET /v1/tokens|parameters|0"

# Where the first release's document is changed, to what, and what the report must say.
BREAKING = [
    (RESERVE, GONE, "POST /v1/reservations: was removed"),
    (f"{RESERVE}|responses|202", GONE, "202: was removed"),
    (f"{RESERVE}|responses|201|content|application/json", GONE, "201 application/json: was removed"),
    (f"{RESERVE}|x-roles", ["admin"], "is closed to user"),
    ("routes|GET /readyz|x-roles", ["admin"], "is closed to anyone"),
    (f"{RESERVE}|x-max-body-bytes", 10, "takes a smaller body"),
    (f"{RESERVE}|operationId", "other", "operationId"),
    (f"{RESERVE}|parameters", [], "Idempotency-Key: was removed"),
    ("routes|POST /v1/reservations/{id}/renew|requestBody|required", True, "now needs a body"),
    (f"{LIST}|required", True, "limit: is now required"),
    (f"{LIST}|schema|maximum", 5, "limit: maximum was"),
    (f"{REQUEST}|properties|purchase", GONE, "purchase: was removed"),
    (f"{REQUEST}|properties|purchase|default", True, "the default was False and is True"),
    (f"{REQUEST}|properties|purchase|type", "string", "purchase: no longer takes boolean"),
    (f"{REQUEST}|properties|holdSeconds|minimum", 60, "holdSeconds: minimum was"),
    (f"{REQUEST}|properties|holdSeconds|enum", [60], "holdSeconds: now takes only"),
    (f"{REQUEST}|properties|candidate|anyOf|0|pattern", "^a", "candidate: pattern was"),
    (f"{REQUEST}|properties|candidate|anyOf|1", GONE, "candidate: no longer takes null"),
    (f"{REQUEST}|required", ["candidate"], "candidate: is now required"),
    ("schemas|Item|properties|resources|anyOf|0|properties|gpu", GONE, "items[].resources.gpu: was removed"),
    ("schemas|Role|enum", ["admin"], "role: lost the value 'viewer'"),
    (f"{VIEW}|properties|contract", GONE, "201 application/json.contract: was removed"),
    (f"{VIEW}|properties|id|type", "integer", "id: may now be integer"),
    (f"{VIEW}|properties|id", {}, "id: may now be anything"),
    (f"{VIEW}|required", [], "items[].id: may now be missing"),
    (f"{VIEW}|properties|phase", {"type": "string", "enum": ["Held"]}, "phase: lost the value 'Purchased'"),
    (f"crds|{CRD}", GONE, f"{CRD}: was removed"),
    (f"crds|{CRD}|scope", "Cluster", "scope: was Namespaced"),
    (f"crds|{CRD}|names|categories", [], "lost the categories broker"),
    (f"{VERSION}|served", False, "v1alpha1: was removed"),
    (f"{VERSION}|subresources", {}, "lost the subresource status"),
    (f"{VERSION}|additionalPrinterColumns", [], "lost the column"),
    (f"{SPEC}|properties|purchase", GONE, "spec.purchase: was removed"),
    (f"{SPEC}|required", ["purchase"], "spec.purchase: is now required"),
    (f"{SPEC}|x-kubernetes-validations", [{"rule": "self.purchase"}], "has the new rule self.purchase"),
    (f"{STATUS}|properties|conditions", GONE, "status.conditions: was removed"),
    ("commands|broker db check", GONE, "broker db check: was removed"),
    ("commands|broker serve|properties|--port", GONE, "--port: was removed"),
    ("commands|broker serve|properties|--port|default", "80", "--port: the default was '8080'"),
    ("commands|broker contracts list|properties|-o|enum", ["table"], "-o: lost the value 'json'"),
    ("commands|broker serve|required", ["argument 1"], "argument 1: is now required"),
    ("settings|BROKER_RETENTION_DAYS", GONE, "BROKER_RETENTION_DAYS: was removed"),
    ("settings|BROKER_RETENTION_DAYS|default", 7, "the default was 30 and is 7"),
    ("chart|values|properties|image|properties|tag", GONE, "values.image.tag: was removed"),
    ("metrics|broker_claims", ["counter", "side"], "broker_claims: was"),
    ("error codes|hold-expired", 410, "hold-expired: was 409 and is 410"),
    ("exit codes|NO_CAPACITY", GONE, "NO_CAPACITY: was removed"),
]
HARMLESS = [
    ("routes|GET /v1/news", {}),
    (f"{RESERVE}|responses|429", {}),
    (f"{RESERVE}|x-roles", ["viewer", "user", "admin"]),
    (f"{LIST}|schema|maximum", 10**9),
    (f"{REQUEST}|properties|note", {"type": "string"}),
    (f"{REQUEST}|properties|holdSeconds|type", "number"),
    (f"{REQUEST}|properties|holdSeconds|minimum", GONE),
    (f"{REQUEST}|properties|purchase|deprecated", True),
    (f"{VIEW}|properties|note", {"type": "string"}),
    (f"{VIEW}|properties|contract", {"type": "string"}),
    ("schemas|Role|enum", ["viewer", "user", "peer", "admin", "auditor"]),
    (f"{SPEC}|properties|note", {"type": "string"}),
    (f"{SPEC}|x-kubernetes-validations", []),
    (f"{STATUS}|required", ["conditions"]),
    ("commands|broker serve|properties|--new", {"type": "flag"}),
    ("settings|BROKER_NEW", {"type": "string"}),
]


def published(release):
    return json.loads((release / "interface.json").read_text())


@pytest.fixture(scope="module")
def first():
    return published(RELEASES[0])


def changed(node, path, value):
    """A copy with that one change."""
    step, _, rest = path.partition("|")
    node, key = copy.copy(node), int(step) if isinstance(node, list) else step
    if value is GONE and not rest:
        del node[key]
    else:
        node[key] = changed(node[key], rest, value) if rest else value
    return node


@pytest.mark.engines("sqlite")
async def test_nothing_that_a_release_published_is_broken(broker):
    present = await interface.describe(broker)
    assert RELEASES
    for release in RELEASES:
        excused = release / "harmless.txt"
        harmless = excused.read_text().splitlines() if excused.exists() else []
        found = [fault for fault in breaks.between(published(release), present) if fault not in harmless]
        assert not found, "\n".join(
            [f"Since {release.name} (see docs/internals/contributing.md#releasing):", *found]
        )


@pytest.mark.parametrize(("path", "value", "report"), BREAKING, ids=[case[2] for case in BREAKING])
def test_a_breaking_change_is_reported(first, path, value, report):
    assert report in "\n".join(breaks.between(first, changed(first, path, value)))


@pytest.mark.parametrize(("path", "value"), HARMLESS, ids=[case[0] for case in HARMLESS])
def test_an_addition_passes(first, path, value):
    assert breaks.between(first, changed(first, path, value)) == []
