"""A housing complex of a real size: eight sections of 25 floors, and a car park under the first."""

from random import Random
from uuid import UUID

from tests.support import crm

_LAYOUT = ((2, 58.4), (1, 38.2), (0, 26.5), (1, 41.0), (3, 84.7))
"""Each floor's flats, by rooms and area."""
_STATUS_WEIGHTS = {"Free": 42, "Sold": 34, "Reserved": 11, "Booked": 11, "Hidden": 2}


def _places():
    number = 0
    for section in range(1, 9):
        for floor in range(1, 26):
            for rooms, area in _LAYOUT:
                number += 1
                building, price = f"Корпус {(section + 3) // 4}", area * (230 + 2 * floor) * 1000
                yield building, f"Секция {section}", floor, str(number), rooms, area, round(price)
    for number in range(1001, 1301):
        yield "Корпус 1", "Секция 1", -1, f"М/М-{number}", None, 13.3, 1_450_000


async def add_estate(world):
    random = Random(1)
    rows = [
        (
            UUID(int=random.getrandbits(128), version=4),
            *random.choices(list(_STATUS_WEIGHTS), _STATUS_WEIGHTS.values()),
            *place,
        )
        for place in _places()
    ]
    await world.sql("insert into projects (id, name) values ($1, 'Северный парк')", crm.PROJECT)
    await world.sql(
        """
        with new (id, status, building, section, floor, number, rooms, area, price) as (
            select * from unnest($3::uuid[], $4::text[], $5::text[], $6::text[], $7::int[],
                                 $8::text[], $9::int[], $10::float8[], $11::float8[])
        )
        insert into objects (
            id, tenant_id, project_id, section, floor, number, status, status_changed_at,
            status_source, hold_deal_id, reserved_until, booked_until, sold_at, updated_by_user_id,
            building, rooms, area, price, kind
        )
        select id, $1, $2, section, floor, number, status, now(), 'Crm',
               case when status in ('Reserved', 'Booked') then gen_random_uuid() end,
               case when status = 'Reserved' then now() + random() * interval '1 day' end,
               case when status = 'Booked' then now() + random() * interval '9 days' end,
               case when status = 'Sold' then now() end, gen_random_uuid(),
               building, rooms, area, price, case when rooms is null then 'Parking' end
        from new
        """,
        crm.TENANT,
        crm.PROJECT,
        *zip(*rows, strict=True),
    )
    await world.adopt()
