"""Dead letters, and the results of repairing them, as the `dlq` commands print them."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import cast

import typer

from ops.dlq.advice import Advice, for_cause
from ops.dlq.contents import Contents
from ops.dlq.results import Result
from ops.terminal.output import (
    TABLE_ROWS,
    fields_of,
    print_json,
    print_record,
    print_rows,
    progress_bar,
    say,
    say_rows_left,
)
from ops.terminal.pages import print_csv_pages, print_json_pages
from persistence.database import Database
from persistence.views import letter_views
from persistence.views.letter_views import Cause, Filter, Letter

_SUBJECT = "PropertyObjectId", "DealId", "EventType"
_NONE = "No dead letters."


async def print_letters(
    database: Database, wanted: Filter, as_json: bool, as_csv: bool, limit: int | None
) -> None:
    """Memory does not grow with their number."""
    if as_json and as_csv:
        raise typer.BadParameter("choose either --json or --csv")
    if as_json:
        await print_json_pages(letter_views.pages(database, wanted, limit))
    elif as_csv:
        pages = letter_views.pages(database, wanted, limit)
        await print_csv_pages(Letter.__struct_encode_fields__, pages)
    else:
        await _print_letter_table(database, wanted, limit)


async def _print_letter_table(database: Database, wanted: Filter, limit: int | None) -> None:
    columns = "Id", "DeadLetteredAt", "Consumer", "ErrorCode", *_SUBJECT, "Resolution"
    shown = 0
    async for page in letter_views.pages(database, wanted, limit or TABLE_ROWS):
        print_rows(page, False, columns, limit=len(page))
        shown += len(page)
    if not shown:
        say(_NONE)
    elif not limit:
        async with database.connection() as connection:
            say_rows_left(await letter_views.count(connection, wanted) - shown)


def print_causes(causes: list[Cause], as_json: bool, as_csv: bool) -> None:
    advised = [(each, for_cause(each.consumer, each.error_code)) for each in causes]
    rows = [fields_of(each) | {"Advice": advice} for each, advice in advised]
    print_rows(rows, as_json, Cause.__struct_encode_fields__, if_empty=_NONE, as_csv=as_csv)
    if not (as_json or as_csv):
        for each, advice in advised:
            _print_advice(advice, f"{each.error_code}: ")


def print_letter(letter: Letter, message: Contents, advice: Advice, as_json: bool) -> None:
    fields = fields_of(letter) | fields_of(message)
    if as_json:
        print_json(fields | {"Advice": advice})
        return
    del fields["Envelope"]
    envelope = dict(message.envelope)
    payload = cast(dict[str, object], envelope.pop("Payload"))
    fields |= {key: value for key, value in envelope.items() if value not in fields.values()}
    fields |= {f"Payload.{key}": value for key, value in payload.items()}
    print_record({key: value for key, value in fields.items() if value is not None}, as_json=False)
    _print_advice(advice)


async def follow(
    batches: AsyncIterator[list[Result]], total: int, dry_run: bool, as_json: bool
) -> list[Result]:
    """Show progress, and then the results: after Ctrl-C or a fault, those that are known."""
    results: dict[int, Result] = {}
    try:
        with progress_bar() as progress:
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


def _print_results(results: list[Result], dry_run: bool, as_json: bool) -> None:
    columns = "Id", *_SUBJECT, "Outcome", "FromStatus", "ToStatus", "ErrorCode", "Reason"
    print_rows(results, as_json, columns, if_empty="No open letter matches.")
    if counts := Counter(each.outcome for each in results):
        summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
        say(f"{'Dry run, nothing was changed: ' if dry_run else ''}{summary}.")


def _print_advice(advice: Advice, lead: str = "") -> None:
    typer.echo(f"\n{lead}", nl=False)
    for remedy in (advice, *advice.otherwise):
        # Never folded, so that a command can be copied whole.
        typer.echo("\n  ".join([remedy.text, *remedy.commands]))
