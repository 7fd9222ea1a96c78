"""How the configured layout fares with real records, and which preset fits them."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from math import inf

from msgspec.structs import replace

from actors.consumers import REPOSITORIES
from domain.outcomes import Caution
from domain.wire.contracts import Consumer
from domain.wire.envelope import InvalidEventError, Wire
from domain.wire.layout import TIMESTAMP, Layout
from domain.wire.messages import Record
from infra.errors import UserError
from infra.layouts import input_layout, presets, reading
from infra.settings import Settings
from ops.events.keys import keys_of
from ops.events.newest import existing, newest

_MAX_KEYS = 100
_MAX_REASONS = 5
_SENT_TIME = (
    "Events are ordered by Kafka's timestamp, which is when a record was sent and not when the "
    "event happened. If the producer sends late or out of order, an older event can pass for the "
    "newer one and leave a flat in the wrong status. Point created_at at the event's own time, "
    "if the message has one."
)
_AHEAD_MS = 30 * 60_000
_WRONG_ZONE = (
    "Some events are dated over half an hour after Kafka's timestamp. If the producer writes local "
    "times, set timezone in a layout's file to its zone."
)
_UNKNOWN_ENUM = (
    "Some enums are numbers, or names that this release does not know. A member whose Role is a "
    "number is not told about documents: give the numbers under [enums] in a layout's file."
)


class TopicSample(Wire):
    topic: str
    read: int
    refused: int
    reasons: dict[str, int]
    """The commonest, each with its count."""
    warnings: dict[str, int]
    keys: list[str]


class Inspection(Wire):
    layout: str
    read: int
    refused: int
    suggested: str | None
    topics: list[TopicSample]
    missing_topics: list[str]
    notes: list[str]


async def inspect_topics(
    settings: Settings, consumers: Collection[str] = REPOSITORIES.keys(), limit: int = 50
) -> Inspection:
    layout = input_layout(settings)
    groups = [reading(REPOSITORIES[name].consumer, settings) for name in consumers]
    readers: dict[str, Consumer] = {}
    for consumer in groups:
        readers |= {topic: consumer for topic in consumer.topics if topic not in readers}
    tallies = {topic: _Tally(readers[topic]) for topic in await existing(settings, readers)}
    if not tallies:
        raise UserError(
            f"Kafka has none of the topics, such as {settings.kafka_prefix}{next(iter(readers))}. "
            "Check CHESSBOARD_KAFKA_PREFIX, and that this user may describe them."
        )
    async for record in newest(settings, tallies, limit):
        tallies[record.topic].add(record)
    samples = [tally.sample(topic) for topic, tally in tallies.items()]
    read, refused = sum(each.read for each in samples), sum(each.refused for each in samples)
    fits = sum((tally.fits for tally in tallies.values()), Counter())
    exact = sum((tally.exact_fits for tally in tallies.values()), Counter())
    suggested = _best(fits, exact, at_least=max(read, (read + refused + 1) // 2))
    notes = []
    if refused and suggested:
        is_sent_time = presets()[suggested].created_at == TIMESTAMP
    else:
        is_sent_time = layout.created_at == TIMESTAMP or any(t.untimed for t in tallies.values())
    if is_sent_time:
        notes.append(_SENT_TIME)
    if any(tally.ahead for tally in tallies.values()):
        notes.append(_WRONG_ZONE)
    if any(Caution.UNKNOWN_ENUM in each.warnings for each in samples):
        notes.append(_UNKNOWN_ENUM)
    missing = [topic for topic in readers if topic not in tallies]
    return Inspection(settings.layout, read, refused, suggested, samples, missing, notes)


class _Tally:
    """Keeps counts and no records, which may be large."""

    def __init__(self, consumer: Consumer) -> None:
        self.fits: Counter[str] = Counter()
        self.exact_fits: Counter[str] = Counter()
        self.untimed = self.ahead = False
        self._current = consumer
        self._timed = consumer.in_layout(replace(consumer.layout, optional=()))
        self._exact = {name: consumer.in_layout(_exact(each)) for name, each in presets().items()}
        self._presets = {name: consumer.in_layout(each) for name, each in presets().items()}
        self._read = 0
        self._reasons: Counter[str] = Counter()
        self._warnings: Counter[str] = Counter()
        self._keys: dict[str, None] = {}

    def add(self, record: Record) -> None:
        if self._current.ignores(record):
            return
        try:
            event = self._current.read(record)
            self._warnings.update(map(str, event.cautions))
            self._read += 1
            self.untimed |= self._timed.address(record)[1] is None
            lead_ms = event.created_at.timestamp() * 1000 - (record.timestamp_ms or inf)
            self.ahead |= lead_ms > _AHEAD_MS
        except InvalidEventError as error:
            self._reasons[str(error)] += 1
        if len(self._keys) < _MAX_KEYS:
            self._keys |= dict.fromkeys(keys_of(record))
        for name, consumer in self._presets.items():
            with suppress(InvalidEventError):
                consumer.read(record)
                self.fits[name] += 1
                self._exact[name].read(record)
                self.exact_fits[name] += 1

    def sample(self, topic: str) -> TopicSample:
        reasons = dict(self._reasons.most_common(_MAX_REASONS))
        keys = list(self._keys)[:_MAX_KEYS]
        return TopicSample(topic, self._read, self._reasons.total(), reasons, self._warnings, keys)


def _exact(layout: Layout) -> Layout:
    return replace(layout, optional=(), otherwise={})


def _best(fits: Counter[str], exact: Counter[str], at_least: int) -> str | None:
    """The best finds all its parts most often, and among them the event's own time."""
    return max(
        (name for name, count in fits.items() if count >= at_least),
        key=lambda name: (exact[name], fits[name], presets()[name].created_at != TIMESTAMP),
        default=None,
    )
