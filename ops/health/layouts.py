"""What `doctor` says about the layouts."""

from collections.abc import Collection

from infra.errors import UserError
from infra.layouts import with_layouts_read
from infra.settings import Settings
from ops.events.inspection import inspect_topics
from ops.events.text import advice, verdict
from ops.health.check import Check

_NAME = "layout"
_RECORDS_PER_PARTITION = 10


async def layout_checks(settings: Settings, consumers: Collection[str]) -> list[Check]:
    """For a broker that answers. A few bad records are for the dead letters to report."""
    try:
        with_layouts_read(settings)
        found = await inspect_topics(settings, consumers, _RECORDS_PER_PARTITION)
    except UserError as error:
        return [Check(_NAME, "failed", str(error), "Correct it, then run `doctor` again.")]
    if not found.refused:
        return [Check(_NAME, "ok", verdict(found))]
    fix = f"{advice(found)} `chessboard events inspect` gives the reasons."
    is_wrong = found.read < found.refused and (found.suggested or not found.read)
    return [Check(_NAME, "failed" if is_wrong else "warning", verdict(found), fix)]
