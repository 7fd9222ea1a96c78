"""How the configured layout fares with real records, and which preset fits them."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from actors.consumers import REPOSITORIES
from domain.contracts import Consumer
from domain.envelope import InvalidEventError, Wire
from domain.layout import TIMESTAMP
from domain.messages import Record
from domain.outcomes import Caution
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
    suggested = _best(fits, at_least=max(read, (read + refused + 1) // 2))
    notes = []
    if (presets()[suggested] if refused and suggested else layout).created_at == TIMESTAMP:
        notes.append(_SENT_TIME)
    if any(Caution.UNKNOWN_ENUM in each.warnings for each in samples):
        notes.append(_UNKNOWN_ENUM)
    missing = [topic for topic in readers if topic not in tallies]
    return Inspection(settings.layout, read, refused, suggested, samples, missing, notes)


class _Tally:
    """Keeps counts and no records, which may be large."""

    def __init__(self, consumer: Consumer) -> None:
        self.fits: Counter[str] = Counter()
        self._current = consumer
        self._presets = {name: consumer.in_layout(each) for name, each in presets().items()}
        self._read = 0
        self._reasons: Counter[str] = Counter()
        self._warnings: Counter[str] = Counter()
        self._keys: dict[str, None] = {}

    def add(self, record: Record) -> None:
        try:
            self._warnings.update(map(str, self._current.read(record).cautions))
            self._read += 1
        except InvalidEventError as error:
            self._reasons[str(error)] += 1
        if len(self._keys) < _MAX_KEYS:
            self._keys |= dict.fromkeys(keys_of(record))
        for name, consumer in self._presets.items():
            with suppress(InvalidEventError):
                consumer.read(record)
                self.fits[name] += 1

    def sample(self, topic: str) -> TopicSample:
        reasons = dict(self._reasons.most_common(_MAX_REASONS))
        keys = list(self._keys)[:_MAX_KEYS]
        return TopicSample(topic, self._read, self._reasons.total(), reasons, self._warnings, keys)


def _best(fits: Counter[str], at_least: int) -> str | None:
    """Of presets that read as many, one that finds the event's own time is the better."""
    return max(
        (name for name, count in fits.items() if count >= at_least),
        key=lambda name: (fits[name], presets()[name].created_at != TIMESTAMP),
        default=None,
    )
