"""Every command that a runbook, a page or a message prints can be run as it stands."""

import re
import shlex
from html import unescape
from pathlib import Path
from uuid import uuid4

import pytest

from actors.objects.editing import editing
from domain.objects.crm_events import CHESSBOARD
from domain.objects.doubt import Stage
from domain.objects.snapshots import HeldSomehow
from domain.objects.statements import Archive, Hide
from ops.editor import Editor
from persistence.events import gaps
from persistence.rollbacks import notices
from persistence.service import pauses, webhooks
from tests.console.support import serve
from tests.dlq.support import A, B, refuse, stuck
from tests.support import crm
from tests.support.world import apply

ROOT = Path(__file__).parents[2]
SERVERS = "run", "api", "demo", "local", "schemas"
"""Their commands would not end, or would write to the checkout, so only their words are checked."""


@pytest.fixture
async def run(world, chessboard):
    """Gives the result of a printed command, in which FILE and TIME are the reader's own."""
    await world.create_topics()
    flat, file = await world.add_flat(), world.settings.home / "export.csv"
    file.write_text(
        f"PropertyObjectId,TenantId,ProjectId,Status\n{flat},{crm.TENANT},{crm.PROJECT},Free"
    )

    async def run(command, **values):
        values = {"FILE": file, "TIME": crm.at(crm.now()).isoformat()} | values
        words = [values.get(word, word) for word in shlex.split(command)[1:]]
        return await chessboard(*words, *["--help"] * (words[0] in SERVERS))

    return run


async def test_the_commands_of_the_runbooks_and_of_messages_are_whole(world, run):
    flat = await stuck(world, world.shard())
    (letter,) = await world.open_letters()
    runbooks = (ROOT / "docs/runbooks.md").read_text()
    source = "".join(path.read_text() for path in (ROOT / "ops").rglob("*.py"))
    found = re.findall(r"^ *(chessboard .+)$", runbooks, re.MULTILINE)
    found += re.findall(r"`(chessboard [a-z][^`]+)`", runbooks.replace("\n", " "))
    names = set(re.findall(r'`(chessboard [a-z -]+)[^`"]*`', source))
    values = {"FLAT": flat, "HOLDER": A, "LETTER": letter["id"], "CODE": "hold-mismatch"}
    values |= {"START": "2h", "END": "1h", "ID": 1, "TEXT": "checked", "NAME": "shop"}
    assert min(len(found), len(names)) > 15

    for command in dict.fromkeys(found):
        ran = await run(command, **values)
        assert ran.code in (0, 1), (command, ran.err)
    for name in names:
        assert (await run(f"{name.partition(' --')[0]} --help")).code == 0, name


async def a_lost_release(world, shard):
    await stuck(world, shard)


async def a_foreign_release(world, shard):
    await stuck(world, shard, lambda flat: crm.cancelled(flat, B, 10))


async def another_tenant(world, shard):
    await apply(shard, crm.created(await world.add_flat(), A, 0, TenantId=uuid4()))


async def a_hidden_flat(world, shard):
    await apply(shard, crm.created(await world.add_flat("Hidden"), A, 0))


async def a_sold_flat(world, shard):
    await apply(shard, crm.created(await world.add_flat("Sold"), A, crm.now(1)))


async def say(world, flat, statement):
    connection = await world.connect()
    async with (
        connection.transaction(),
        editing(connection, world.settings, [flat], Editor("anna")) as (edit,),
    ):
        edit.say(statement)
    await connection.close()


async def a_flat_hidden_by_hand(world, shard):
    await say(world, flat := await world.add_flat(), Hide())
    await apply(shard, crm.created(flat, A, crm.now(1)))


async def an_archived_flat(world, shard):
    await say(world, flat := await world.add_flat(), Archive())
    await apply(shard, crm.created(flat, A, crm.now(1)))


async def commands_on(site, path):
    return list(map(unescape, re.findall(r"<code[^>]*>(chessboard [^<]+)", await site.html(path))))


@pytest.mark.parametrize(
    "trouble",
    [
        *(a_lost_release, a_foreign_release, another_tenant, a_sold_flat),
        *(a_hidden_flat, a_flat_hidden_by_hand, an_archived_flat),
    ],
)
async def test_a_letters_commands_close_it(world, chessboard, run, trouble):
    await trouble(world, world.shard())
    (letter,) = await world.open_letters()
    shown = await chessboard("dlq", "show", letter["id"], "--json")
    async with serve(world.settings) as site:
        on_page = await commands_on(site, f"/letters/{letter['id']}")
        of_cause = await commands_on(site, "/letters")
    repair = shown.json["Advice"]["Commands"]
    assert on_page[: len(repair)] == repair != []

    for command in (*(each for each in of_cause if "--reason" not in each), *repair):
        ran = await run(command)
        assert ran.code == 0, (command, ran.err)
    assert await world.open_letters() == []
    for command in (*on_page, *of_cause):
        assert (await run(command)).code != 2, command


async def an_invalid_hold(world, shard, flat):
    await apply(shard, crm.created(flat, A, 0, ReserveExpiresAt="soon"))


async def a_sale_set_aside(world, shard, flat):
    await shard.set_aside([CHESSBOARD.read(crm.completed(flat, A, 0).record())], "it is suspect")


async def half_a_row(world, shard, flat):
    await say(world, flat, HeldSomehow(as_of=crm.at(0), stage=Stage.BOOKING, agrees=False))


@pytest.mark.parametrize(
    ("trouble", "about", "answers"),
    [
        (an_invalid_hold, "a hold", ["reconcile", "discard"]),
        (a_sale_set_aside, "a sale", ["reconcile", "replay", "discard"]),
        (half_a_row, "a hold", ["reconcile", "discard"]),
    ],
)
async def test_each_advised_answer_ends_a_doubt(world, run, trouble, about, answers):
    shard = world.shard()
    async with serve(world.settings) as site, world.running():
        for answer in answers:
            await trouble(world, shard, flat := await world.add_flat())
            (letter,) = await world.open_letters()
            page = f"/letters/{letter['id']}"
            assert await site.says(page, f"It casts doubt: it may be about {about}")
            on_page, of_cause = await commands_on(site, page), await commands_on(site, "/letters")
            assert "discard" not in on_page[0] + of_cause[0]
            assert (trouble is half_a_row) == ("replay" not in str(on_page))

            export = world.settings.home / "answer.csv"
            export.write_text(f"PropertyObjectId,Status\n{flat},Free\n")
            for command in (each for each in on_page if f" {answer} " in each):
                ran = await run(command, FILE=export)
                assert ran.code in (0, "--apply" not in command), (command, ran.err)
            assert await world.open_letters() == []
            assert (await world.flat(flat))["status"] == ("Sold" if answer == "replay" else "Free")
        for command in (*on_page, *of_cause):
            assert (await run(command)).code != 2, command


async def test_the_commands_that_are_written_into_the_pages_succeed(world, run):
    pages = "".join(path.read_text() for path in (ROOT / "ops/console/templates").iterdir())
    commands = set(re.findall(r"<code>(chessboard [^<]+)", pages))
    assert len(commands) > 3
    for command in commands:
        ran = await run(command, TEXT=crm.PROJECT)
        # These two exit with 1 here, since no service runs.
        assert ran.code in (0, command.split()[1] in ("status", "doctor")), (command, ran.err)


@pytest.mark.parametrize("choice", ["Command", "Otherwise"])
async def test_the_commands_of_whatever_needs_a_person_succeed(world, chessboard, run, choice):
    shard, connection = world.shard(), await world.connect()
    terminated, twice, unknown = await world.add_flat(), await world.add_flat(), uuid4()
    await stuck(world, shard)
    await refuse(shard, unknown, crm.created(unknown, A, 0))
    sales = [crm.completed(flat, A, 0) for flat in (terminated, twice)]
    after = crm.deal_cancelled(terminated, A, 5), crm.completed(twice, B, 5)
    await apply(shard, *sales, *after, crm.created(uuid4(), A, 0))
    await gaps.add(connection, "chessboard", ("bookings", 2), gaps.Cause.RECORDS_DELETED, 5, 9)
    await notices.raise_rollback(connection, crm.at(0), crm.at(1))
    await webhooks.add(connection, "a shop", "http://127.0.0.1:9/", None)
    await connection.execute("update webhooks set paused_at = now()")
    for brake in pauses.Brake:
        await pauses.begin(connection, brake, Editor("anna"), "checking")
    await connection.close()

    items = (await chessboard("status", "--json")).json["Attention"]

    assert len(items) > 10
    for command in filter(None, (item[choice] for item in items)):
        ran = await run(command)
        assert ran.code == 0, (command, ran.err)
