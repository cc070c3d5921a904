"""Runs the benchmark's parts one after another, and prints each target with its measured ratio."""

import traceback
from collections.abc import Awaitable, Callable, Mapping, Sequence

from benchmarks.bench import Bench, Target, open_bench

Part = Callable[[Bench], Awaitable[None]]


async def run(parts: Mapping[str, Part], rounds: int, seconds: int) -> bool:
    """Return whether every part finished and met its targets. A part that fails does not stop the others."""
    failed = []
    async with open_bench(rounds, seconds) as bench:
        try:
            for name, measure in parts.items():
                print(f"\n{name}", flush=True)
                if not await _finishes(measure, bench):
                    failed.append(name)
        finally:  # the results are printed even after Ctrl-C, and before the audit can fail
            _print_results(bench.targets, failed)
    print(f"\nThe ledger's audit passed on all {len(bench.started)} databases.")
    return not failed and all(target.is_met for target in bench.targets)


async def _finishes(measure: Part, bench: Bench) -> bool:
    try:
        await measure(bench)
    except Exception:
        traceback.print_exc()
        for broker in bench.started:  # any that the part left running would slow the next part down
            bench.pause(broker)
        return False
    return True


def _print_results(targets: Sequence[Target], failed: Sequence[str]) -> None:
    print("\n| Measure | Ratio | Range | Target | Met |\n|---|---|---|---|---|", *targets, sep="\n")
    for name in failed:
        print(f"\nThe part {name} failed, so its results are incomplete. Its traceback is above.")
