"""Why an object is off sale, in words, each reason with the command that lifts it."""

from uuid import UUID

from actors.objects.editing import look_at
from domain.objects.doubt import Stage
from domain.objects.reasons import Reason
from domain.wire.envelope import Wire
from infra.settings import Settings
from persistence.database import Connection
from persistence.views.object_views import ObjectView

_UNHIDE = "chessboard objects unhide {flat}"
_OVERRULE = f"{_UNHIDE} --overrule-inventory"
_LIFTED_BY_A_LIST = (
    "A list that says Free lifts this, and so does this command, which also lifts any hide."
)
EXPLANATIONS: dict[Reason, tuple[str, str | None]] = {
    Reason.HIDE: ("A person has hidden it.", _UNHIDE),
    Reason.PROJECT_HIDE: (
        "A person has hidden its project. This command lifts that for this object alone, and "
        "`unhide --project` for all.",
        _UNHIDE,
    ),
    Reason.WITHDRAWN: (f"The developer's list has it off sale. {_LIFTED_BY_A_LIST}", _OVERRULE),
    Reason.SELLERS_HOLD: (
        f"The developer's list has it held outside the CRM. {_LIFTED_BY_A_LIST}",
        _OVERRULE,
    ),
    Reason.UNLISTED: (f"The developer's complete list lacks it. {_LIFTED_BY_A_LIST}", _OVERRULE),
    Reason.DOUBT: (
        "A dead letter may be about a hold or a sale. A replay, a correction, a reconciliation or "
        "a discard closes the letter, and lifts this.",
        "chessboard dlq list --object {flat}",
    ),
    Reason.ARCHIVED: ("An operator has archived it. Nothing lifts this.", None),
}


class WhyOffSale(Wire):
    reason: Reason
    text: str
    command: str | None


def explained(flat: ObjectView) -> list[WhyOffSale]:
    found = []
    for reason in flat.off_sale:
        text, command = EXPLANATIONS[reason]
        command = command and command.format(flat=flat.property_object_id)
        found.append(WhyOffSale(reason, text, None if flat.archived_at else command))
    return found


async def doubts(connection: Connection, settings: Settings, object_id: UUID) -> dict[str, Stage]:
    """By fingerprint, the object's open letters that cast doubt, and what each may be about."""
    edits = await look_at(connection, settings, [object_id])
    return {each.key: each.stage for edit in edits for each in edit.flat.doubts}
