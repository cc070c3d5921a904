import importlib
import pkgutil
import re

import pytest
from sqlalchemy import text

import broker as package
from broker.discovery import jobs as discovery_jobs
from broker.operations.jobs import JOBS
from broker.solver import jobs as solver_jobs


def test_every_packages_jobs_are_listed_once():
    modules = [found.name for found in pkgutil.walk_packages(package.__path__, "broker.")]
    declared = [
        getattr(importlib.import_module(name), "JOBS", []) for name in modules if name.endswith(".jobs")
    ]
    assert {job for jobs in declared for job in jobs} == set(JOBS)
    assert len({job.name for job in JOBS}) == len(JOBS)


@pytest.mark.engines("sqlite")
async def test_solver_and_discovery_jobs_find_what_is_due_through_an_index(broker_without_jobs):
    db = broker_without_jobs.ctx.db
    for job in [*solver_jobs.JOBS, *discovery_jobs.JOBS]:
        sql = job.due.compile(db.engine, compile_kwargs={"literal_binds": True})
        plan = [step.detail for step in await db.rows(text(f"EXPLAIN QUERY PLAN {sql}"))]
        assert [step for step in plan if re.fullmatch(r"SCAN \w+", step)] == [], job.name
        assert await db.scalars(job.due) == []
