"""`make demo-kubernetes`: a control plane, the operator and a seller on loopback, until Ctrl-C.

It is kept with the tests because it uses their control plane, which is not part of the product.
"""

import asyncio
import shlex
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiohttp

from tests.support import operator, tools
from tests.support.brokers import Brokers, run_cli
from tests.support.cluster import ControlPlane
from tests.support.docs_runner import ROOT, example
from tests.support.operator import HOME, OperatorProcess, has_reason, manifest


@asynccontextmanager
async def running(plane, folder):
    """Start the operator and the seller, and yield the shell command that points kubectl at the cluster."""
    async with AsyncExitStack() as stack:
        brokers = Brokers(await stack.enter_async_context(aiohttp.ClientSession()), folder, lambda **_: None)
        stack.push_async_callback(brokers.close)
        seller = await brokers.start("milan")
        offered = await run_cli(
            "flavors", "import", ROOT / "examples/flavors/milan.yaml", url=seller.url, token=seller.token
        )
        offered.check_returncode()
        peer = await seller.new_token("turin", "peer", nodeId="turin")

        await operator.install(plane)
        await stack.enter_async_context(OperatorProcess(plane, brokers.settings("turin"), namespaces=[HOME]))
        kubectl = plane.kubectl_with(plane.kubeconfig.read_text())
        await kubectl("config", "set-context", "--current", "--namespace", HOME)
        await kubectl("create", "secret", "generic", "milan", f"--from-literal=token={peer.token}")
        await kubectl.apply(
            manifest("KnownCluster", "milan", address=seller.url, tokenSecretRef={"name": "milan"})
        )
        await kubectl.until(has_reason("Reachable"), "knowncluster", "milan")
        config, tool_paths = shlex.quote(str(kubectl.kubeconfig)), shlex.quote(str(plane.bin))
        yield f"export KUBECONFIG={config} PATH={tool_paths}:$PATH"


async def main():
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    print(
        "Starting etcd, kube-apiserver, kube-controller-manager, the operator and the seller milan...",
        flush=True,
    )
    with ControlPlane() as plane, tempfile.TemporaryDirectory() as folder:
        async with running(plane, Path(folder)) as export:
            print(f"\nThey stay up until Ctrl-C. Try these in another terminal, in this folder:\n\n{export}")
            print(example("docs/getting-started/kubectl.md#reserve", "sh"), end="", flush=True)
            await stop.wait()


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except tools.Unavailable as reason:
        sys.exit(f"error: {reason}")
