"""`make soak`: a long fault run. It prints its progress and statistics, and exits with 1 on a violation."""

import argparse
import gc
import secrets
import signal
import sys

import uvloop

from tests.faults.run import Plan, run

LAYOUT = {"milan": ("postgresql", 2), "oslo": ("sqlite", 2), "turin": ("postgresql", 1)}


def positive(text):
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number


parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="random by default")
parser.add_argument(
    "--operations", type=positive, default=100_000, help="minimum number of decided operations"
)
parser.add_argument("--faults", type=positive, default=200, help="minimum number of faults")
parser.add_argument("--clients", type=positive, default=64, help="number of concurrent clients")
parser.add_argument(
    "--most-seconds",
    dest="max_seconds",
    type=positive,
    default=3600,
    help="time limit, after which the run fails",
)
signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # so that brokers are stopped
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(50_000, 50, 100)  # frequent collections would keep walking the growing history
report = uvloop.run(run(Plan(**vars(parser.parse_args()), layout=LAYOUT)))
print(report)
sys.exit(bool(report.violations))
