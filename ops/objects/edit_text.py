"""The results of edits, as the `objects` commands print them."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from ops.objects.edits import Edited, Effect
from ops.terminal.output import print_json, print_record, print_rows, say

_COLUMNS = "PropertyObjectId", "Section", "Number", "Outcome", "FromStatus", "Status", "Reason"
_DRY_RUN = "Dry run, nothing was changed"


def print_one(edited: Edited, user_id: UUID, dry_run: bool, as_json: bool) -> None:
    record = {
        "PropertyObjectId": edited.property_object_id,
        "FromStatus": edited.from_status,
        "Status": edited.status,
        "Sequence": edited.sequence,
        "UpdatedByUserId": user_id,
        "ProjectId": edited.project_id,
        "TenantId": edited.tenant_id,
        "OffSale": edited.off_sale,
        "Price": edited.price,
    }
    print_record(record, as_json)
    if edited.letters_closed:
        say(f"Dead letters closed: {edited.letters_closed}.")
    if dry_run:
        say(f"{_DRY_RUN}.")


def print_many(results: Sequence[Edited], dry_run: bool, as_json: bool) -> None:
    """The table has the refused objects first, and leaves out those that needed no change."""
    counts = Counter(each.outcome for each in results)
    letters_closed = sum(each.letters_closed for each in results)
    left = Counter(reason for each in results for reason in each.off_sale)
    if as_json:
        totals = {effect.title(): counts[effect] for effect in Effect} | {"OffSale": left}
        print_json(
            {"DryRun": dry_run, **totals, "LettersClosed": letters_closed, "Objects": results}
        )
        return
    shown = (Effect.REFUSED, Effect.CHANGED)
    rows = [each for effect in shown for each in results if each.outcome is effect]
    print_rows(rows, as_json=False, columns=_COLUMNS)
    summary = ", ".join(f"{counts[effect]:,} {effect}" for effect in Effect if counts[effect])
    if letters_closed:
        summary += f"; dead letters closed: {letters_closed:,}"
    say(f"{_DRY_RUN}: {summary}." if dry_run else f"{summary}.")
    if left:
        say(f"Reasons that stand: {', '.join(f'{why} {n:,}' for why, n in left.items())}.")
