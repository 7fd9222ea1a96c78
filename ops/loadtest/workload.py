"""Which events a run sends, and in what order. The same plan always gives the same workload."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from random import Random

from domain.wire.envelope import Wire
from infra.errors import UserError
from ops.loadtest.crm import Crm

HOT_OBJECT = 0
MAX_EVENTS = 20_000_000
MAX_OBJECTS = 5_000_000
MAX_RATE = 200_000
MAX_DURATION_S = 12 * 3600
"""Shorter than any timer that a run sets, so the sweep never frees one of its holds."""

_MAX_DELAY_S = 0.1
_MAX_SOLD_SHARE = 0.5


class Plan(Wire):
    rate: float = 1000
    """Messages a second, duplicates included."""
    duration_s: float = 30
    objects: int = 10_000
    hot_share: float = 0
    """The share of events that go to one object, which never sells."""
    duplicates: float = 0.02
    """The share of events that are sent twice."""
    disorder: float = 0.02
    """The share of events that are held back until their object's next event has gone."""
    seed: int = 1

    @property
    def messages(self) -> int:
        return round(self.rate * self.duration_s)

    def __post_init__(self) -> None:
        limits = {
            "--rate": (self.rate, 0.01, MAX_RATE),
            "--duration": (self.duration_s, 0.01, MAX_DURATION_S),
            "--objects": (self.objects, 2, MAX_OBJECTS),
            "--hot-share": (self.hot_share, 0, 1),
            "--duplicates": (self.duplicates, 0, 1),
            "--disorder": (self.disorder, 0, 0.9),
            "--rate times --duration": (self.rate * self.duration_s, 1, MAX_EVENTS),
        }
        for name, (value, low, high) in limits.items():
            if not low <= value <= high:
                raise UserError(f"{name} must be from {low} to {high:,}.")


@dataclass(frozen=True)
class Workload:
    plan: Plan
    crm: Crm
    order: "array[int]"
    """The event of each message. Message `i` is due `i / plan.rate` seconds after the start."""

    @property
    def events(self) -> int:
        return len(self.crm.kinds)

    @property
    def duplicates(self) -> int:
        return len(self.order) - self.events


def generate(plan: Plan) -> Workload:
    random = Random(plan.seed)
    crm, schedule = Crm(plan.objects, random), _Schedule(plan, random)
    unsold = list(range(HOT_OBJECT + bool(plan.hot_share), plan.objects))
    # Sales are paced, or a long run would have no objects left.
    sales_per_message = len(unsold) * _MAX_SOLD_SHARE / plan.messages
    sold, place, overtaking = 0, None, False
    while (planned := len(schedule)) < plan.messages:
        if not overtaking:
            is_hot = random.random() < plan.hot_share
            place = None if is_hot else int(random.random() * len(unsold))
        flat, first = HOT_OBJECT if place is None else unsold[place], len(crm.kinds)
        crm.act(flat, may_sell=place is not None and sold + 1 <= sales_per_message * planned)
        overtaking = random.random() < plan.disorder
        if place is not None and crm.truths[flat].status == "Sold":
            unsold[place] = unsold[-1]
            unsold.pop()
            sold, overtaking = sold + 1, False
        for event in range(first, len(crm.kinds)):
            schedule.add(event, held_back=overtaking)
    return Workload(plan, crm, schedule.finish())


class _Schedule:
    def __init__(self, plan: Plan, random: Random) -> None:
        self._order = array("i")
        self._after: defaultdict[int, list[int]] = defaultdict(list)
        """The events to send right after a later one."""
        self._planned = 0
        self._duplicates = plan.duplicates
        self._max_delay = plan.rate * _MAX_DELAY_S
        self._random = random.random

    def __len__(self) -> int:
        return self._planned

    def add(self, event: int, *, held_back: bool) -> None:
        if held_back:
            self._delay(event)
        else:
            self._order.append(event)
        self._planned += 1
        if self._random() < self._duplicates:
            self._delay(event)
            self._planned += 1
        if event in self._after:
            self._order.extend(self._after.pop(event))

    def finish(self) -> "array[int]":
        for _, events in sorted(self._after.items()):
            self._order.extend(events)
        return self._order

    def _delay(self, event: int) -> None:
        self._after[event + 1 + int(self._random() * self._max_delay)].append(event)
