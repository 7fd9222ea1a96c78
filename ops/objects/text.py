"""Objects as text in a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import TextWrapper

from rich.text import Text

from domain.outcomes import Outcome
from ops.objects.report import ObjectReport
from ops.terminal.output import fields_of, plain, print_record, print_rows, stdout
from persistence.views.object_views import HistoryEntry

OUTCOME_STYLES: dict[str, str] = {
    Outcome.APPLIED: "green",
    Outcome.TIMER_EXTENDED: "green",
    Outcome.WAITING: "yellow",
    Outcome.DEAD_LETTERED: "red",
}
_LETTER_COLUMNS = "Id", "EventType", "DealId", "ErrorCode", "Reason", "DeadLetteredAt"


def print_report(report: ObjectReport) -> None:
    record = fields_of(report)
    count = record.pop("ShardCount")
    record["Shard"] = f"{report.shard} (of {count})" if count else "none: no service is running"
    waits, letters = report.waiting_events, report.open_dead_letters
    record |= {"WaitingEvents": len(waits), "OpenDeadLetters": len(letters)}
    del record["WhyOffSale"]
    print_record(record, as_json=False)
    for why in report.why_off_sale:
        stdout.print(f"\nOff sale: {why.reason}", style="bold")
        print_facts([("why", why.text)], stdout.width)
        if why.command:
            stdout.print(f"  {'next':<10}{why.command}", soft_wrap=True, markup=False)
    if waits:
        stdout.print("\nWaitingEvents", style="bold")
        print_rows(waits, as_json=False)
    if letters:
        stdout.print("\nOpenDeadLetters", style="bold")
        print_rows(letters, as_json=False, columns=_LETTER_COLUMNS)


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
        yield "by", entry.author + (f" ({entry.login})" if entry.login else "")
    yield "decision", entry.outcome
    if entry.error_code and entry.outcome == Outcome.DEAD_LETTERED:
        yield "code", entry.error_code
    if entry.reason:
        yield "reason", entry.reason
    if entry.warnings:
        yield "warning", ", ".join(entry.warnings)
    if entry.to_status:
        until = f" until {plain(entry.held_until)}" if entry.held_until else ""
        yield "state", " → ".join(filter(None, (entry.from_status, entry.to_status))) + until
    for name, values in (entry.changed or {}).items():
        yield name.lower(), " → ".join(plain(values[side]) or "none" for side in ("From", "To"))
    if entry.off_sale is not None:
        yield "off sale", ", ".join(entry.off_sale) or "no reason stands"
    if entry.published_message_id:
        yield "out", f"Sequence {entry.sequence}, MessageId {entry.published_message_id}"
