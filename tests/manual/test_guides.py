"""Each guide is typed into a terminal from top to bottom, and prints what it says that it prints.

A `console` block is run. A block that names a file after its language is saved under that name.
With UPDATE_MANUAL=1, the page gets what was printed.
"""

import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from actors.consumers import REPOSITORIES
from ops import editor
from tests.manual.terminal import Terminal

ROOT = Path(__file__).parents[2]
GUIDES = [page for page in sorted(ROOT.glob("docs/*.md")) if "```console" in page.read_text()]

_BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_TYPED = re.compile(r"^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_CHANGES_WITH_EACH_RUN = re.compile(
    r"""[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}
    | \d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?(Z|\+00:00)?)?
    | (?<=Secret)\s+\S+ | (?<="Next":\ )"[^"]+"
    """,
    re.VERBOSE,
)


def stable_words(printed):
    return _CHANGES_WITH_EACH_RUN.sub("*", printed).split()


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
async def test_a_guide_prints_what_it_says(page, world, chessboard, tmp_path, monkeypatch):
    for folder in ("docs", "ops"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOGNAME", "operator")
    account = SimpleNamespace(pw_name="operator")
    monkeypatch.setattr(editor, "pwd", SimpleNamespace(getpwuid=lambda _: account))
    text = updated = page.read_text()
    await world.create_topics(*REPOSITORIES if re.search("--with|inspect", text) else ())

    async with Terminal(world, chessboard) as terminal:
        for language, file, block in _BLOCK.findall(text):
            if file:
                Path(file).write_text(block)
            if language != "console":
                continue
            transcript = ""
            for typed, expected in _TYPED.findall(block):
                command, _, fails = typed.partition("  # exits ")
                code, printed = await terminal.type(command)
                assert code == int(fails or 0), (command, printed)
                if not os.environ.get("UPDATE_MANUAL"):
                    assert stable_words(printed) == stable_words(expected), (command, printed)
                lines = f"$ {typed}", *printed.splitlines()
                transcript += "".join(f"{line.rstrip()}\n" for line in lines)
            updated = updated.replace(f"```console\n{block}```", f"```console\n{transcript}```", 1)

    if os.environ.get("UPDATE_MANUAL"):
        page.write_text(updated)
