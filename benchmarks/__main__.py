"""Runs the benchmarks and prints each target with its measured ratio."""

import argparse
import asyncio
import os
import platform
import sys

from benchmarks import claims, discovery, kubernetes, listing
from benchmarks.bench import open_bench
from tests.support import tools

PARTS = {
    "listing": listing.measure,  # first, while Placement has no allocations to sum
    "claims": claims.measure,
    "discovery": discovery.measure,
    "kubernetes": kubernetes.measure,
}


async def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="run only this part")
    parser.add_argument("--rounds", type=int, default=5, help="how often each side runs")
    parser.add_argument("--seconds", type=int, default=4, help="of each run under load")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}", flush=True)
    async with open_bench(options.rounds, options.seconds) as bench:
        for name in options.only or PARTS:
            print(f"\n{name}", flush=True)
            await PARTS[name](bench)
    print(f"\nThe ledger's audit passed on all {bench.audited} databases.\n")
    print("| Measure | Ratio | Range | Target | Met |\n|---|---|---|---|---|")
    for target in bench.targets:
        print(target)
    return 0 if all(target.is_met for target in bench.targets) else 1


try:
    sys.exit(asyncio.run(main()))
except tools.Unavailable as reason:
    sys.exit(f"error: {reason}")
