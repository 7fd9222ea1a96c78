"""What goes wrong with the Postgres server. Each fault gives the time that recovery began."""

import asyncio
import os
import shutil
import time
from contextlib import suppress
from random import Random
from urllib.parse import urlsplit

from chaos.proxy import Proxy
from chaos.restarts import start_again
from chaos.rig import Rig, administer
from chaos.rollbacks import Rollback
from ops.loadtest.outages import persist
from ops.local.processes import Command, run_step

_LASTS_S = (1.0, 2.5)
_POLL_S = 0.1
_READ_ONLY = "default_transaction_read_only"
_RELOAD = "select pg_reload_conf()"


class PostgresFaults:
    def __init__(self, rig: Rig, random: Random) -> None:
        self.rollbacks: list[Rollback] = []
        self.no_rollback = asyncio.Lock()
        """What its holder writes stays written."""
        self._rig = rig
        self._servers = rig.servers
        self._random = random
        self._turn = asyncio.Lock()

    async def crash(self) -> float:
        async with self._turn:
            await asyncio.to_thread(self._servers.postgres.kill)
            await start_again(self._servers.postgres)
        return time.time()

    async def promote_a_lagging_replica(self) -> float:
        """Its link to the primary goes silent, the primary works on, and is then lost for good."""
        servers = self._servers
        async with self.no_rollback, self._turn:
            link = Proxy(servers.postgres.port)
            async with link.serving():
                began_at, replica = time.time(), servers.new_replica(link.port)
                await asyncio.to_thread(replica.start)
                await self._until("select from pg_stat_replication where state = 'streaming'")
                link.silence()
                await self._let_work_pile_up()
                await asyncio.to_thread(servers.destroy, servers.postgres)
            servers.postgres = replica
            await administer(servers, "select pg_promote()")
            self._rig.proxy.postgres_port = self._rig.own_proxy.postgres_port = replica.port
            self.rollbacks.append(Rollback(began_at, time.time()))
        return time.time()

    async def restore_a_dump(self) -> float:
        """The dump is restored beside the database and then takes its name, under the service."""
        servers, dump = self._servers, self._servers.home / "dump"
        name = urlsplit(self._rig.settings.postgres_dsn.get_secret_value()).path.removeprefix("/")
        async with self.no_rollback, self._turn:
            began_at = time.time()
            await self._run("pg_dump", name, "--format=custom", "--compress=0", f"--file={dump}")
            await administer(servers, "create database restored")
            await self._run("pg_restore", "restored", "--single-transaction", str(dump))
            await self._let_work_pile_up()
            await administer(
                servers,
                f"drop database {name} with (force)",
                f"alter database restored rename to {name}",
            )
            self.rollbacks.append(Rollback(began_at, time.time()))
        return time.time()

    async def fill_the_disk(self) -> float:
        """A statement that needs room fails. If the write-ahead log needs it, Postgres stops."""
        disk = self._servers.disk
        assert disk is not None
        async with self._turn:
            postgres, ballast = self._servers.postgres, disk / "ballast"
            try:
                with ballast.open("wb") as file, postgres.log_path.open("rb") as log:
                    log.seek(0, os.SEEK_END)
                    while b"No space left on device" not in log.read():
                        size = ballast.stat().st_size
                        with suppress(OSError):  # Nothing is free, or less than a moment ago.
                            free = shutil.disk_usage(disk).free
                            await asyncio.to_thread(os.posix_fallocate, file.fileno(), size, free)
                        await asyncio.sleep(_POLL_S)
                await self._let_it_last()
            finally:
                ballast.unlink()
            await start_again(postgres)
        return time.time()

    async def turn_read_only(self) -> float:
        """As a managed Postgres does when its storage runs low."""
        async with self._turn:
            await administer(self._servers, f"alter system set {_READ_ONLY} = on", _RELOAD)
            await self._let_it_last()
            await administer(self._servers, f"alter system reset {_READ_ONLY}", _RELOAD)
        return time.time()

    async def _let_it_last(self) -> None:
        await asyncio.sleep(self._random.uniform(*_LASTS_S))

    async def _let_work_pile_up(self) -> None:
        """Until the chessboard has counted more events as done, so that there are some to lose."""
        await self._let_it_last()
        await self._until(
            "select from positions where consumer = 'chessboard' and moved_at > to_timestamp($1)",
            time.time(),
        )
        await asyncio.sleep(_POLL_S)  # For the group's offsets to follow.

    async def _until(self, query: str, *arguments: object) -> None:
        async def finds_a_row() -> bool:
            async with self._rig.database.connection() as connection:
                return bool(await connection.fetch(query, *arguments))

        while not await persist(finds_a_row):
            await asyncio.sleep(_POLL_S)

    async def _run(self, program: str, database: str, *arguments: str) -> None:
        postgres = self._servers.postgres
        dsn = f"{postgres.dsn.rpartition('/')[0]}/{database}"
        command: Command = [postgres.program(program), f"--dbname={dsn}", *arguments]
        await asyncio.to_thread(run_step, command, f"{program} failed.")
