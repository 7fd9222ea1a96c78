"""The first story: a building goes on sale, and a day of CRM events moves its flats."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.resources import as_file, files
from typing import NamedTuple
from uuid import UUID

import msgspec
from rich.text import Text

from domain.objects.crm_events import CHESSBOARD, ObjectEvent
from domain.objects.property_object import STATUS_TOPIC, StatusChanged
from domain.outcomes import ErrorCode
from domain.wire.envelope import Envelope
from domain.wire.messages import Outgoing, Record
from infra.clock import utc_now
from ops.demo.board import board
from ops.demo.day import day_ending
from ops.demo.stage import WIDTH, Stage, Story, expect, heading, narrate
from ops.editor import Editor
from ops.files.events import send_events
from ops.lists.import_file import ObjectFile
from ops.objects.file_import import import_file
from ops.objects.text import OUTCOME_STYLES, print_facts, print_timeline
from ops.terminal.output import print_table, stdout
from persistence.database import Connection
from persistence.views import letter_views, object_listing, object_views


class Beat(NamedTuple):
    caption: str
    outcomes: tuple[str, ...] = ("applied",)


BEATS = (  # One for each line of day.jsonl.
    Beat("A buyer reserves a flat"),
    Beat("Another deal claims the same flat", ("waiting", "dead-lettered")),
    Beat("A buyer reserves for the day"),
    Beat("A buyer reserves a flat"),
    Beat("…and books it"),
    Beat("The CRM sends that booking twice", ("skipped-duplicate",)),
    Beat("…and buys it"),
    Beat("A buyer reserves a flat"),
    Beat("…and gets more time", ("timer-extended",)),
    Beat("A buyer reserves a flat"),
    Beat("…and books it"),
    Beat("A buyer reserves a flat"),
    Beat("The next buyer's booking is early", ("waiting", "applied")),
    Beat("The first buyer's release is late"),
    Beat("The one-day reservation runs out"),
)
MOVES = {  # The statuses that each flat should publish, by its number.
    "4": ["Reserved", "Booked", "Sold"],
    "9": ["Reserved"],
    "16": ["Reserved", "Free"],
    "19": ["Reserved", "Free", "Booked"],
    "27": ["Reserved"],
    "34": ["Reserved", "Booked"],
}
OVERTAKEN, CONTESTED = "19", "27"


async def tell(stage: Stage) -> None:
    numbers, imported = await _import_building(stage)
    ids = {number: object_id for object_id, number in numbers.items()}
    await _play_day(stage, numbers)
    await _show_board(stage, imported | {number: path[-1] for number, path in MOVES.items()})
    await _show_published(stage, numbers)
    await _show_overtaking(stage, ids[OVERTAKEN])
    await _show_dead_letter(stage, ids[CONTESTED])


STORY = Story(tell)


async def _import_building(stage: Stage) -> tuple[dict[UUID, str], dict[str, str]]:
    """Gives each flat's number by its id, and its status in the file by its number."""
    heading("A building goes on sale")
    with as_file(files("ops.demo") / "building.csv") as path:
        building = ObjectFile(path)
    result = await import_file(stage.database, building, Editor("demo"))
    expect("flats imported", result.created, len(building.rows))
    statuses = {str(row.number): str(row.status) for row in building.rows.values()}
    counts = ", ".join(f"{n} {status}" for status, n in Counter(statuses.values()).most_common())
    stdout.print(f"Imported {result.created} flats from building.csv: {counts}.")
    return {row.id: str(row.number) for row in building.rows.values()}, statuses


async def _play_day(stage: Stage, numbers: Mapping[UUID, str]) -> None:
    heading("A day of CRM events")
    messages = day_ending(utc_now(), "day.jsonl", stage.settings.home)
    narrate(
        f"The {len(messages)} events of day.jsonl go to Kafka. Each flat's actor, on Ray, decides "
        "what they do, and records that in Postgres."
    )
    # Topics have no mutual order, so each event is on record before the next is sent.
    sent = [await _send(stage, message) for message in messages]
    for object_id in {event.entity_id for event, _ in sent}:
        await stage.until("the waiting events to settle", partial(_nothing_waits, object_id))

    rows, found = [], []
    for (event, first_step), beat in zip(sent, BEATS, strict=True):
        outcomes = await _outcomes(stage, event, first_step)
        found.append(Beat(beat.caption, outcomes))
        result = Text(", then ").join(Text(each, OUTCOME_STYLES.get(each, "")) for each in outcomes)
        name = event.payload.event_type.removesuffix("Event")
        deal = event.payload.deal_id.hex[:8]
        rows.append((numbers[event.entity_id], deal, name, beat.caption, result))
    print_table(["Flat", "Deal", "Event", "What happens", "Decision"], rows)
    for got, beat in zip(found, BEATS, strict=True):
        expect(beat.caption, got.outcomes, beat.outcomes)


async def _send(stage: Stage, message: Outgoing) -> tuple[ObjectEvent, int]:
    """Gives the event, and the place of its first step in its flat's history."""
    event = CHESSBOARD.read(Record(message.topic, 0, 0, message.key, message.value, []))
    history = partial(object_views.history, object_id=event.entity_id)
    known = len(await stage.query(history))

    async def is_on_record(connection: Connection) -> bool:
        return event.message_id in [step.message_id for step in await history(connection)][known:]

    await send_events(stage.settings, [message])
    await stage.until(f"event {event.message_id} to be consumed", is_on_record)
    return event, known


async def _nothing_waits(object_id: UUID, connection: Connection) -> bool:
    return not await object_views.waiting_events(connection, object_id)


async def _outcomes(stage: Stage, event: ObjectEvent, first_step: int) -> tuple[str, ...]:
    """The steps of one delivery. A duplicate has the same MessageId, at another offset."""
    history = await stage.query(partial(object_views.history, object_id=event.entity_id))
    steps = [step for step in history[first_step:] if step.message_id == event.message_id]
    return tuple(step.outcome for step in steps if step.offset == steps[0].offset)


async def _show_board(stage: Stage, expected: Mapping[str, str]) -> None:
    heading("The chessboard, from Postgres")
    flats = await stage.query(object_listing.matching)
    stdout.print(board(flats))
    expect("the flats' statuses", {flat.number: flat.status for flat in flats}, expected)
    free = sum(flat.status == "Free" for flat in flats)

    async def is_recounted(connection: Connection) -> bool:
        (project,) = await object_views.projects(connection)
        return project.property_objects_free_count == free

    await stage.until("the project's count of free flats", is_recounted)
    stdout.print(f"The project's count of free flats is {free}.")


async def _show_published(stage: Stage, numbers: Mapping[UUID, str]) -> None:
    heading("What other services were told, from Kafka")
    records = await stage.published(STATUS_TOPIC)
    decoder = msgspec.json.Decoder(Envelope[StatusChanged])
    # Delivery is at least once, so a reader drops resends by MessageId.
    events = {(event := decoder.decode(each.value or b"")).message_id: event for each in records}
    narrate(f"{STATUS_TOPIC} has {len(events)} events, in order for each flat.")
    changes: defaultdict[str, list[StatusChanged]] = defaultdict(list)
    for event in events.values():
        changes[numbers[event.aggregate_id]].append(event.payload)
    print_table(
        ["Flat", "Sequence", "FromStatus", "ToStatus", "Deal", "Until"],
        (_row(number, change) for number in sorted(changes, key=int) for change in changes[number]),
    )
    expect(
        "the published changes",
        {number: [(c.sequence, c.to_status) for c in path] for number, path in changes.items()},
        {number: list(enumerate(path, 1)) for number, path in MOVES.items()},
    )


def _row(number: str, change: StatusChanged) -> Sequence[object]:
    deal = change.hold_deal_id and change.hold_deal_id.hex[:8]
    until = change.reserved_until or change.booked_until
    return number, change.sequence, change.from_status, change.to_status, deal, until


async def _show_overtaking(stage: Stage, object_id: UUID) -> None:
    heading(f"Flat {OVERTAKEN}: events out of order")
    narrate(
        "The next buyer's booking overtook the first buyer's release, on another topic. Refusing "
        "it would have left a booked flat on sale. It waited instead, and then applied."
    )
    print_timeline(await stage.query(partial(object_views.history, object_id=object_id)), WIDTH)


async def _show_dead_letter(stage: Stage, object_id: UUID) -> None:
    heading(f"Flat {CONTESTED}: a dead letter, from Kafka")
    narrate(
        "Here no release came, so the second deal's claim is a real conflict. The first buyer "
        f"keeps the flat, and the event is in {CHESSBOARD.dlq_topic} for an operator."
    )
    letters = {each.value: each for each in await stage.published(CHESSBOARD.dlq_topic)}
    named = [str(object_id).encode() in (value or b"") for value in letters]
    expect("the dead letters about this flat", named, [True])
    (letter,) = letters.values()
    headers = {name: (value or b"").decode() for name, value in letter.headers}
    print_facts(headers.items(), WIDTH, label_width=22)
    its_own = letter_views.Filter(object_id=object_id)
    stored = await stage.query(partial(letter_views.letters, wanted=its_own))
    codes = [headers["x-dlq-error-code"], *(each.error_code for each in stored)]
    expect("the letter's code in Kafka and in Postgres", codes, [ErrorCode.HOLD_MISMATCH] * 2)
