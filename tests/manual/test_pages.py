"""The manual's links, settings and worked example are true."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from domain.objects.reasons import Reason
from domain.outcomes import ErrorCode
from infra.settings import Settings
from ops.objects.off_sale import EXPLANATIONS
from ops.objects.telling import REASON_LABELS

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_file_that_is_named_exists():
    text = "".join(page.read_text() for page in PAGES)
    folders = "actors|deploy|docs|domain|infra|ingest|ops|persistence|tests"
    named = re.findall(rf"`((?:{folders})/[\w./-]*)`", text)
    assert named
    assert [each for each in named if not (ROOT / each).exists()] == []


def test_every_reason_and_error_code_is_explained():
    rule, runbooks = ((ROOT / "docs" / name).read_text() for name in ("off-sale.md", "runbooks.md"))
    assert [each for each in Reason if f"| `{each}` |" not in rule] == []
    assert set(Reason) == set(EXPLANATIONS) == set(REASON_LABELS)
    assert [each for each in ErrorCode if f"| `{each}` |" not in runbooks] == []


def test_the_table_of_settings_has_every_setting_and_no_other():
    table = (ROOT / "docs/reference/settings.md").read_text()
    first_cells = "".join(re.findall(r"^\| (`[^|]+)", table, re.MULTILINE))
    assert set(re.findall(r"\w+", first_cells.lower())) == set(Settings.model_fields)


def test_the_worked_example_works(stack, tmp_path):
    for name in ("actors", "domain", "infra", "ingest", "ops", "persistence", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    diff = (ROOT / "CONTRIBUTING.md").read_text().partition("```diff")[2].partition("\n```")[0]
    for change in diff.split("\n# ")[1:]:
        name, *lines = change.split("\n")
        old, new = ("\n".join(each[1:] for each in lines if each[0] != sign) for sign in "+-")
        text = (tmp_path / name).read_text() if old else ""
        assert text.count(old) == 1, (name, old)
        (tmp_path / name).write_text(text.replace(old, new))

    ran = subprocess.run(
        [sys.executable, "-m", "pytest", name],
        cwd=tmp_path,
        env=os.environ | {"CHESSBOARD_TEST_HOME": str(stack.home)},
        capture_output=True,
        text=True,
    )
    assert "1 passed" in ran.stdout, ran.stdout
