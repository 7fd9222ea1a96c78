"""`dlq list`, `show`, `replay` and `discard`."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar
from uuid import UUID

import msgspec
import typer

from ops.cli.objects import By, author
from ops.cli.output import AsJson, print_json, print_record, print_table, say, stderr

if TYPE_CHECKING:
    from ops.dlq.advice import Advice
    from ops.dlq.results import Result
    from persistence.letter_views import Cause, Filter, Letter

app = typer.Typer(help="Dead letters: the events that were refused, and their repair.")

T = TypeVar("T")

_BIGINT = 2**63 - 1
_WHEN = "an ISO time (UTC without an offset), or an age such as 30m, 2h or 7d."

Ids = Annotated[list[int] | None, typer.Argument(metavar="ID", min=0, max=_BIGINT)]
Code = Annotated[str | None, typer.Option(help="An error code or its end, such as hold-mismatch.")]
ObjectId = Annotated[UUID | None, typer.Option("--object", help="Only this object's letters.")]
Deal = Annotated[UUID | None, typer.Option(help="Only this deal's letters.")]
ConsumerName = Annotated[str | None, typer.Option(help="Only this consumer's letters.")]
Since = Annotated[str | None, typer.Option(help=f"Dead-lettered at or after {_WHEN}")]
Until = Annotated[str | None, typer.Option(help=f"Dead-lettered before {_WHEN}")]
Everything = Annotated[bool, typer.Option("--all", help="Every open letter.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen; change nothing.")]


@app.command("list")
def list_letters(
    code: Code = None,
    object_id: ObjectId = None,
    deal: Deal = None,
    consumer: ConsumerName = None,
    since: Since = None,
    until: Until = None,
    closed_too: Annotated[bool, typer.Option("--all", help="Closed letters too.")] = False,
    group: Annotated[bool, typer.Option("--group", help="One row per cause.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, max=_BIGINT, help="Rows at most.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the open letters, oldest first."""
    from ops.backends import current_settings, open_database
    from persistence import letter_views

    wanted = _filter(code, object_id, deal, consumer, since, until)
    wanted = msgspec.structs.replace(wanted, closed_too=closed_too)

    async def run() -> None:
        async with open_database(settings) as database, database.connection() as connection:
            if group:
                _print_causes((await letter_views.causes(connection, wanted))[:limit], as_json)
            else:
                found = await letter_views.letters(connection, wanted, limit=limit)
                _print_letters(found, closed_too, as_json)

    settings = current_settings()
    asyncio.run(run())


@app.command()
def show(letter_id: Annotated[int, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Show one letter, the ids and times in its message, and the commands that repair it."""
    from ops.backends import current_settings, open_database
    from ops.dlq.advice import for_letter
    from ops.dlq.contents import contents
    from ops.dlq.replay import handler_of
    from ops.dlq.selection import unknown_letters
    from persistence import letter_repairs, letter_views

    async def load() -> tuple["Letter", object]:
        async with open_database(settings) as database, database.connection() as connection:
            if (letter := await letter_views.letter(connection, letter_id)) is None:
                raise unknown_letters([letter_id])
            records = await letter_repairs.records(connection, [letter_id], closed_too=True)
        return letter, contents(handler_of(letter.consumer).consumer, records[letter_id])

    settings = current_settings()
    letter, message = asyncio.run(load())
    advice = for_letter(letter)
    fields = msgspec.to_builtins(letter) | msgspec.to_builtins(message)
    if as_json:
        print_json(fields | {"Advice": advice})
        return
    envelope = fields.pop("Envelope")
    payload = {f"Payload.{key}": value for key, value in envelope.pop("Payload").items()}
    fields |= {key: value for key, value in envelope.items() if value not in fields.values()}
    print_record({k: v for k, v in (fields | payload).items() if v is not None}, as_json=False)
    _print_advice(advice)


@app.command()
def replay(
    ids: Ids = None,
    code: Code = None,
    object_id: ObjectId = None,
    deal: Deal = None,
    consumer: ConsumerName = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    rate: Annotated[
        float | None, typer.Option(min=0.01, max=1e6, help="Events per second at most.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Try letters again, each object's oldest first. Safe to interrupt and to repeat."""
    from domain.outcomes import Outcome
    from ops.backends import current_settings, open_database
    from ops.dlq import replay as replaying
    from ops.dlq.selection import select
    from persistence import services

    if rate and math.isnan(rate):
        raise typer.BadParameter("expected a number", param_hint="--rate")
    wanted = _choice(ids, _filter(code, object_id, deal, consumer, since, until), everything)

    async def run() -> "list[Result]":
        async with open_database(settings) as database:
            stubs = await select(database, wanted)
            batches = replaying.replay(settings, database, stubs, dry_run=dry_run, per_second=rate)
            results = await _follow(batches, len(stubs), dry_run, as_json)
            async with database.connection() as connection:
                published = any(each.to_status for each in results) and not dry_run
                if published and not await services.running(connection):
                    say("The service is stopped: it will publish the changes when it starts.")
        return results

    settings = current_settings()
    if any(each.outcome == Outcome.DEAD_LETTERED for each in asyncio.run(run())) and not dry_run:
        say("Some events are still refused. `chessboard dlq show ID` says what to do.")
        raise typer.Exit(1)


@app.command()
def discard(
    ids: Ids = None,
    code: Code = None,
    object_id: ObjectId = None,
    deal: Deal = None,
    consumer: ConsumerName = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    reason: Annotated[str | None, typer.Option(help="Why. Kept with the letter.")] = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Close letters for good, without applying their events."""
    from ops.backends import current_settings, open_database
    from ops.dlq import discard as discarding
    from ops.dlq.selection import select
    from ops.editor import Editor

    wanted = _choice(ids, _filter(code, object_id, deal, consumer, since, until), everything)
    editor = Editor(author(by))

    async def run() -> None:
        async with open_database(settings) as database:
            stubs = await select(database, wanted)
            batches = discarding.discard(database, stubs, editor, reason, dry_run=dry_run)
            await _follow(batches, len(stubs), dry_run, as_json)

    settings = current_settings()
    asyncio.run(run())


def _filter(
    code: str | None,
    object_id: UUID | None,
    deal: UUID | None,
    consumer: str | None,
    since: str | None,
    until: str | None,
) -> "Filter":
    from infra.clock import utc_now
    from ops.consumers import HANDLERS
    from ops.dlq.selection import codes_named, moment
    from persistence.letter_views import Filter

    if consumer is not None and consumer not in HANDLERS:
        raise typer.BadParameter(f"expected one of {', '.join(HANDLERS)}", param_hint="--consumer")
    return Filter(
        codes=_parsed("--code", code, codes_named),
        consumer=consumer,
        object_id=object_id,
        deal_id=deal,
        since=_parsed("--since", since, lambda text: moment(text, utc_now())),
        until=_parsed("--until", until, lambda text: moment(text, utc_now())),
    )


def _parsed(option: str, text: str | None, parse: Callable[[str], T]) -> T | None:
    try:
        return None if text is None else parse(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def _choice(ids: list[int] | None, filtered: "Filter", everything: bool) -> "Filter":
    from persistence.letter_views import Filter

    if bool(ids) == (everything or filtered != Filter()):
        raise typer.BadParameter("choose the letters either by ID, or by filters, or with --all")
    return Filter(ids=ids, closed_too=True) if ids else filtered


async def _follow(
    batches: "AsyncIterator[list[Result]]", total: int, dry_run: bool, as_json: bool
) -> "list[Result]":
    """Show progress, and then the results: after Ctrl-C or a fault, those that are known."""
    from rich.progress import MofNCompleteColumn, Progress

    results: dict[int, Result] = {}
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    progress = Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal)
    try:
        with progress:
            task = progress.add_task("Letters", total=total)
            async for batch in batches:
                results |= {each.id: each for each in batch}
                progress.update(task, completed=min(len(results), total))
    except BaseException:
        if results:
            _print_results(list(results.values()), dry_run, as_json)
            say("Stopped part-way. Run the same command again for the rest.")
        raise
    _print_results(list(results.values()), dry_run, as_json)
    return list(results.values())


def _print_results(results: "list[Result]", dry_run: bool, as_json: bool) -> None:
    if as_json:
        print_json(results)
    elif results:
        print_table(
            ["Id", "Object or deal", "Event", "Would be" if dry_run else "Result", "Reason"],
            (
                (r.id, r.property_object_id or r.deal_id, r.event_type, _effect(r), r.reason)
                for r in results
            ),
        )
    counts = Counter(each.outcome for each in results)
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    note = "Dry run, nothing was changed: " if dry_run else ""
    say(f"{note}{summary}." if results else "No open letter matches.")


def _effect(result: "Result") -> str:
    if result.to_status and result.from_status:
        return f"{result.outcome}: {result.from_status} → {result.to_status}"
    return f"{result.outcome}: {result.error_code}" if result.error_code else result.outcome


def _print_letters(letters: "list[Letter]", closed_too: bool, as_json: bool) -> None:
    if as_json:
        print_json(letters)
    elif not letters:
        say("No dead letters.")
    else:
        print_table(
            ["Id", "Dead-lettered", "Consumer", "ErrorCode", "Object or deal", "Event"]
            + ["Resolution"] * closed_too,
            (
                [each.id, each.dead_lettered_at, each.consumer, each.error_code]
                + [each.property_object_id or each.deal_id, each.event_type]
                + [each.resolution] * closed_too
                for each in letters
            ),
        )


def _print_causes(causes: "list[Cause]", as_json: bool) -> None:
    from ops.dlq.advice import for_cause

    advised = [(each, for_cause(each.consumer, each.error_code)) for each in causes]
    if as_json:
        print_json([msgspec.to_builtins(each) | {"Advice": advice} for each, advice in advised])
    elif not causes:
        say("No dead letters.")
    else:
        headings = ["Consumer", "ErrorCode", "Letters", "Objects or deals", "Oldest", "Newest"]
        print_table(headings, map(msgspec.structs.astuple, causes))
        for each, advice in advised:
            _print_advice(advice, f"{each.error_code}: ")


def _print_advice(advice: "Advice", lead: str = "") -> None:
    # Never folded, so that a command can be copied whole.
    typer.echo("\n".join([f"\n{lead}{advice.text}", *(f"  {each}" for each in advice.commands)]))
