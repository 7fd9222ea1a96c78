"""Simulated lives end right, and the simulator notices when a rule is broken."""

import pytest

from actors.objects import actor
from domain.objects import memory, rule, statements
from domain.objects.property_object import InventoryWord, PropertyObject
from tests.simulator.in_memory import play, shrunk
from tests.simulator.life import plan_of

SEEDS = *range(5000), 163_674


def first_wrong():
    return next((seed for seed in SEEDS if play(plan_of(seed))), None)


def test_no_life_offers_a_flat_wrongly_or_ends_wrong():
    seed = first_wrong()
    assert seed is None, f"Seed {seed}:\n{play(shrunk(plan_of(seed)))}"


def hearing_every_repeat(record):
    def broken(self, flat, step, now):
        flat.inventory_word = InventoryWord.UNLISTED
        return record(self, flat, step, now)

    return broken


def erasing_newer_facts(restart_at):
    def broken(self, as_of, hold):
        self.created = self.confirmed = None
        restart_at(self, as_of, hold)

    return broken


BROKEN_RULES = {
    "statements settle no letter": (
        *(actor.ObjectActor, "_settle_all"),
        lambda _: lambda *_, **__: None,
    ),
    "a wish ends with the hold": (
        *(PropertyObject, "has_unheeded_word"),
        lambda _: property(lambda _: False),
    ),
    "a hold does not follow its flat": (rule, "_is_former_tenants", lambda _: lambda *_: False),
    "the inventory is heard when it repeats": (statements.Listing, "record", hearing_every_repeat),
    "a snapshot erases newer facts": (memory.Memory, "restart_at", erasing_newer_facts),
    "no event says Implied": (actor, "mark_implied", lambda _: lambda _: None),
}


@pytest.mark.parametrize("name", BROKEN_RULES)
def test_a_broken_rule_is_caught_and_shrunk_to_a_few_steps(name, monkeypatch):
    owner, attribute, broken = BROKEN_RULES[name]
    monkeypatch.setattr(owner, attribute, broken(getattr(owner, attribute)))

    seed = first_wrong()

    assert seed is not None
    assert len(shrunk(plan_of(seed))) <= 10
