"""The manual's Python program, as a user runs it: with the local stack, and no setting."""

import os
import subprocess
import sys
from pathlib import Path

from persistence.connection.dsn import LOCAL_DSN_FILE

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/deals-and-documents.md").read_text()
EXAMPLE = PAGE.partition("```python deal.py\n")[2].partition("```")[0]


def run(home):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CHESSBOARD_")}
    environment |= {"CHESSBOARD_HOME": str(home), "PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "-c", EXAMPLE], env=environment, capture_output=True, text=True
    )


async def test_a_program_with_no_settings_reaches_the_local_stack(world, stack, tmp_path):
    assert "chessboard local up" in run(tmp_path).stderr
    stack.postgres.start()
    written = stack.postgres.directory / LOCAL_DSN_FILE
    assert (written.read_text(), written.stat().st_mode & 0o077) == (stack.postgres_dsn, 0)
    # The stack is shared, so the program gets a home like it that leads to this test's database.
    own = tmp_path / written.relative_to(stack.home)
    own.parent.mkdir()
    own.write_text(world.settings.postgres_dsn.get_secret_value())

    ran = run(tmp_path)

    assert (ran.stderr, ran.stdout.splitlines()) == (
        "",
        ["Draft Uploaded", "Refused: the deal is Draft; only a deal in Application can be booked"],
    )
    assert await world.count("documents") == 1
