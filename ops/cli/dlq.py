"""`dlq list`, `show`, `replay` and `discard`."""

import math
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from domain.edits import MAX_CHANGES
from infra.errors import UserError
from ops.cli.common import AsJson, By, Limit, editor_of, read, with_database
from ops.cli.dlq_filters import (
    Code,
    ConsumerName,
    Deal,
    Everything,
    Ids,
    ObjectId,
    Since,
    Until,
    choice,
    filter_of,
)
from ops.cli.lists import AsCsv, DryRun
from ops.terminal.output import say

if TYPE_CHECKING:
    from ops.dlq.advice import Advice
    from ops.dlq.contents import Contents
    from ops.dlq.results import Result
    from persistence.database import Connection, Database
    from persistence.views.letter_views import Letter

app = typer.Typer(help="Dead letters: the events that were refused, and their repair.")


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
    limit: Limit = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List the open letters, oldest first."""
    from ops.dlq.text import print_causes, print_letters
    from persistence.views import letter_views

    wanted = filter_of(code, object_id, deal, consumer, since, until)
    wanted = msgspec.structs.replace(wanted, closed_too=closed_too)
    if group:
        print_causes(read(partial(letter_views.causes, wanted=wanted))[:limit], as_json, as_csv)
    else:
        with_database(lambda database: print_letters(database, wanted, as_json, as_csv, limit))


@app.command()
def show(letter_id: Annotated[int, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Show one letter, the ids and times in its message, and the commands that repair it."""
    from infra.layouts import reading
    from ops.dlq.advice import for_letters
    from ops.dlq.contents import contents
    from ops.dlq.replay import repository_of
    from ops.dlq.selection import unknown_letters
    from ops.dlq.text import print_letter
    from ops.servers.backends import current_settings
    from persistence.views import letter_repairs, letter_views

    async def load(connection: "Connection") -> "tuple[Letter, Contents, Advice]":
        if (letter := await letter_views.letter(connection, letter_id)) is None:
            raise unknown_letters([letter_id])
        records = await letter_repairs.records(connection, [letter_id], closed_too=True)
        consumer = reading(repository_of(letter.consumer).consumer, current_settings())
        message = contents(consumer, records[letter_id])
        tenant_ids = {letter_id: message.tenant_id}
        (advice,) = await for_letters(connection, current_settings(), [letter], tenant_ids)
        return letter, message, advice

    print_letter(*read(load), as_json)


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
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Try letters again, each object's oldest first. Safe to interrupt and to repeat."""
    from domain.outcomes import Outcome
    from ops.dlq import replay as replaying
    from ops.dlq.selection import select
    from ops.dlq.text import follow
    from ops.servers.backends import current_settings

    if rate and math.isnan(rate):
        raise typer.BadParameter("expected a number", param_hint="--rate")
    wanted = choice(ids, filter_of(code, object_id, deal, consumer, since, until), everything)
    settings, editor = current_settings(), editor_of(by)

    async def run(database: "Database") -> "list[Result]":
        stubs = await select(database, wanted)
        batches = replaying.replay(
            settings, database, stubs, dry_run=dry_run, per_second=rate, editor=editor
        )
        results = await follow(batches, len(stubs), dry_run, as_json)
        if not dry_run and any(each.to_status for each in results):
            await _say_if_stopped(database)
        return results

    results = with_database(run, settings)
    if any(each.outcome == Outcome.DEAD_LETTERED for each in results) and not dry_run:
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
    max_changes: Annotated[
        int, typer.Option(min=0, help="If more objects would go on sale, discard nothing.")
    ] = MAX_CHANGES,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Close letters for good, without applying their events."""
    from ops.dlq import discard as discarding
    from ops.dlq.selection import select
    from ops.dlq.text import follow

    wanted = choice(ids, filter_of(code, object_id, deal, consumer, since, until), everything)
    editor = editor_of(by)

    async def run(database: "Database") -> None:
        stubs = await select(database, wanted)
        try:
            freed = await discarding.going_on_sale(database, stubs, max_changes)
        except discarding.TooManyGoOnSaleError as error:
            raise UserError(f"{error} Otherwise raise --max-changes.") from None
        if freed:
            say(f"Objects that only these letters keep off sale, and that go on sale: {freed:,}.")
        batches = discarding.discard(database, stubs, editor, reason, dry_run=dry_run)
        await follow(batches, len(stubs), dry_run, as_json)

    with_database(run)


async def _say_if_stopped(database: "Database") -> None:
    from persistence.database import UNREACHABLE
    from persistence.service import services

    # The replay has committed, and this advice is not worth failing it for.
    with suppress(*UNREACHABLE):
        async with database.connection() as connection:
            if not await services.running(connection):
                say("The service is stopped: it will publish the changes when it starts.")
