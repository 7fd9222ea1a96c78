"""docs/acceptance.md names real tests, one or more for each criterion."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/acceptance.md").read_text()


def test_each_of_the_25_criteria_names_a_test_that_exists():
    criteria = 0
    for section in PAGE.split("\n## ")[1:]:
        if rows := re.findall(r"^\| \d+ \|.*\| `(test_\w+)` \|$", section, re.MULTILINE):
            source = (ROOT / re.search(r"`(tests/\S+\.py)`", section)[1]).read_text()
            defined = {getattr(node, "name", None) for node in ast.parse(source).body}
            assert set(rows) - defined == set()
            criteria += len(rows)
    assert criteria == 25
