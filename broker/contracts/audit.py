"""Checks that contracts and the ledger tell the same story."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from broker.contracts.model import Contract, ContractPhase
from broker.ledger import Hold, HoldState


async def audit(connection: AsyncConnection) -> list[str]:
    pairs = select(Hold.c.id, Hold.c.state, Contract.c.id, Contract.c.phase).outerjoin_from(
        Hold.table, Contract.table
    )
    lost = pairs.where(Hold.c.state.in_([HoldState.SOLD, HoldState.RETURNED]), Contract.c.id.is_(None))
    is_over = Contract.c.phase == ContractPhase.ENDED
    unbacked = pairs.where(
        (is_over & (Hold.c.state != HoldState.RETURNED)) | (~is_over & (Hold.c.state != HoldState.SOLD))
    )
    return [
        *(
            f"Hold {hold} is {state} and has no contract."
            for hold, state, *_ in await connection.execute(lost)
        ),
        *(
            f"Contract {contract} is {phase} and its hold is {state}."
            for _, state, contract, phase in await connection.execute(unbacked)
        ),
    ]
