"""Objects as text in a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from textwrap import TextWrapper

import msgspec
from rich.text import Text

from domain.envelope import Wire
from domain.outcomes import Outcome
from ops.cli.output import plain, print_record, print_table, stdout
from ops.objects.report import ObjectReport
from persistence.object_views import HistoryEntry, ObjectView

OUTCOME_STYLES: dict[str, str] = {
    Outcome.APPLIED: "green",
    Outcome.TIMER_EXTENDED: "green",
    Outcome.WAITING: "yellow",
    Outcome.DEAD_LETTERED: "red",
}
_LIST_HEADINGS = ("PropertyObjectId", "Section", "Floor", "Number", "Status", "HoldDealId", "Until")


def on_the_wire(view: Wire) -> dict[str, object]:
    return {field.encode_name: getattr(view, field.name) for field in msgspec.structs.fields(view)}


def print_objects(views: Iterable[ObjectView]) -> None:
    """Padded here, because a rich table takes minutes over a hundred thousand rows."""
    rows: list[Sequence[str]] = [_LIST_HEADINGS]
    for view in views:
        place = view.property_object_id, view.section, view.floor, view.number
        hold = view.hold_deal_id, view.reserved_until or view.booked_until
        rows.append([plain(cell) for cell in (*place, view.status, *hold)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sys.stdout.writelines("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def print_report(report: ObjectReport) -> None:
    record = on_the_wire(report)
    count = record.pop("ShardCount")
    record["Shard"] = f"{report.shard} (of {count})" if count else "none: no service is running"
    pending: dict[str, Sequence[Wire]] = {
        "WaitingEvents": report.waiting_events,
        "OpenDeadLetters": report.open_dead_letters,
    }
    print_record(record | {key: len(rows) for key, rows in pending.items()}, as_json=False)
    for key, rows in pending.items():
        if rows:
            stdout.print(f"\n{key}", style="bold")
            print_table([*on_the_wire(rows[0])], (on_the_wire(row).values() for row in rows))


def print_timeline(entries: Iterable[HistoryEntry], width: int = stdout.width) -> None:
    for entry in entries:
        deal = f", deal {entry.deal_id}" if entry.deal_id else ""
        title = Text.assemble((f"{plain(entry.recorded_at)}  {entry.event_type}", "bold"), deal)
        stdout.print(title, soft_wrap=True)
        print_facts(_facts(entry), width)


def print_facts(facts: Iterable[tuple[str, str]], width: int, label_width: int = 10) -> None:
    """Long facts wrap between words, so that an id can still be copied."""
    margin = " " * (label_width + 2)
    wrapper = TextWrapper(
        max(1, width - len(margin)), break_on_hyphens=False, break_long_words=False
    )
    for label, fact in facts:
        wrapped = f"\n{margin}".join(wrapper.wrap(plain(fact)))
        parts = (f"  {label:<{label_width}}", "dim"), (wrapped, OUTCOME_STYLES.get(fact, ""))
        stdout.print(Text.assemble(*parts), soft_wrap=True)


def _facts(entry: HistoryEntry) -> Iterator[tuple[str, str]]:
    if entry.offset is not None:
        created = f", created {plain(entry.created_at)}" if entry.created_at else ""
        yield "in", f"{entry.topic or 'partition'}/{entry.partition}@{entry.offset}{created}"
    if entry.author:
        yield "by", entry.author
    yield "decision", entry.outcome
    if entry.error_code and entry.outcome == Outcome.DEAD_LETTERED:
        yield "code", entry.error_code
    if entry.reason:
        yield "reason", entry.reason
    if entry.warnings:
        yield "warning", ", ".join(entry.warnings)
    if entry.to_status:
        until = f" until {plain(entry.held_until)}" if entry.held_until else ""
        yield "state", f"{entry.from_status} → {entry.to_status}{until}"
    if entry.published_message_id:
        yield "out", f"Sequence {entry.sequence}, MessageId {entry.published_message_id}"
