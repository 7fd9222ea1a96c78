"""What to do about a dead letter, or about all the letters of one cause."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD, RELEASES, DealCompleted
from domain.objects.doubt import UNJUDGED, Stage
from domain.objects.reasons import OF_THE_INVENTORY, Reason
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.wire.envelope import Wire
from infra.settings import Settings
from ops.objects import off_sale
from persistence.database import Connection
from persistence.events.letters import ids_by_fingerprint
from persistence.views import object_views
from persistence.views.letter_views import Cause, Letter

_RELEASE_TYPES = {release.event_type for release in RELEASES}

_REPLAY = ("dlq replay {} --dry-run", "dlq replay {}")
_DISCARD = ("dlq discard {} --dry-run", 'dlq discard {} --reason "corrected in the CRM"')
_RECONCILE = (
    "objects reconcile FILE --as-of TIME",
    'objects reconcile FILE --as-of TIME --apply --reason "to answer dead letters"',
)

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
        "The message breaks its contract: have the CRM send it again, corrected, and then discard "
        "this one if it is still open.",
        _DISCARD,
    ),
    ErrorCode.SET_ASIDE: (
        "An operator kept the event out. Reconcile with an export of the CRM that began after "
        "that: it repairs the board and closes the letter.",
        _RECONCILE,
    ),
    ErrorCode.DOUBTED: (
        "The service cannot tell whether a hold or a sale stands, and there is no event to replay. "
        "Reconcile with a new export of the CRM that has the object's whole row.",
        _RECONCILE,
    ),
    ErrorCode.UNPROCESSABLE: (
        "The event hit a fault in this service: report it, and replay once the fix is deployed.",
        _REPLAY,
    ),
}
_OTHER = "Remove the cause that the letter's reason names, then replay.", _REPLAY
_SET_ASIDE_FROM_A_DEAL = "An operator kept the event out: replay it if it is true.", _REPLAY
_INVALID_IN_DOUBT = (
    "The message breaks its contract: have the CRM send it again, corrected, under the same "
    "MessageId. Or reconcile with a newer export of the CRM. Either closes the letter.",
    _RECONCILE,
)
_DOUBT = "It casts doubt: it may be about {}, so the object cannot go on sale while it is open."
_HOLD_DOUBT = f"{_DOUBT.format('a hold')} A later word of the CRM on that hold answers it."
_SALE_DOUBT = f"{_DOUBT.format('a sale')} The sale's own event answers it, and no release does."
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
    ErrorCode.DOUBTED: "a hold or a sale may stand that the board lacks",
    ErrorCode.UNPROCESSABLE: "this service failed on the event",
}


def cause_in_words(cause: Cause) -> str:
    return _IN_WORDS.get(cause.error_code, cause.error_code)


class Remedy(Wire):
    text: str
    commands: list[str]
    """To run in this order. They hold ids and fixed words only, never text from a message.

    FILE and TIME are the reader's own: a file, and when it was made.
    """


class Advice(Remedy):
    otherwise: list[Remedy]


class Circumstances(NamedTuple):
    """What a letter's repair depends on, beyond the letter."""

    event_tenant_id: UUID | None = None
    off_sale: Sequence[Reason] = ()
    doubt: Stage | None = None
    """What the letter may be about, if it casts doubt."""


def for_cause(consumer: str, code: str) -> Advice:
    selection = f"--consumer {consumer} --code {code}"
    may_cast_doubt = consumer == CHESSBOARD.name and code in UNJUDGED
    remedy = _remedy(*_by_code(consumer, code, may_cast_doubt), selection)
    lead = "Such a letter casts doubt if it may be about a hold or a sale. " * may_cast_doubt
    otherwise = _other_remedies(consumer, code, selection, may_cast_doubt)
    return Advice(lead + remedy.text, remedy.commands, otherwise)


async def for_letters(
    connection: Connection,
    settings: Settings,
    letters: Sequence[Letter],
    event_tenant_ids: Mapping[int, UUID | None],
) -> list[Advice]:
    """`event_tenant_ids` is by the letters' ids."""
    ids = {each.property_object_id for each in letters if each.property_object_id}
    flats = await object_views.several(connection, ids)
    reasons: dict[UUID | None, Sequence[Reason]] = {f.property_object_id: f.off_sale for f in flats}
    stages: dict[str, Stage] = {}
    unjudged = [each for each in letters if each.error_code in UNJUDGED and not each.closed_at]
    for object_id in ids.intersection(each.property_object_id for each in unjudged):
        stages |= await off_sale.doubts(connection, settings, object_id)
    doubting = await ids_by_fingerprint(connection, CHESSBOARD.name, list(stages))
    doubts = {letter_id: stages[key] for key, letter_id in doubting.items()}
    return [
        _for_letter(
            each,
            Circumstances(
                event_tenant_ids.get(each.id),
                reasons.get(each.property_object_id, ()),
                doubts.get(each.id),
            ),
        )
        for each in letters
    ]


def _for_letter(letter: Letter, known: Circumstances) -> Advice:
    own = str(letter.id)
    if letter.closed_at:
        return Advice("The letter is closed: there is nothing to do.", [], [])
    if letter.object_archived_at:
        text = "The object is archived for good: tell the CRM's team, and discard the letter."
        return Advice(text, [f'chessboard dlq discard {own} --reason "it is archived"'], [])
    remedy = _best_remedy(letter, known)
    if known.doubt:
        remedy.text = f"{_SALE_DOUBT if known.doubt is Stage.SALE else _HOLD_DOUBT} {remedy.text}"
    otherwise = _other_remedies(letter.consumer, letter.error_code, own, bool(known.doubt))
    if not any("dlq discard" in each for way in (remedy, *otherwise) for each in way.commands):
        discard = 'dlq discard {} --reason "it must not apply"'
        otherwise.append(_remedy("If the event should never apply:", (discard,), own))
    return Advice(remedy.text, remedy.commands, otherwise)


def _best_remedy(letter: Letter, known: Circumstances) -> Remedy:
    if letter.error_code == ErrorCode.TENANT_MISMATCH and (tenant_id := known.event_tenant_id):
        text = (
            "The event names another tenant. If the object has changed hands, move it, and the "
            "letter settles. Otherwise have a correct event sent, and discard this one."
        )
        move = f'objects move {{}} --to-tenant {tenant_id} --reason "it has changed hands"'
        return _remedy(text, (f"{move} --dry-run", move), str(letter.property_object_id))
    if found := _for_object(letter, known.off_sale):
        # All of the object's letters: a booking replayed without its cancellation holds for nobody.
        return _remedy(*found, f"--object {letter.property_object_id}")
    return _remedy(*_by_code(letter.consumer, letter.error_code, bool(known.doubt)), str(letter.id))


def _by_code(consumer: str, code: str, casts_doubt: bool) -> tuple[str, tuple[str, ...]]:
    if code == ErrorCode.INVALID and casts_doubt:
        return _INVALID_IN_DOUBT
    if code == ErrorCode.SET_ASIDE and consumer != CHESSBOARD.name:
        return _SET_ASIDE_FROM_A_DEAL
    return _BY_CODE.get(code, _OTHER)


def _other_remedies(consumer: str, code: str, selection: str, casts_doubt: bool) -> list[Remedy]:
    """A discard comes last, since it may put a sold object on sale."""
    ways: list[tuple[str, tuple[str, ...]]] = []
    if code == ErrorCode.INVALID:
        ways.append(("Once a release of this service can read it:", _REPLAY))
    if code == ErrorCode.SET_ASIDE and consumer == CHESSBOARD.name:
        ways.append(("If the event is known to be true:", _REPLAY))
    if code == ErrorCode.UNPROCESSABLE and casts_doubt:
        ways.append(("A newer export of the CRM answers it too:", _RECONCILE))
    if casts_doubt or code == ErrorCode.SET_ASIDE:
        risk = ", which may put its object on sale" * casts_doubt
        discard = _DISCARD[0], 'dlq discard {} --reason "it must not apply"'
        ways.append((f"If the CRM shows that it must not apply, discard it{risk}:", discard))
    return [_remedy(text, commands, selection) for text, commands in ways]


def _remedy(text: str, commands: tuple[str, ...], selection: str) -> Remedy:
    return Remedy(text, [f"chessboard {command.format(selection)}" for command in commands])


def _for_object(letter: Letter, reasons: Sequence[Reason]) -> tuple[str, tuple[str, ...]] | None:
    """For the causes whose repair depends on what the object is now."""
    flat, status = letter.property_object_id, letter.object_status
    by_state = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION, ErrorCode.NOT_FOUND
    if status is None or letter.error_code not in by_state:
        return None
    if letter.hold_deal_id not in (None, letter.deal_id):
        return _for_foreign_hold(letter)
    if letter.event_type not in _RELEASE_TYPES:
        # Doubt is no obstacle to the CRM.
        if status == Status.HIDDEN and any(each != Reason.DOUBT for each in reasons):
            is_the_lists = any(each in OF_THE_INVENTORY for each in reasons)
            who = "The developer's list" if is_the_lists else "A person"
            text = f"{who} keeps the object off sale: if the developer agrees to sell, unhide it."
            unhide = f"objects unhide {flat}{' --overrule-inventory' * is_the_lists}"
            return text, (f"{unhide} --dry-run", unhide)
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
