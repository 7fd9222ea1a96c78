"""Why an object is off sale, apart from a hold or a sale. It is Free only when none stands."""

from enum import StrEnum


class Reason(StrEnum):
    """Each party adds and lifts only its own."""

    HIDE = "Hide"
    """A person, a snapshot or an outside writer has hidden this object."""
    PROJECT_HIDE = "ProjectHide"
    """A person has hidden its project, or a part of it."""
    WITHDRAWN = "Withdrawn"
    """The inventory has taken it off sale."""
    SELLERS_HOLD = "SellersHold"
    """The inventory has it held, and not for a deal of the CRM."""
    UNLISTED = "Unlisted"
    """The inventory's complete list lacks it."""
    DOUBT = "Doubt"
    """An open letter may be about a hold or a sale."""
    ARCHIVED = "Archived"


OF_THE_INVENTORY = Reason.WITHDRAWN, Reason.SELLERS_HOLD, Reason.UNLISTED
OF_PEOPLE = Reason.HIDE, Reason.PROJECT_HIDE
"""Those that `unhide` lifts, and an outside writer who frees a Hidden object."""
