"""`api` and `tokens`."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import Annotated
from uuid import UUID

import typer

from domain.access import Scope
from infra.errors import UserError
from ops.cli.common import AsJson, read
from ops.cli.lists import AsCsv, time_option
from ops.terminal.output import print_record, print_rows, say

app = typer.Typer()
tokens = typer.Typer(help="The tokens that programs send to the API.")

_NAME = re.compile(r"\w[\w .@-]{0,99}(?<! )")


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise typer.BadParameter("expected up to 100 letters, digits, spaces and any of . @ - _")
    return name


@app.command()
def api() -> None:
    """Serve the HTTP API until SIGTERM. It needs Postgres alone; run as many as you like."""
    from ops.api.server import run_api

    run_api(say)


@tokens.command()
def create(
    name: Annotated[
        str, typer.Option(callback=checked_name, help="The author of the changes that it makes.")
    ],
    scope: Annotated[Scope, typer.Option(case_sensitive=False, help="Every scope may read.")],
    tenant: Annotated[UUID | None, typer.Option(help="Only this tenant's objects.")] = None,
    expires: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            show_default="never",
            help="An ISO time (UTC without an offset), or a span from now such as 90d.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token and print it, once: only its hash is stored."""
    from ops.editor import Editor
    from persistence.service.tokens import create

    if scope is Scope.DEVELOPER and tenant is None:
        raise typer.BadParameter("a developer's token needs one", param_hint="--tenant")
    expires_at = time_option("--expires", expires, is_ahead=True)
    if expires_at and expires_at <= datetime.now(UTC):
        raise typer.BadParameter("expected a time in the future", param_hint="--expires")
    author = Editor.for_token(name, None)
    secret = read(
        partial(create, name=author.name, scope=scope, tenant_id=tenant, expires_at=expires_at)
    )
    if secret is None:
        raise UserError(f"A token is already called {name}. Revoke it, or choose another name.")
    made = {"Name": name, "Scope": scope, "TenantId": tenant, "ExpiresAt": expires_at}
    print_record(made | {"Token": secret}, as_json)
    say("Keep the token now: it cannot be shown again.")


@tokens.command("list")
def list_(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List the tokens that were not revoked, with their expiry and their last use."""
    from persistence.service.tokens import every

    print_rows(read(every), as_json, if_empty="No tokens.", as_csv=as_csv)


@tokens.command()
def revoke(
    name: Annotated[str, typer.Argument(callback=checked_name)], as_json: AsJson = False
) -> None:
    """Make a token fail from the next request on."""
    from persistence.service.tokens import revoke

    if not read(partial(revoke, name=name)):
        raise UserError(f"No token is called {name}. See `chessboard tokens list`.")
    print_record({"Name": name, "Revoked": True}, as_json)
