import json

import pytest

from infra import kafka
from infra.errors import UserError
from ops.files.events import MAX_MESSAGE_BYTES, read_events
from ops.servers.topics import create_topics

TOPIC = "pin.crm.deal-completed.v1"
ENVELOPE = '{"aggregateId":"K",  "Payload": {"Price": {"Amount": 7654321.50}, "Note": "é\u2028"}}'
GOOD = f'{{"Topic": "{TOPIC}", "Value": {ENVELOPE}}}'


@pytest.fixture
def file(tmp_path):
    def file(*lines):
        (path := tmp_path / "events.jsonl").write_bytes("\r\n".join(lines).encode())
        return path

    return file


async def test_envelopes_go_byte_for_byte_and_only_if_every_topic_exists(world, command, file):
    await create_topics(world.settings, [TOPIC], partitions=1)
    with pytest.raises(UserError, match=r"no topic .*pin\.typo"):
        await command("events", "send", file(GOOD, '{"Topic": "pin.typo", "Value": {}}'))
    async with kafka.admin(world.settings) as admin:
        assert world.settings.kafka_prefix + "pin.typo" not in await admin.list_topics()

    invalid = f'{{"topic": "{TOPIC}", "VALUE": [1], "headers": {{"a": "б", "b": null}}}}'
    done = await command("events", "send", file("\ufeff" + GOOD, "", invalid), "--json")

    assert json.loads(done.stdout) == {"Sent": 2, "Topics": {TOPIC: 2}}
    assert [(each.key, each.value, list(each.headers)) for each in await world.read(TOPIC)] == [
        (b"K", ENVELOPE.encode(), []),
        (None, b"[1]", [("a", "б".encode()), ("b", None)]),
    ]


def test_each_misshapen_line_is_reported_without_its_content(file):
    bad = [
        GOOD[:-1],
        f"[{GOOD}]",
        ENVELOPE,
        GOOD.replace(TOPIC, "a b"),
        GOOD.replace("Value", "Body"),
        GOOD[:-1] + ', "Headers": {"Amount": 7654321}}',
        GOOD.replace("é", "x" * MAX_MESSAGE_BYTES),
    ]
    with pytest.raises(UserError) as refusal:
        read_events(file(GOOD, *bad))
    faults = str(refusal.value).split("\n")[:-1]
    assert [fault.partition(":")[0] for fault in faults] == [f"line {n}" for n in range(2, 9)]
    assert "7654321" not in str(refusal.value)
