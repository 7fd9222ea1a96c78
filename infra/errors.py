"""The error that is shown to a person as a message, without a traceback."""


class UserError(Exception):
    """Something the person can put right. The text says what is wrong and what to do."""
