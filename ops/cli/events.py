"""`events send` and `events inspect`."""

import asyncio
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ops.cli.common import AsJson
from ops.terminal.output import print_json, print_table, progress_bar, say

app = typer.Typer(help="Publish events as the CRM would, and look at the CRM's own.")


@app.command()
def send(
    file: Annotated[
        Path, typer.Argument(help="UTF-8 JSON Lines, up to 256 MiB; - reads standard input.")
    ],
    as_json: AsJson = False,
) -> None:
    """Send lines of {"Topic": name, "Value": envelope}, once the whole file has that shape."""
    from ops.files.events import read_events, send_events
    from ops.servers.backends import current_settings

    messages, faults = read_events(file)
    if faults.ignored:
        say(f"Ignoring unknown keys: {sorted(faults.ignored)}")
    settings = current_settings(postgres=False, kafka=True)
    with progress_bar() as progress:
        task = progress.add_task("Sending", total=len(messages))
        asyncio.run(send_events(settings, messages, partial(progress.advance, task)))
    by_topic = Counter(message.topic for message in messages)
    if as_json:
        print_json({"Sent": len(messages), "Topics": by_topic})
    else:
        print_table(["Topic", "Sent"], by_topic.items())


@app.command()
def inspect(
    limit: Annotated[
        int, typer.Option(min=1, max=1000, help="This many of each partition's newest records.")
    ] = 50,
    as_json: AsJson = False,
) -> None:
    """Say whether CHESSBOARD_LAYOUT reads the topics' newest records. Exit 1 if any is refused."""
    from ops.events.inspection import inspect_topics
    from ops.events.text import print_inspection
    from ops.servers.backends import current_settings

    found = asyncio.run(inspect_topics(current_settings(postgres=False, kafka=True), limit=limit))
    if as_json:
        print_json(found)
    else:
        print_inspection(found)
    raise typer.Exit(int(found.refused > 0))
