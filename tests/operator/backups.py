"""Backs up, loses and restores a namespace's objects, as a backup tool and a disaster would."""

import contextlib
import json
import signal

KINDS = "broker,secrets"


async def back_up(kubectl, namespace):
    return (await kubectl.get(KINDS, "-n", namespace))["items"]


@contextlib.contextmanager
def paused(*operators):
    """Freeze the operators, which is much quicker than stopping and starting them."""
    for operator in operators:
        operator.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for operator in operators:
            operator.process.send_signal(signal.SIGCONT)


async def lose(kubectl, namespace):
    """Remove every object without its finalizer. The operator must be paused, or it would run that."""
    if blocked := [body for body in await back_up(kubectl, namespace) if body["metadata"].get("finalizers")]:
        unblock = ["patch", "--type=merge", "-p", '{"metadata": {"finalizers": null}}', "-f", "-"]
        await kubectl(*unblock, input="".join(map(json.dumps, blocked)))
    await kubectl("delete", KINDS, "--all", "-n", namespace, "--ignore-not-found", "--wait=false")


async def restore(kubectl, backup, *, drop=("ownerReferences",), with_status=False):
    """Create the objects again, with new uids. Some backup tools drop ownerReferences, and some do not."""
    dropped = {"uid", "resourceVersion", "creationTimestamp", "generation", *drop}
    objects = [
        body | {"metadata": {name: value for name, value in body["metadata"].items() if name not in dropped}}
        for body in backup
    ]
    manifests = "".join(map(json.dumps, objects))
    created = await kubectl("create", "--validate=false", "-f", "-", input=manifests, check=False)
    # Like a backup tool, this skips what the operator has already written again.
    assert all("(AlreadyExists)" in line for line in created.stderr.splitlines()), created.stderr
    for body in objects if with_status else ():
        if body["kind"] in ("Solver", "Reservation", "Allocation"):
            name, namespace = body["metadata"]["name"], body["metadata"]["namespace"]
            patch = ["--subresource=status", "--type=merge", "-p", json.dumps({"status": body["status"]})]
            await kubectl("patch", body["kind"], name, "-n", namespace, *patch)
