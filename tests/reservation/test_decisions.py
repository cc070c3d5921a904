"""A reservation's commands, applied to rows in memory at chosen times, with no database and no server."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from broker import ledger
from broker.base.errors import CandidateUnavailable, NotSupported, PriceChanged
from broker.base.names import LOCAL
from broker.candidates.model import PeerFlavor
from broker.config.settings import Settings
from broker.contracts import lifecycle
from broker.contracts.model import ConditionCode, Term
from broker.domain.amounts import Amounts
from broker.domain.offers import Offer
from broker.domain.principal import ADMIN, SYSTEM
from broker.events.model import Event
from broker.flavors.model import Flavor
from broker.ledger import GroupUnitOfWork, Pool
from broker.peers.model import BASE_CAPABILITIES, Capability, Peer, PeerKind
from broker.reservation import commands, jobs
from broker.reservation.claim import Claim, StaleCandidates
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.remote import outcomes
from broker.reservation.schemas import RenewRequest, ReservationRequest
from tests.support.client import flavor

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
DAY = timedelta(days=1)
RATES = {"EUR": Decimal(1), "USD": Decimal("0.5")}


class World:
    def __init__(self):
        self.ctx = SimpleNamespace(settings=Settings(), node_id="home")
        self.rows = defaultdict(lambda: None)
        self.uow = GroupUnitOfWork(NOON, self.rows, stored=())

    def offer(self, id, price="8.00", *, used_by_others=None, capabilities=BASE_CAPABILITIES, **size):
        peer, _, name = id.partition(".")
        offer = Offer.model_validate(flavor(price=price, **size))
        listing = (Flavor if peer == LOCAL else PeerFlavor).__mapper__.class_manager.new_instance()
        listing.id, listing.peer, listing.name, listing.offer = id, peer, name, offer
        if peer != LOCAL:
            fields = {"url": "", "source": "", "kind": PeerKind.BROKER, "created_at": NOON}
            listing.seller = self.uow.add(Peer(id=peer, seller_id=peer, capabilities=capabilities, **fields))
        self.uow.add(listing)
        others = Amounts(used_by_others)
        ledger.set_capacity(self.uow, id, offer.capacity, seller_id=peer, selling=True, used_by_others=others)

    def apply(self, command):
        with self.uow.savepoint():
            return command.apply(self.uow)

    def reserve(self, *candidates, rechecked=(), **fields):
        target = {"discovery": "dis-1"} if len(candidates) > 1 else {"candidate": candidates[0]}
        request = ReservationRequest(**{"resources": {"cpu": 4}, **target, **fields})
        claim = Claim(self.ctx, ADMIN, RATES, candidates, dict.fromkeys(rechecked))
        outcome = self.apply(commands.Reserve(claim, request, f"res-{len(self.rows)}"))
        return outcome if isinstance(outcome, StaleCandidates) else outcome.reservation

    def written(self, model):
        return [row for row in self.uow.changes().inserts if isinstance(row, model)]


@pytest.fixture
def world():
    return World()


def test_the_best_candidate_with_room_is_claimed(world):
    world.offer("local.small", cpu="2")
    world.offer("local.large")
    held = world.reserve("local.gone", "local.small", "local.large", hold_seconds=60)
    assert (held.phase, held.candidate, held.expires_at) == (
        Phase.HELD,
        "local.large",
        NOON + timedelta(seconds=60),
    )
    assert [pool.used["cpu"] for pool in world.written(Pool)] == [0, 4000]


def test_a_peer_that_looks_full_is_asked_before_a_worse_candidate_is_claimed(world):
    world.offer("turin.pool", used_by_others={"cpu": 8000})
    world.offer("local.pool")
    assert world.reserve("turin.pool", "local.pool") == StaleCandidates(["turin.pool"])
    assert world.written(Reservation) == world.written(Event) == []
    assert world.reserve("turin.pool", "local.pool", rechecked=["turin.pool"]).candidate == "local.pool"


def test_a_peer_that_our_own_claims_have_filled_is_not_asked(world):
    world.offer("turin.pool", cpu="4")
    assert world.reserve("turin.pool").intent == Intent.RESERVE
    with pytest.raises(CandidateUnavailable, match="cpu: asked 4, free 0"):
        world.reserve("turin.pool")


def test_a_refused_slice_is_not_asked_for_again_and_another_slice_is(world):
    world.offer("turin.pool")
    pending = world.reserve("turin.pool")
    world.apply(outcomes.HoldRefused(world.ctx, SYSTEM, pending, CandidateUnavailable("It is full.")))
    (attempt,) = pending.failed_attempts
    assert (pending.intent, world.uow.get(Pool, "turin.pool").used) == (Intent.CHOOSE, Amounts())
    assert attempt.rules_out("turin", "turin.pool", pending.resources)
    assert not attempt.rules_out("turin", "turin.pool", Amounts(cpu=1000))


def test_a_request_that_needs_a_capability_which_the_seller_lacks_is_refused_by_name(world):
    world.offer("turin.pool", capabilities=(Capability.RELEASE,))
    renew = commands.Renew(world.ctx, ADMIN, world.reserve("turin.pool"), RenewRequest(), RATES)
    with pytest.raises(NotSupported, match="turin does not have the capability renew") as refused:
        world.apply(renew)
    assert refused.value.facts == {"capability": "renew"}


def test_each_term_keeps_its_period_price_and_exchange_rate(world):
    world.offer("local.pool", {"amount": "8.00", "currency": "USD"})
    bought = world.reserve("local.pool", purchase=True, duration_seconds=86400)
    world.uow.now += DAY / 2
    world.offer("local.pool", {"amount": "16.00", "currency": "USD"})
    with pytest.raises(PriceChanged):
        world.apply(commands.Renew(world.ctx, ADMIN, bought, RenewRequest(), RATES))
    rates = RATES | {"USD": Decimal("0.25")}
    world.apply(commands.Renew(world.ctx, ADMIN, bought, RenewRequest(max_cost_per_hour="2"), rates))

    terms = [
        (t.revision, t.starts_at, t.ends_at, t.price_amount, t.exchange_rate) for t in world.written(Term)
    ]
    assert terms == [
        (1, NOON, NOON + DAY, 4, Decimal("0.5")),
        (2, NOON + DAY, NOON + 2 * DAY, 8, Decimal("0.25")),
    ]
    assert (bought.price.amount, bought.expires_at) == (8, NOON + 2 * DAY)
    assert (bought.line.quote, bought.held_until) == (None, None)


@pytest.mark.parametrize(
    ("auto_renew", "phase", "days"), [(True, Phase.PURCHASED, 2), (False, Phase.EXPIRED, 1)]
)
def test_a_contract_is_renewed_or_expires_at_its_deadline_and_not_before(world, auto_renew, phase, days):
    world.offer("local.pool")
    bought = world.reserve("local.pool", purchase=True, duration_seconds=86400, auto_renew=auto_renew)
    command, deadline = jobs.ExpireOrRenew(world.ctx, SYSTEM, bought, RATES), bought.due_at
    world.uow.now = deadline - timedelta(microseconds=1)
    world.apply(command)
    assert (bought.phase, bought.expires_at) == (Phase.PURCHASED, NOON + DAY)
    world.uow.now = deadline
    world.apply(command)
    assert (bought.phase, bought.expires_at) == (phase, NOON + days * DAY)


def test_an_unanswered_call_is_taken_over_once_and_only_after_its_lease(world):
    world.offer("turin.pool")
    pending = world.reserve("turin.pool")
    take_over = jobs.TakeOverCall(world.ctx, SYSTEM, pending)
    assert world.apply(take_over).calls_due == []
    world.uow.now = pending.due_at
    assert (world.apply(take_over).calls_due, world.apply(take_over).calls_due) == ([pending], [])
    assert pending.attempts == 2


def test_a_contract_has_several_conditions_and_its_flag_is_the_most_urgent(world):
    world.offer("local.pool")
    contract = world.reserve("local.pool", purchase=True).signed_contract
    lifecycle.set_condition(world.uow, SYSTEM, contract, ConditionCode.ORPHANED, "Its CR is gone.")
    lifecycle.set_condition(world.uow, SYSTEM, contract, ConditionCode.FLAGGED_BY_SELLER, "Any wording.")
    world.offer("local.pool", cpu="2")
    assert [condition.code for condition in contract.conditions] == [
        "FlavorShrunk",
        "FlaggedBySeller",
        "Orphaned",
    ]
    world.offer("local.pool")
    assert contract.flag == "Any wording."
    lifecycle.set_condition(world.uow, SYSTEM, contract, ConditionCode.FLAGGED_BY_SELLER, None)
    assert contract.flag == "Its CR is gone."


def test_each_event_of_a_reservation_starts_from_the_state_that_the_last_one_left(world):
    world.offer("local.pool")
    held = world.reserve("local.pool")
    for command in (commands.Purchase, commands.Release):
        world.apply(command(world.ctx, ADMIN, held))
    trail = [event for event in world.written(Event) if event.subject == held.id]
    assert [event.before for event in trail] == [None, *(event.after for event in trail[:-1])]
    assert [event.after["phase"] for event in trail] == ["Held", "Purchased", "Released"]
    assert trail[1].after["costPerHour"] == 4
