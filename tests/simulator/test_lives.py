"""Simulated lives end right, and the simulator notices when a rule is broken."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from actors.objects import actor
from domain.objects import doubt, facts, listings, memory, rule, snapshots, statements
from domain.objects.inventory import LastSaid
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import Reason
from tests.simulator.life import plan_of
from tests.simulator.play import play, shrunk, story_of

LIVES = 3000


def first_wrong(cast=None):
    return next(filter(play, (plan_of(seed, cast) for seed in range(LIVES))), None)


def test_no_life_offers_a_flat_wrongly_or_keeps_it_off_sale():
    plan = first_wrong()
    assert plan is None, story_of(plan)


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(128683, id="a replayed letter shows that the clock was put right"),
        pytest.param(141731, id="another deal's release came while the clock was still ahead"),
        pytest.param(215416, id="a slow clock dates a new sale before the relisting"),
        pytest.param(694081, id="a former tenant's booking comes after a missing row"),
        pytest.param(569923, id="an old release comes after an outside writer's hold"),
        pytest.param(954424, id="a clock that is put right changes a letter's cause"),
        pytest.param(693093, id="a replay unhides a flat that has other letters"),
        pytest.param(586104, id="a missing row is heard twice while events wait"),
        pytest.param(356944, id="an export's relisting uncovers a terminated sale"),
        pytest.param(465519, id="an outside writer's unhide uncovers a terminated sale"),
        pytest.param(339010, id="a list and an export have both stated one sale"),
        pytest.param(258241, id="an export has a hold on a flat that a list sold"),
        pytest.param(605544, id="a list and an export both deny the list's sale"),
        pytest.param(488193, id="a missing row comes while old events are dated ahead"),
        pytest.param(227356, id="a false hold is newer than an export's sale"),
        pytest.param(639010, id="an outside writer ends the first of two sales"),
    ],
)
def test_a_rare_life_ends_right(seed):
    assert not play(plan := plan_of(seed)), story_of(plan)


def returning(value):
    return lambda _: lambda *_, **__: value


def forgetting(**fields):
    """What the inventory said last, before each of its statements."""

    def breaking(record):
        def broken(self, flat, step, now):
            flat.last_said = replace(flat.last_said, **fields)
            return record(self, flat, step, now)

        return broken

    return breaking


def lifting_every_hide(record):
    every = Reason.HIDE, Reason.PROJECT_HIDE
    return lambda self, *arguments: record(replace(self, lifts=every), *arguments)


def taking_sales_for_listed(record):
    return lambda self, *arguments: record(replace(self, lists_sales=True), *arguments)


def answering_as_a_hold(_):
    return doubt._is_hold_answered


def ignoring_the_booking(_):
    return lambda self, at, booking: at <= self.at


NEVER = LastSaid().word_at
# Each with the parties who show it, and what to replace with what.
BROKEN_RULES = {
    "a project's unhide lifts single hides": (
        *("developer project", statements.Unhide, "record", lifting_every_hide),
    ),
    "a repeated word keeps its old date": (
        *("seller", listings.Listing, "record", forgetting(word_at=NEVER)),
    ),
    "a list that trails the CRM raises no concern": (
        *("seller", rule, "_tell_dispute", returning(False)),
    ),
    "an invalid claim casts no doubt": ("garbler", doubt, "casts_doubt", returning(False)),
    "a release answers a doubt about a sale": (
        *("garbler", doubt, "_is_sale_answered", answering_as_a_hold),
    ),
    "no export answers a doubt": ("bad_night export", doubt, "is_overtaken", returning(False)),
    "half a row casts no doubt": ("export", snapshots.HeldSomehow, "record", returning(False)),
    "a missing row ends a booking": (
        *("export", snapshots.Absence, "record", taking_sales_for_listed),
    ),
    "the sweep overrules a snapshot": ("export sweep", memory.Memory, "spare", returning(None)),
    "the CRM's clock is never slow": (
        *("clock export operator", PropertyObject, "max_lag"),
        lambda _: property(lambda _: timedelta(0)),
    ),
    "a clock is never put right": ("clock", memory.Memory, "rewind", returning(None)),
    "a release ends the next booking": ("repeat", facts.Release, "ends", ignoring_the_booking),
    "a repeated price is heard again": (
        *("seller portal", listings.Describe, "record", forgetting(price=None)),
    ),
    "an older list's price wins": (
        *("seller", listings.Describe, "record", forgetting(price_at=NEVER)),
    ),
    "a repeated relisting ends the next sale": (
        *("operator", statements, "_has_just_taken_over", returning(False)),
    ),
    "statements settle no letter": ("developer", actor.ObjectActor, "_settle_all", returning(None)),
    "a hold does not follow its flat": ("move", rule, "_is_former_tenants", returning(False)),
}


@pytest.mark.parametrize("name", BROKEN_RULES)
def test_a_broken_rule_is_caught_and_shrunk_to_a_few_steps(name, monkeypatch):
    cast, owner, attribute, breaking = BROKEN_RULES[name]
    with monkeypatch.context() as patch:
        patch.setattr(owner, attribute, breaking(getattr(owner, attribute)))
        plan = first_wrong(cast.split())
        assert plan is not None
        plan = shrunk(plan)

    assert len(plan) <= 12
    assert play(plan) is None
