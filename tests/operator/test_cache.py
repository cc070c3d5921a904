"""The operator's cache, whose updates come from both watches and the responses to its own writes."""

from broker.operator.controller import Operator
from broker.operator.kinds.flavor import KIND


def flavor(uid, version):
    return {"metadata": {"namespace": "home", "name": "pool", "uid": uid, "resourceVersion": str(version)}}


def test_a_late_response_does_not_bring_a_deleted_object_back():
    op = Operator(None, None, [])
    op.store(KIND, flavor("first", 1))
    op.evict(KIND, flavor("first", 3))
    op.store(KIND, flavor("first", 2))
    assert op.cached(KIND, "home", "pool") is None

    op.store(KIND, flavor("second", 4))
    assert op.cached(KIND, "home", "pool") == flavor("second", 4)
