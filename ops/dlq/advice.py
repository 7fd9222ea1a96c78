"""What to do about a dead letter, or about all the letters of one cause."""

from uuid import UUID

from domain.objects.crm_events import RELEASES, DealCompleted
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.wire.envelope import Wire
from persistence.views.letter_views import Cause, Letter

_RELEASE_TYPES = {release.event_type for release in RELEASES}

_REPLAY = ("dlq replay {} --dry-run", "dlq replay {}")
_DISCARD = ("dlq discard {} --dry-run", 'dlq discard {} --reason "corrected in the CRM"')

_WRONG_TENANT = (
    "The event names another tenant, which no replay changes: report it to the CRM's team, "
    "have a correct event sent, and discard this one.",
    _DISCARD,
)
_BY_CODE: dict[str, tuple[str, tuple[str, ...]]] = {
    ErrorCode.HOLD_MISMATCH: (
        "Another deal held the object, most often because its release was lost. "
        "Show a letter to get its repair.",
        ("dlq list {}", "dlq replay {} --dry-run"),
    ),
    ErrorCode.INVALID_STATUS_TRANSITION: (
        "The CRM acted on a sold or hidden object. Show a letter to get its repair.",
        ("dlq list {}", "dlq replay {} --dry-run"),
    ),
    ErrorCode.NOT_FOUND: (
        "The object was never imported: import it, and its letters settle.",
        ("objects import FILE",),
    ),
    ErrorCode.DEAL_NOT_FOUND: (
        "Nobody is known to be told: have the CRM send the deal's members, then replay.",
        _REPLAY,
    ),
    ErrorCode.TENANT_MISMATCH: (
        "The event names another tenant. Show a letter to get its repair.",
        ("dlq list {}",),
    ),
    ErrorCode.DEAL_TENANT_MISMATCH: _WRONG_TENANT,
    ErrorCode.VERSION_CONFLICT: (
        "Another writer kept changing the same row; the event itself is sound, so replay it.",
        _REPLAY,
    ),
    ErrorCode.INVALID: (
        "The message breaks its contract: have the CRM send a correct event and discard this one, "
        "or replay it once a release of this service can read it.",
        _DISCARD,
    ),
    ErrorCode.SET_ASIDE: (
        "An operator kept the event out. Reconcile with the CRM and then discard it, or replay it "
        "if it is true.",
        _DISCARD,
    ),
    ErrorCode.UNPROCESSABLE: (
        "The event hit a fault in this service: report it, and replay once the fix is deployed.",
        _REPLAY,
    ),
}
_OTHER = "Remove the cause that the letter's reason names, then replay.", _REPLAY
_IN_WORDS: dict[str, str] = {
    ErrorCode.HOLD_MISMATCH: "another deal held it",
    ErrorCode.INVALID_STATUS_TRANSITION: "it was sold or hidden",
    ErrorCode.NOT_FOUND: "it was never imported",
    ErrorCode.DEAL_NOT_FOUND: "the deal's members never came",
    ErrorCode.TENANT_MISMATCH: "the event names another tenant",
    ErrorCode.DEAL_TENANT_MISMATCH: "the event names another tenant",
    ErrorCode.VERSION_CONFLICT: "another writer kept changing it",
    ErrorCode.INVALID: "the message breaks its contract",
    ErrorCode.SET_ASIDE: "an operator set the event aside",
    ErrorCode.UNPROCESSABLE: "this service failed on the event",
}


def cause_in_words(cause: Cause) -> str:
    return _IN_WORDS.get(cause.error_code, cause.error_code)


class Advice(Wire):
    text: str
    commands: list[str]
    """To run in this order. They hold ids and fixed words only, never text from a message."""


def for_cause(consumer: str, code: str) -> Advice:
    return _advice(*_BY_CODE.get(code, _OTHER), f"--consumer {consumer} --code {code}")


def for_letter(letter: Letter, event_tenant_id: UUID | None) -> Advice:
    if letter.closed_at:
        return Advice("The letter is closed: there is nothing to do.", [])
    if letter.error_code == ErrorCode.TENANT_MISMATCH and event_tenant_id:
        text = (
            "The event names another tenant. If the object has changed hands, move it, and the "
            "letter settles. Otherwise have a correct event sent, and discard this one."
        )
        move = f'objects move {{}} --to-tenant {event_tenant_id} --reason "it has changed hands"'
        return _advice(text, (f"{move} --dry-run", move), str(letter.property_object_id))
    if found := _for_object(letter):
        # All of the object's letters: a booking replayed without its cancellation holds for nobody.
        return _advice(*found, f"--object {letter.property_object_id}")
    return _advice(*_BY_CODE.get(letter.error_code, _OTHER), str(letter.id))


def _advice(text: str, commands: tuple[str, ...], selection: str) -> Advice:
    return Advice(text, [f"chessboard {command.format(selection)}" for command in commands])


def _for_object(letter: Letter) -> tuple[str, tuple[str, ...]] | None:
    """For the causes whose repair depends on what the object is now."""
    flat, status = letter.property_object_id, letter.object_status
    by_state = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION, ErrorCode.NOT_FOUND
    if status is None or letter.error_code not in by_state:
        return None
    if letter.hold_deal_id not in (None, letter.deal_id):
        return _for_foreign_hold(letter)
    if letter.event_type not in _RELEASE_TYPES:
        if status == Status.HIDDEN:
            text = "The object is hidden: if the developer agrees to sell it, unhide it."
            return text, (f"objects unhide {flat} --dry-run", f"objects unhide {flat}")
        if status == Status.SOLD and letter.event_type != DealCompleted.event_type:
            text = (
                "The object is sold: if the CRM shows that the sale was undone, relist it; "
                "otherwise discard the letter."
            )
            return text, (f'objects relist {flat} --reason "the sale was undone"',)
    return f"The object is now {status}, and nothing is in the event's way: replay it.", _REPLAY


def _for_foreign_hold(letter: Letter) -> tuple[str, tuple[str, ...]]:
    holder = letter.hold_deal_id
    why = f'--reason "deal {holder} holds the object"'
    if letter.event_type in _RELEASE_TYPES:
        text = (
            f"The event ends a hold that deal {letter.deal_id} does not have: if the CRM agrees "
            f"that deal {holder} holds the object, discard this deal's letters."
        )
        own = f"dlq discard {{}} --deal {letter.deal_id}"
        return text, (f"{own} --dry-run", f"{own} {why}")
    sent_at, held_at = letter.event_created_at, letter.object_changed_at
    if letter.event_type != DealCompleted.event_type and sent_at and held_at and sent_at < held_at:
        text = (
            f"Deal {holder}'s hold is newer than this event: if the CRM agrees that it stands, "
            "discard the letter."
        )
        return text, (f"dlq discard {letter.id} {why}",)
    text = (
        f"Deal {holder} holds the object: if the CRM shows that its hold has ended, release it; "
        "otherwise discard the letter."
    )
    release = f"objects release {letter.property_object_id} --deal {holder}"
    return text, (f'{release} --reason "the hold has ended in the CRM"',)
