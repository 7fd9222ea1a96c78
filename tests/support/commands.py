"""The `chessboard` entry point, run in a thread of the test's process: no start-up cost."""

import asyncio
import json
import os
import sys
from functools import cache
from typing import NamedTuple

import pytest
import typer.main

from ops.cli.main import main
from ops.service.process import environment_of

_built_once = cache(typer.main.get_command)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def chessboard(world, capsys):
    """Call it with a command's words. A keyword is an environment variable."""

    def run():
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    async def command(*words, **environment):
        with pytest.MonkeyPatch.context() as patch:
            wanted = environment_of(world.settings) | environment
            for name in set(os.environ) - set(wanted):
                patch.delenv(name)
            for name, value in wanted.items():
                patch.setenv(name, value)
            patch.setattr(typer.main, "get_command", _built_once)
            patch.setattr(sys, "argv", ["chessboard", *map(str, words)])
            code = await asyncio.to_thread(run)
        return Ran(code, *capsys.readouterr())

    return command
