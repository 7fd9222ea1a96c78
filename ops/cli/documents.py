"""`documents …`: the CRM side of the document-status contract."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from domain.deals.document import Document
from domain.deals.enums import DocumentType
from ops.cli.common import AsJson, Limit, produce, read
from ops.cli.lists import AsCsv
from ops.terminal.output import fields_of, print_record, print_rows

if TYPE_CHECKING:
    from ops.deals.documents import Documents

app = typer.Typer(help="Request, upload and review a deal's documents.")

DocumentId = Annotated[UUID, typer.Argument(metavar="ID", help="The document.")]
By = Annotated[UUID, typer.Option(help="The user who does it.")]
NewId = Annotated[
    UUID | None,
    typer.Option(
        "--id",
        help="The new document's id. Without it, a repeat of this command gives the first "
        "document again, so a second one of the same type needs it.",
    ),
]
_TYPE = typer.Option("--type", case_sensitive=False, help="What the document is.")


@app.command()
def request(
    deal: Annotated[UUID, typer.Option(help="The deal.")],
    kind: Annotated[DocumentType, _TYPE],
    by: By,
    new_id: NewId = None,
    as_json: AsJson = False,
) -> None:
    """Ask for a document. This publishes document-requested, and no status event."""
    _change(lambda documents: documents.request(deal, kind, by, new_id), as_json)


@app.command()
def upload(
    by: By,
    document_id: Annotated[
        UUID | None, typer.Argument(metavar="[ID]", help="A requested or rejected document.")
    ] = None,
    deal: Annotated[UUID | None, typer.Option(help="The deal, if there is no ID.")] = None,
    kind: Annotated[DocumentType | None, _TYPE] = None,
    new_id: NewId = None,
    as_json: AsJson = False,
) -> None:
    """Record an upload. Replacing a rejected document makes a new one, with a new id."""
    if document_id and not (deal or kind or new_id):
        _change(lambda documents: documents.upload(document_id, by), as_json)
    elif deal and kind and not document_id:
        _change(lambda documents: documents.upload_new(deal, kind, by, new_id), as_json)
    else:
        raise typer.BadParameter("give either a document's ID, or both --deal and --type")


@app.command()
def review(document_id: DocumentId, by: By, as_json: AsJson = False) -> None:
    """Uploaded → UnderReview."""
    _change(lambda documents: documents.review(document_id, by), as_json)


@app.command()
def accept(document_id: DocumentId, by: By, as_json: AsJson = False) -> None:
    """UnderReview → Accepted."""
    _change(lambda documents: documents.accept(document_id, by), as_json)


@app.command()
def reject(
    document_id: DocumentId,
    by: By,
    reason: Annotated[
        str | None, typer.Option(help="Needed. For the investor; up to 1,000 characters.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """UnderReview → Rejected."""
    _change(lambda documents: documents.reject(document_id, reason, by), as_json)


@app.command("list")
def list_documents(
    deal: Annotated[UUID | None, typer.Option(help="Only this deal's.")] = None,
    limit: Limit = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List documents."""
    from persistence.deals.aggregates import DOCUMENTS

    found = read(lambda connection: DOCUMENTS.find(connection, deal, limit))
    columns = ["DocumentId", "DealId", "DocumentType", "Status", "UpdatedAt"]
    print_rows(
        [_row(each) for each in found],
        as_json,
        columns,
        if_empty="No documents.",
        as_csv=as_csv,
        limit=limit,
    )


def _change(action: Callable[["Documents"], Awaitable[Document]], as_json: bool) -> None:
    from ops.deals.documents import Documents

    print_record(_row(produce(lambda producer: action(Documents(producer)))), as_json)


def _row(document: Document) -> dict[str, object]:
    """Without the reason, which is for the investor: a command's output often ends up in a log."""
    return {key: value for key, value in fields_of(document).items() if key != "RejectReason"}
