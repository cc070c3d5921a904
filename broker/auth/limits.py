"""Limits for Kubernetes namespaces, each of which is a principal like a user's token."""

from sqlalchemy import select

from broker import events
from broker.auth.tokens import Token
from broker.db import Record, UnitOfWork, paging
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Limits, Principal, Role
from broker.runtime.context import BriefCache, Context

_PREFIX = "namespace:"


class NamespaceLimits(Record, table="namespace_limits"):
    id: str
    limits: Limits


def owner_of(namespace: str) -> str:
    return _PREFIX + namespace


def namespace_of(owner: str | None) -> str | None:
    return owner.removeprefix(_PREFIX) if owner and owner.startswith(_PREFIX) else None


def _known(ctx: Context) -> BriefCache[Principal]:
    async def look_up(owner: str) -> Principal:
        namespace = namespace_of(owner)
        kind = NamespaceLimits if namespace else Token
        found = await ctx.db.scalars(select(kind.c.limits).where(kind.c.id == (namespace or owner)))
        return Principal(owner, Role.USER, found[0] if found else None)

    return BriefCache(look_up)


async def principal(ctx: Context, owner: str) -> Principal:
    """An owner with its present limits, for work that is done on its behalf."""
    return await ctx.singleton(_known).get(owner)


async def put(ctx: Context, who: Principal, namespace: str, limits: Limits) -> NamespaceLimits:
    """Replace a namespace's limits. With none in them, it is no longer listed."""
    wanted = NamespaceLimits(id=namespace, limits=limits)

    async def work(uow: UnitOfWork) -> None:
        await uow.lock(NamespaceLimits, namespace)
        (uow.put if limits.as_json() else uow.delete)(wanted)
        detail = f"Limits set to {limits.as_json() or 'none'}"
        events.record(uow, who, "namespace.limited", namespace, detail, owner=owner_of(namespace))

    await ctx.db.transact(work)
    ctx.singleton(_known).clear()
    return wanted


async def page(ctx: Context, window: PageRequest) -> Page[NamespaceLimits]:
    query = paging.matching(NamespaceLimits)
    return await paging.read(ctx.db, NamespaceLimits, query, window, by=["id"], descending=False)
