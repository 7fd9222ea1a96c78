"""The ids of one run: UUIDs that no other run has, each ending in the number that it stands for."""

import secrets
import time
from uuid import UUID

NUMBER_DIGITS = 12


class Series:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.template = f"{prefix}%0{NUMBER_DIGITS}x"

    def __getitem__(self, number: int) -> UUID:
        return UUID(self.template % number)


class Ids:
    """They are laid out as version 7 UUIDs, as the CRM's are."""

    def __init__(self) -> None:
        now, salt = f"{time.time_ns() // 1_000_000:012x}", secrets.token_hex(3)
        tenants, self.projects, self.objects, self.deals, self.bookings, self.messages = (
            Series(f"{now[:8]}-{now[8:]}-7{salt[:3]}-8{salt[3:5]}{kind}-") for kind in range(6)
        )
        self.tenant = tenants[0]


def number_of(id: object) -> int:
    return int(str(id)[-NUMBER_DIGITS:], 16)
