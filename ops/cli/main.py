"""The entry point. Exit status: 0 done, 1 refused or a check failed, 2 wrong usage."""

import logging
import sys
from typing import Annotated

import typer

from infra.garbage import collect_rarely
from ops.cli import (
    api,
    change_list,
    concerns,
    deals,
    deliveries,
    demo,
    dlq,
    documents,
    events,
    health,
    loadtest,
    local,
    objects,
    pauses,
    projects,
    schemas,
    service,
    webhooks,
)
from ops.terminal.output import say

app = typer.Typer(
    help="Applies a CRM's booking and deal events to flats, correctly in any arrival order.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(demo.app)
app.add_typer(service.app)
app.add_typer(api.app)
app.add_typer(health.app)
app.add_typer(pauses.app)
app.add_typer(change_list.app)
app.add_typer(loadtest.app)
app.add_typer(local.app, name="local", no_args_is_help=True)
app.add_typer(objects.app, name="objects", no_args_is_help=True)
app.add_typer(dlq.app, name="dlq", no_args_is_help=True)
app.add_typer(concerns.app, name="concerns", no_args_is_help=True)
app.add_typer(pauses.sweep, name="sweep", no_args_is_help=True)
app.add_typer(projects.app, name="projects", no_args_is_help=True)
app.add_typer(events.app, name="events", no_args_is_help=True)
app.add_typer(api.tokens, name="tokens", no_args_is_help=True)
app.add_typer(webhooks.app, name="webhooks", no_args_is_help=True)
app.add_typer(deals.app, name="deals", no_args_is_help=True)
app.add_typer(documents.app, name="documents", no_args_is_help=True)
app.add_typer(deliveries.notifications, name="notifications", no_args_is_help=True)
app.add_typer(deliveries.cards, name="cards", no_args_is_help=True)
app.add_typer(schemas.app, name="schemas", no_args_is_help=True)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"chessboard {version('pin-chessboard')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # A terminal that is not UTF-8 gets escapes for what it cannot show, instead of a crash.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Without a handler, libraries print their own version of each error that we explain.
    logging.getLogger().addHandler(logging.NullHandler())
    collect_rarely()
    try:
        app(prog_name="chessboard")
    except Exception as error:
        from ops.cli.failures import explain

        if (message := explain(error)) is None:
            raise
        say(message)
        sys.exit(1)
