"""A reader's terminal, on a test's world.

Bash runs what is typed, except `chessboard`, which runs in this process to spare its start-up.
"""

import asyncio
import io
import os
import re
import sys
from contextlib import AsyncExitStack, redirect_stderr
from pathlib import Path
from unittest.mock import patch

from actors.consumers import REPOSITORIES
from ops.service.process import environment_of
from tests.api.support import serve
from tests.support.jobs import announce
from tests.support.programs import debian_program

API = "http://127.0.0.1:8701"
_SENDS_EVENTS = re.compile(r"events send|resume|deals|documents")


class Terminal(AsyncExitStack):
    def __init__(self, world, chessboard):
        super().__init__()
        self._world, self._chessboard = world, chessboard
        self._api, self._consumers, self._is_paused = API, [], False
        programs = sys.executable, *(debian_program(n, f"usr/bin/{n}") for n in ("curl", "jq"))
        folders = *(str(Path(each).parent) for each in programs), os.environ["PATH"]
        self._variables = {"PATH": ":".join(folders)}

    async def type(self, command):
        """Gives the exit status, and all that was printed."""
        command = command.replace(API, self._api)
        if assigned := re.fullmatch(r"(?:export )?(\w+)=(.+)", command, re.DOTALL):
            name, value = assigned.groups()
            code, printed = await self._pipe(value[2:-1] if value[:2] == "$(" else f"echo {value}")
            self._variables[name] = printed.splitlines()[0] if code == 0 else ""
            return code, printed * bool(code)
        if command.endswith("&"):
            return await self._start(command)
        code, printed = await self._pipe(command)
        if braked := re.match("chessboard (pause|resume) ", command):
            self._is_paused = braked[1] == "pause"
        if _SENDS_EVENTS.search(command) and not self._is_paused:
            for name in self._consumers:
                await self._world.settled(REPOSITORIES[name].consumer)
        prefix = self._world.settings.kafka_prefix
        return code, printed.replace(prefix, "").replace(self._api, API)

    async def _start(self, command):
        world = self._world
        if command.startswith("chessboard api "):
            self._api = (await self.enter_async_context(serve(world))).url
        else:
            assert command.startswith("chessboard run ")
            self._consumers = ["chessboard", *re.findall(r"--with (\w+)", command)]
            world.configure(layout=self._variables.get("CHESSBOARD_LAYOUT", "pin"))
            await self.enter_async_context(world.running(*self._consumers, shards=1))
            await announce(world)
            await world.settled()
        return 0, ""

    async def _pipe(self, command):
        """As in a shell, standard error passes the later stages by."""
        worst, text, errors = 0, "", ""
        *earlier, last = re.split(r" \|\s+(?=chessboard|grep|head|jq)", command)
        for stage in earlier:
            code, text, said = await self._run(stage, text)
            worst, errors = worst or code, errors + said
        code, text, said = await self._run(last, text, is_last=True)
        return worst or code, text + said + errors

    async def _run(self, command, given, *, is_last=False):
        if not command.startswith("chessboard "):
            return await self._bash(command, given)
        _, words, _ = await self._bash(rf"printf '%s\0' {command}", "")
        with (
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode()))),
            redirect_stderr(sys.stdout if is_last else sys.stderr),
        ):
            return await self._chessboard(*words.split("\0")[1:-1], **self._variables)

    async def _bash(self, command, given):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        environment = environment_of(self._world.settings) | self._variables | {"no_proxy": "*"}
        shell = await asyncio.create_subprocess_exec(
            "bash", "-uc", command, env=environment, **pipes
        )
        printed, errors = await shell.communicate(given.encode())
        return shell.returncode, printed.decode(), errors.decode()
