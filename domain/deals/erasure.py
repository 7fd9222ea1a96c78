"""A deal, its documents and its messages without the text that people typed."""

from typing import Any

from msgspec.structs import replace

from domain.deals.deal import NO_TERMS, Deal, PipelineStep
from domain.deals.document import Document
from domain.deals.texts import BEFORE_REASON

ERASED = "(erased)"
"""In place of a reason, which a cancellation and a rejection must have."""


def erased_deal(deal: Deal) -> Deal:
    step, reason = PipelineStep.of(deal.step.group), deal.cancel_reason and ERASED
    return replace(deal, step=step, terms=NO_TERMS, cancel_reason=reason)


def erased_document(document: Document) -> Document:
    return replace(document, reject_reason=document.reject_reason and ERASED)


def erased_payload(payload: dict[str, Any]) -> dict[str, Any]:
    """Of an event or a notification that we made."""
    erased = {key: ERASED for key in ("RejectReason", "CancelReason") if payload.get(key)}
    if isinstance(text := payload.get("Text"), str):
        erased["Text"] = text.partition(BEFORE_REASON)[0]
    return payload | erased
