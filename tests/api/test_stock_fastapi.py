"""A new route under /v1 can use FastAPI's ordinary features, and cannot be left open by accident."""

from typing import Annotated

import pytest
from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.middleware.cors import CORSMiddleware

from api.access import AdminCaller, Allow, ReaderCaller, UserCaller, allow_anyone
from api.app import create_app
from api.routing import RestRoute
from broker.base.errors import SetupError
from broker.base.schema import Model
from broker.config.settings import Settings
from broker.domain.principal import Role
from tests.limits.raw_http import raw_connection, request_head
from tests.support.client import Client

pytestmark = pytest.mark.engines("sqlite")
ORIGIN = "https://dashboard.example"

router = APIRouter(prefix="/v1/widgets", route_class=RestRoute)


class Widget(Model):
    name: str
    size: int | None = None


async def name_prefix(caller: ReaderCaller, separator: str = "-") -> str:
    return caller.who.name + separator


async def deny() -> None:
    raise HTTPException(403, "Closed for stocktaking")


@router.get("")
async def list_widgets(prefix: Annotated[str, Depends(name_prefix)], limit: int = 10) -> list[Widget]:
    return [Widget(name=f"{prefix}{number}") for number in range(limit)]


@router.post("", status_code=201)
async def create_widget(caller: UserCaller, widget: Widget) -> Widget:
    return widget


@router.delete("", dependencies=[Depends(deny)])
async def delete_widgets(caller: AdminCaller) -> None:
    raise AssertionError("The dependency should have denied this request")


@router.get("/sizes", dependencies=[Depends(allow_anyone)])
async def echo_sizes(size: Annotated[list[int] | None, Query()] = None) -> list[int]:
    return size or []


@pytest.fixture
async def broker(brokers):
    def customize(app):
        app.include_router(router)
        app.add_middleware(CORSMiddleware, allow_origins=[ORIGIN], allow_methods=["*"])

    return await brokers.start(customize=customize)


async def test_a_dependency_a_query_parameter_and_a_returned_list_work(broker):
    assert len(await broker.get("/v1/widgets")) == 10
    assert await broker.get("/v1/widgets?limit=2&separator=.") == [{"name": "admin.0"}, {"name": "admin.1"}]
    for query, field in [("limit=many", "limit"), ("limit=1&limit=2", "limit"), ("limt=1", "limt")]:
        assert (await broker.get(f"/v1/widgets?{query}", expect=422))["errors"][0]["field"] == field


async def test_a_dependency_can_deny_a_request(broker):
    problem = await broker.delete("/v1/widgets", expect=403)
    assert (problem["code"], "stocktaking" in problem["detail"]) == ("forbidden", True)


async def test_a_new_route_has_the_roles_that_it_declares(broker):
    stranger, viewer = Client(broker.http, broker.url, None), await broker.new_token("eve", "viewer")
    assert await stranger.get("/v1/widgets/sizes?size=1&size=2") == [1, 2]
    await stranger.get("/v1/widgets", expect=401)
    await viewer.post("/v1/widgets", {"name": "cog"}, expect=403)
    assert await broker.post("/v1/widgets", {"name": "cog"}, expect=201) == {"name": "cog"}
    operation = (await stranger.get("/openapi.json"))["paths"]["/v1/widgets"]["post"]
    assert (operation["operationId"], operation["x-roles"]) == ("create_widget", ["user", "admin"])


async def test_a_caller_is_authorized_before_its_body_is_requested(broker):
    for size in (100, 2**40):
        headers = {"Authorization": "Bearer guess", "Content_Length": size, "Expect": "100-continue"}
        async with raw_connection(broker, request_head(broker, "POST /v1/widgets", **headers)) as client:
            assert (await client.reply()).status == 401


async def test_middleware_sees_every_route(broker):
    for path, status in [("/v1/widgets", 200), ("/v1/reservations", 200), ("/v1/reservations/none", 404)]:
        reply = await broker.send("GET", path, headers={"Origin": ORIGIN})
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (status, ORIGIN)
    preflight = {"Origin": ORIGIN, "Access-Control-Request-Method": "POST"}
    assert (await broker.send("OPTIONS", "/v1/reservations", headers=preflight)).status == 200


@pytest.mark.parametrize("rules", [[], [allow_anyone, Allow(Role.ADMIN)]], ids=["none", "two"])
def test_a_route_must_declare_exactly_one_access_rule(rules):
    with pytest.raises(SetupError, match="/v1/open needs exactly one access rule"):
        APIRouter(route_class=RestRoute).get("/v1/open", dependencies=map(Depends, rules))(lambda: None)


async def test_a_route_on_a_plain_router_stops_the_start(tmp_path):
    plain, app = APIRouter(), create_app(Settings(data_dir=tmp_path))
    plain.get("/v1/open")(lambda: None)
    app.include_router(plain)
    with pytest.raises(SetupError, match="/v1/open is not guarded"):
        async with app.router.lifespan_context(app):
            pass
