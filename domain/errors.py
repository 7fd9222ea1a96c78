"""The refusal that the rules of flats, deals and documents share."""


class RefusedError(Exception):
    """The change is not allowed in the present state. The text says why."""
