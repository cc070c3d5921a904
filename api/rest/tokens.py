from datetime import datetime
from typing import Annotated

from fastapi import Query

from api.routing import ADMINS, Call, Items, Paging, Router, examples
from broker.auth import tokens
from broker.auth.tokens import Token, TokenRequest
from broker.base.schema import Model
from broker.domain.principal import Limits, Role

router = Router("/v1/tokens", "Tokens")

_EXAMPLES = examples(
    user={"name": "ml-team", "role": "user", "limits": {"cpu": "16", "gpu": 1}},
    peer={"name": "turin", "role": "peer", "nodeId": "turin"},
)


class TokenView(Model):
    name: str
    role: Role
    node_id: str | None = None
    limits: Limits | None = None
    created_at: datetime

    @classmethod
    def of(cls, token: Token) -> "TokenView":
        return cls(
            name=token.id,
            role=token.role,
            node_id=token.node_id,
            limits=token.limits,
            created_at=token.created_at,
        )


class NewToken(TokenView):
    token: str
    """Shown this once."""


@router.post("", status_code=201, openapi_extra=ADMINS)
async def create_token(call: Call, request: Annotated[TokenRequest, _EXAMPLES]) -> NewToken:
    token, secret = await tokens.create(call.ctx, call.who, request, call.key)
    return NewToken(**dict(TokenView.of(token)), token=secret)


@router.get("", openapi_extra=ADMINS)
async def list_tokens(call: Call, query: Annotated[Paging, Query()]) -> Items[TokenView]:
    return Items[TokenView].of(await tokens.page(call.ctx, query.window), TokenView.of)


@router.get("/{name}", openapi_extra=ADMINS)
async def get_token(call: Call, name: str) -> TokenView:
    return TokenView.of(await tokens.get(call.ctx, name))


@router.put("/{name}/limits", openapi_extra=ADMINS)
async def set_token_limits(
    call: Call, name: str, limits: Annotated[Limits, examples(cpu={"cpu": "32"})]
) -> TokenView:
    """Replace the limits. What is held or bought already stands."""
    return TokenView.of(await tokens.set_limits(call.ctx, call.who, name, limits))


@router.delete("/{name}", openapi_extra=ADMINS)
async def revoke_token(call: Call, name: str) -> TokenView:
    """It stops working in every process within a second. What it holds stands."""
    return TokenView.of(await tokens.revoke(call.ctx, call.who, name))
