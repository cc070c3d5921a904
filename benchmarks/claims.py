"""Measures the claim rate: against the baselines, through a peer, on SQLite, and with a long history."""

import json
import re
import secrets
from functools import partial

from benchmarks import placement
from benchmarks.bench import Bench, Target, add_flavors, rates, running
from benchmarks.load import CONNECTIONS, Request, Sample, output_of, wrk
from tests.support.brokers import BrokerProcess

FLAVORS = placement.PROVIDERS
HISTORY = 1_000_000

_PGBENCH_TABLES = """
CREATE TABLE pools (id int PRIMARY KEY, capacity bigint, used bigint, CHECK (used <= capacity));
CREATE TABLE holds (id bigserial PRIMARY KEY, pool int REFERENCES pools, amount bigint);
INSERT INTO pools VALUES (1, 1e15, 0)
"""
_PGBENCH_CLAIM = """
WITH debit AS (UPDATE pools SET used = used + 1 WHERE id = 1 AND used < capacity RETURNING id)
INSERT INTO holds (pool, amount) SELECT id, 1 FROM debit;
"""


async def measure(bench: Bench) -> None:
    baseline = await bench.placement()
    spread, one, aged = [await _broker_with_flavors(bench, name) for name in ("spread", "one", "aged")]
    pair, sqlite = (
        await _broker_with_flavors(bench, "pair", workers=2),
        await _broker_with_flavors(bench, "sqlite", sqlite=True),
    )
    await _add_history(bench, aged)
    seller, buyer = await _broker_with_flavors(bench, "seller"), bench.pause(await bench.broker("buyer"))
    async with running(seller, buyer):
        await buyer.buy_from(seller)
        await buyer.post("/v1/discoveries", {"timeoutSeconds": 60})
    bench.postgres.sql("CHECKPOINT")

    # Sides that are compared with each other run consecutively where possible.
    samples = await bench.alternate(
        {
            "Through a peer": partial(_claim, bench, "seller", FLAVORS, buyer, seller),
            "Placement, spread": partial(wrk, baseline.url, placement.claim(FLAVORS), bench.seconds),
            "Spread": partial(_claim, bench, "local", FLAVORS, spread),
            "With 1,000,000 ended": partial(_claim, bench, "local", FLAVORS, aged),
            "On SQLite": partial(_claim, bench, "local", FLAVORS, sqlite),
            "With two workers": partial(_claim, bench, "local", FLAVORS, pair),
            "Placement, one provider": partial(wrk, baseline.url, placement.claim(1), bench.seconds),
            "One flavor": partial(_claim, bench, "local", 1, one),
            "pgbench, one row": partial(_pgbench, bench),
        }
    )
    samples["Best"] = list(map(max, samples["Spread"], samples["With two workers"]))
    for measure, ours, other, at_least in (
        ("Claims, spread, to Placement's", "Spread", "Placement, spread", 30),
        ("Claims, one flavor, to Placement's", "One flavor", "Placement, one provider", 30),
        ("Claims, one flavor, to pgbench's", "One flavor", "pgbench, one row", 0.8),
        ("Claims through a peer, to Placement's", "Through a peer", "Placement, spread", 8),
        ("Claims on SQLite, to PostgreSQL", "On SQLite", "Best", 0.5),
        ("Claims with 1,000,000 ended, to none", "With 1,000,000 ended", "Spread", 0.8),
    ):
        bench.targets.append(Target(measure, rates(samples[ours], samples[other]), at_least))


async def _broker_with_flavors(bench: Bench, name: str, **options: int) -> BrokerProcess:
    broker = await bench.broker(name, **options)
    await add_flavors(broker, FLAVORS, scale=100_000)
    return bench.pause(broker)


async def _claim(
    bench: Bench, peer: str, spread: int, broker: BrokerProcess, *others: BrokerProcess
) -> Sample:
    async with running(*others, broker):
        user = await broker.new_token(f"user-{secrets.token_hex(4)}")
        headers = {
            "Authorization": f"Bearer {user.token}",
            "Idempotency-Key": "@UUID",
            "Content-Type": "application/json",
        }
        body = {"candidate": f"{peer}.f@N", "resources": {"cpu": "1", "memory": "256Mi"}, "holdSeconds": 3600}
        request = Request("POST", "/v1/reservations", headers, json.dumps(body), expect=201, spread=spread)
        return await wrk(broker.url, request, bench.seconds)


async def _pgbench(bench: Bench) -> Sample:
    url = bench.postgres.new_database(migrated=False)
    bench.postgres.sql(_PGBENCH_TABLES, url.rpartition("/")[2])
    script, log = bench.folder / "claim.sql", f"pgbench-{secrets.token_hex(4)}"
    script.write_text(_PGBENCH_CLAIM)
    options = [
        "-n",
        "-M",
        "prepared",
        "-c",
        CONNECTIONS,
        "-T",
        bench.seconds,
        "-l",
        f"--log-prefix={log}",
        "-f",
        script,
    ]
    printed = await output_of(bench.postgres.bin / "pgbench", *options, url, cwd=bench.folder)
    lines = [line for path in bench.folder.glob(f"{log}*") for line in path.read_text().splitlines()]
    return Sample.of(
        [int(line.split()[2]) / 1e6 for line in lines], float(re.findall(r"tps = ([\d.]+)", printed)[0])
    )


async def _add_history(bench: Bench, broker: BrokerProcess) -> None:
    """Copy one real released reservation many times, with its line, hold, idempotency record and events."""
    async with running(broker):
        held = await broker.reserve("local.f0", {"cpu": 1}, key="history")
        await broker.delete(f"/v1/reservations/{held['id']}")
    database = broker.settings["database_url"].rpartition("/")[2]
    digits = "lpad(to_hex(n), 23, '0')"
    reservation, hold = f"'res-' || {digits}", f"'hold-' || {digits}"
    copies = {
        "holds": ("true", {"id": hold}),
        "reservations": ("true", {"id": reservation}),
        "reservation_lines": ("true", {"reservation": reservation, "hold": hold}),
        "idempotency_records": ("true", {"id": "md5(n::text)", "result": reservation}),
        "events": ("type LIKE 'reservation.%'", {"id": "nextval('events_id_seq')", "subject": reservation}),
    }
    for table, (condition, changed) in copies.items():
        columns = f"pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 AND NOT attisdropped"
        names = f"SELECT attname FROM {columns} ORDER BY attnum"
        values = ", ".join(
            changed.get(name, f't."{name}"') for name in bench.postgres.sql(names, database).split()
        )
        rows = f"generate_series(2, {HISTORY}) n, (SELECT * FROM {table} WHERE {condition}) t"
        # Only this loading skips the foreign key checks. The rows are copies of valid ones.
        copy = f"SET session_replication_role = replica; INSERT INTO {table} SELECT {values} FROM {rows}"
        bench.postgres.sql(copy, database)
    bench.postgres.sql("VACUUM ANALYZE", database)
