"""`webhooks`."""

import shlex
from functools import partial
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer
from yarl import URL

from infra.errors import UserError
from ops.cli.api import checked_name
from ops.cli.common import AsJson, read
from ops.cli.lists import AsCsv
from ops.terminal.output import print_record, print_rows, say

if TYPE_CHECKING:
    from persistence.database import Connection
    from persistence.service.webhooks import Webhook

app = typer.Typer(help="The receivers to which the service posts every change.")

Name = Annotated[str, typer.Argument(callback=checked_name)]


def _checked_url(text: str) -> str:
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    is_whole = url.scheme in ("http", "https") and url.raw_host and len(text) <= 2000
    if not is_whole or not text.isprintable() or " " in text:
        raise typer.BadParameter("expected an http:// or https:// URL of up to 2,000 characters")
    return text


@app.command()
def add(
    name: Annotated[str, typer.Option(callback=checked_name)],
    url: Annotated[str, typer.Option(callback=_checked_url)],
    tenant: Annotated[UUID | None, typer.Option(help="Only this tenant's objects.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add a receiver, and print its secret, once. Deliveries begin with the next change."""
    from persistence.service.webhooks import add

    if not (secret := read(partial(add, name=name, url=url, tenant_id=tenant))):
        raise UserError(f"A webhook is already called {name}. Remove it, or choose another name.")
    print_record({"Name": name, "Url": _shown(url), "TenantId": tenant, "Secret": secret}, as_json)
    say("Keep the secret now: no command shows it again.")


@app.command("list")
def list_(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List the receivers. Lag counts the changes that each has yet to pass, of every tenant."""
    print_rows(read(_described), as_json, if_empty="No webhooks.", as_csv=as_csv)


@app.command()
def update(
    name: Name, url: Annotated[str, typer.Option(callback=_checked_url)], as_json: AsJson = False
) -> None:
    """Send to another URL, from the first change that the receiver lacks. The secret stays."""
    from persistence.service.webhooks import set_url

    if not (hook := read(partial(set_url, name=name, url=url))):
        raise _unknown(name)
    print_record({"Name": name, "Url": _shown(url), "State": _state(hook)}, as_json)
    if hook.paused_at:
        say(f"It stays paused until `chessboard webhooks resume {shlex.quote(name)}`.")


@app.command()
def rotate(name: Name, as_json: AsJson = False) -> None:
    """Print a new secret, once. For a day, messages are signed with the old one too."""
    from persistence.service.webhooks import SECRETS_OVERLAP, rotate

    if not (hook := read(partial(rotate, name=name))):
        raise _unknown(name)
    until = hook.rotated_at and hook.rotated_at + SECRETS_OVERLAP
    print_record({"Name": name, "Secret": hook.secret, "OldSecretUntil": until}, as_json)
    say("Keep the secret now: no command shows it again.")


@app.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Stop sending to a receiver, and forget it."""
    from persistence.service.webhooks import remove

    if not read(partial(remove, name=name)):
        raise _unknown(name)
    print_record({"Name": name, "Removed": True}, as_json)


@app.command()
def resume(
    name: Name,
    refill: Annotated[bool, typer.Option("--refill", help="Send it every object first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Try a paused or failing receiver again now, from the first change that it lacks."""
    from persistence.service.webhooks import resume

    if not read(partial(resume, name=name, refill=refill)):
        raise _unknown(name)
    print_record({"Name": name, "Resumed": True}, as_json)


async def _described(connection: "Connection") -> list[dict[str, object]]:
    from persistence.events import change_log
    from persistence.service import webhooks

    rows: list[dict[str, object]] = []
    for hook in await webhooks.every(connection):
        lag = await change_log.behind(connection, change_log.Cursor.parse(hook.cursor))
        rows.append(
            {"Name": hook.name, "Url": _shown(hook.url), "TenantId": hook.tenant_id}
            | {"State": _state(hook), "Lag": lag.changes, "LagS": round(lag.age_s)}
            | {"FailingSince": hook.failing_since, "LastError": hook.last_error}
        )
    return rows


def _state(hook: "Webhook") -> str:
    return "paused" if hook.paused_at else "failing" if hook.failing_since else "active"


def _shown(url: str) -> str:
    """Its user, its path and its query may each hold a secret."""
    whole = URL(url)
    return f"{whole.origin()}/{'' if whole.path_qs == '/' else '…'}"


def _unknown(name: str) -> UserError:
    return UserError(f"No webhook is called {name}. See `chessboard webhooks list`.")
