"""The options by which the `dlq` commands choose letters."""

from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from ops.cli.lists import time_option

if TYPE_CHECKING:
    from persistence.views.letter_views import Filter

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


def filter_of(
    code: str | None,
    object_id: UUID | None,
    deal: UUID | None,
    consumer: str | None,
    since: str | None,
    until: str | None,
) -> "Filter":
    from actors.consumers import REPOSITORIES
    from ops.dlq.selection import codes_named
    from persistence.views.letter_views import Filter

    if consumer is not None and consumer not in REPOSITORIES:
        raise typer.BadParameter(
            f"expected one of {', '.join(REPOSITORIES)}", param_hint="--consumer"
        )
    try:
        codes = None if code is None else codes_named(code)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--code") from None
    return Filter(
        codes=codes,
        consumer=consumer,
        object_id=object_id,
        deal_id=deal,
        since=time_option("--since", since),
        until=time_option("--until", until),
    )


def choice(ids: list[int] | None, filtered: "Filter", everything: bool) -> "Filter":
    from persistence.views.letter_views import Filter

    if bool(ids) == (everything or filtered != Filter()):
        raise typer.BadParameter("choose the letters either by ID, or by filters, or with --all")
    return Filter(ids=ids, closed_too=True) if ids else filtered
