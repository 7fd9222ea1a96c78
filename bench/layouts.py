"""The cost of reading one event in each layout and key style: `python -m bench.layouts`."""

import re
from collections.abc import Callable
from functools import partial
from timeit import timeit
from uuid import uuid4

import msgspec

from domain.objects.crm_events import CHESSBOARD, BookingCreated
from domain.wire.layout import Layout
from domain.wire.messages import Record
from domain.wire.packing import Packer
from infra.clock import utc_now
from infra.layouts import presets
from ops.terminal.output import print_table

_CALLS = 100
_ROUNDS = 200
_STYLES: dict[str, Callable[[bytes], bytes]] = {
    "PascalCase": lambda key: key,
    "camelCase": lambda key: key[:1].lower() + key[1:],
    "snake_case": lambda key: re.sub(rb"(?<=[a-z])(?=[A-Z])", b"_", key).lower(),
}


def _record(name: str, layout: Layout, spell: Callable[[bytes], bytes]) -> Record:
    now = utc_now()
    ids = {key: uuid4() for key in ("PropertyObjectId", "DealId", "TenantId", "BookingId")}
    value = msgspec.json.encode(
        {
            "MessageId": uuid4(),
            "CreatedAt": now,
            "Version": 1,
            "AggregateId": ids["BookingId"],
            "AggregateType": "Booking",
            "CorrelationId": uuid4(),
            "Payload": ids | {"ReserveExpiresAt": now},
        }
    )
    if name == "pin":
        record = Record(BookingCreated.topic, 0, 0, None, value, [])
    else:
        packed = Packer(layout, BookingCreated.topic).pack(value, [])
        record = Record(BookingCreated.topic, 0, 0, None, *packed)
    if name == "cap":
        headers = dict(record.headers) | {"cap-msg-id": b"1898765432109876543"}
        record = msgspec.structs.replace(record, headers=list(headers.items()))
    spelled = re.sub(rb'\w+(?=\\?":)', lambda key: spell(key[0]), record.value or b"")
    return msgspec.structs.replace(record, value=spelled)


def main() -> None:
    """The best of many short rounds, taken in turn, so that a busy machine favours none."""
    calls = {}
    for name, layout in presets().items():
        for style, spell in _STYLES.items():
            consumer, record = CHESSBOARD.in_layout(layout), _record(name, layout, spell)
            calls[name, style] = partial(consumer.read, record), partial(consumer.address, record)
    best_us = {case: [float("inf")] * 2 for case in calls}
    for _ in range(_ROUNDS):
        for case, pair in calls.items():
            took_us = [timeit(call, number=_CALLS) / _CALLS * 1e6 for call in pair]
            best_us[case] = list(map(min, best_us[case], took_us))
    pin_us = best_us["pin", "PascalCase"][0]
    print_table(
        ["Layout", "Keys", "Read, µs", "Over pin", "Address, µs"],
        [
            (*case, f"{read:.1f}", f"{read / pin_us:.2f}", f"{address:.1f}")
            for case, (read, address) in best_us.items()
        ],
    )


if __name__ == "__main__":
    main()
