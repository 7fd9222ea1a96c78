"""The person behind an edit, an import or a discard."""

import os
import pwd
from typing import Self
from uuid import UUID, uuid5

from domain.edits import Action
from domain.objects.property_object import SYSTEM_USER_ID
from domain.outcomes import Outcome
from domain.steps import Origin, Step
from domain.text import checked_text
from infra.errors import UserError

MAX_AUTHOR_CHARS = 200
_PEOPLE = UUID("5f0c7f0e-6a53-4c0b-9d55-0c4e55b0a2d1")


class Editor:
    """Who makes a change: a user's GUID, or a name, which always maps to the same GUID.

    The name is taken on trust, so `login` is stored beside it: the account that runs the process.
    """

    def __init__(self, name: str) -> None:
        self.name = checked_text(name, "an author (--by)", MAX_AUTHOR_CHARS)
        self.login: str | None = account()
        try:
            self.user_id = UUID(self.name)
        except ValueError:
            self.user_id = uuid5(_PEOPLE, self.name)
        # Under the consumer's own id, the change would pass for one that it had already seen.
        if self.user_id == SYSTEM_USER_ID or not self.user_id.int:
            raise UserError(f"{self.name} is not a person's id. Name yourself with --by.")

    @classmethod
    def for_token(cls, name: str, person: str | None) -> Self:
        """A program that calls the API. The person for whom it acts takes the login's place."""
        editor = cls(name)
        editor.login = (
            checked_text(person, "a person's name (X-On-Behalf-Of)", MAX_AUTHOR_CHARS)
            if person
            else None
        )
        return editor

    def note(
        self,
        action: Action,
        reason: str,
        entity_id: UUID | None = None,
        deal_id: UUID | None = None,
    ) -> Step:
        """A step that changes no object: for the service's log, and an entity's history."""
        return Step(
            entity_id=entity_id,
            origin=Origin.EDIT,
            outcome=Outcome.APPLIED,
            reason=reason,
            edit=action,
            author=self.name,
            login=self.login,
            deal_id=deal_id,
        )


def checked_reason(reason: str | None) -> str:
    return "" if reason is None else checked_text(reason, "a reason (--reason)")


def account() -> str:
    """Not `getpass.getuser`, which believes whatever USER is set to."""
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return f"uid {os.getuid()}"
