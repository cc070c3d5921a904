"""Measures discovery over many slow peers, and the refresh of a large catalogue that has not changed."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from functools import partial

from aiohttp import web

from benchmarks.bench import Bench, Target, add_flavors, times
from benchmarks.load import Sample, timed
from tests.support.brokers import BrokerProcess
from tests.support.servers import serving

PEERS = 100
CATALOGUE = 10_000
DELAY_SECONDS = 0.1


async def measure(bench: Bench) -> None:
    await _many_peers(bench)
    await _large_catalogue(bench)


async def _discover(broker: BrokerProcess, peers: int) -> None:
    found = await broker.post("/v1/discoveries", {"selector": {"cpu": 1}, "timeoutSeconds": 120})
    if [peer["outcome"] for peer in found["peers"]] != ["ok"] * peers or not found["candidates"]:
        raise RuntimeError(found["message"])


async def _many_peers(bench: Bench) -> None:
    """Each peer is a stub that waits for the delay, and then replays a real broker's list of one flavor."""
    model = await bench.broker("model", sqlite=True)
    await add_flavors(model, 1)
    flavors = await model.get("/api/v2/flavors")
    await model.stop()

    async def answer(_: web.BaseRequest) -> web.Response:
        await asyncio.sleep(DELAY_SECONDS)
        return web.json_response(flavors)

    async with AsyncExitStack() as stack:
        sides = {}
        for count in (1, PEERS):
            broker = await bench.broker(f"with-{count}")
            stack.push_async_callback(broker.stop)
            for number in range(count):
                await broker.put(
                    f"/v1/peers/p{number}", {"url": await stack.enter_async_context(serving(answer))}
                )
            await _discover(broker, count)
            sides[f"Discovery over {count}"] = partial(timed, partial(_discover, broker, count), 10)
        one, many = (await bench.alternate(sides)).values()
    bench.targets.append(Target("Discovery over 100 peers, to one", times(many, one), at_most=4))


async def _large_catalogue(bench: Bench) -> None:
    seller, buyers = await bench.broker("large"), []
    await add_flavors(seller, CATALOGUE)

    async def first() -> Sample:
        buyers.append(await bench.broker(f"reader-{secrets.token_hex(4)}"))
        await buyers[-1].buy_from(seller)
        return await timed(partial(_discover, buyers[-1], 1))

    async def again() -> Sample:
        sample = await timed(partial(_discover, buyers[-1], 1), 5)
        await buyers[-1].stop()
        return sample

    fetched, unchanged = (
        await bench.alternate({"First fetch of 10,000": first, "The same, unchanged": again})
    ).values()
    await seller.stop()
    ratio = times(unchanged, fetched)
    bench.targets.append(Target("Refreshing 10,000 unchanged, to the first fetch", ratio, at_most=0.05))
