"""Inputs that are wide rather than long are refused before their memory is spent."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from infra.errors import UserError
from ops.files.lines import MAX_FAULTS
from ops.lists.import_file import ObjectFile
from ops.lists.limits import MAX_COLUMNS
from ops.lists.reading import Reading
from tests.lists.support import read, values
from tests.support.workbooks import workbook

SHEET = "xl/worksheets/sheet1.xml"
CAPPED = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (500_000_000, 500_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from infra.errors import UserError
from ops.lists.import_file import ObjectFile
from ops.lists.reading import Reading
for path in map(pathlib.Path, sys.argv[1:]):
    try:
        if path.name == "request":
            ObjectFile.from_json(path.read_bytes(), Reading(is_partial=True))
        else:
            ObjectFile(path, Reading(command=["chessboard"]))
    except UserError as error:
        print(repr(str(error)))
"""


def padded(part, before, filler, millions):
    """A workbook with so many millions of `filler` in one part."""
    plain = zipfile.ZipFile(io.BytesIO(workbook([["Номер"], [1]])))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in plain.namelist():
            with archive.open(name, "w") as written:
                if name != part:
                    written.write(plain.read(name))
                    continue
                head, mark, tail = plain.read(name).partition(before)
                assert mark
                written.write(head)
                written.writelines([filler * 1_000_000] * millions)
                written.write(mark + tail)
    return content.getvalue()


def test_each_wide_input_is_refused_under_a_cap_on_memory_and_processor_time(tmp_path):
    keys = json.dumps({"Number": 1} | {f"k{n}": 1 for n in range(400_000)}).encode()
    inputs = {
        "keys.jsonl": (keys, "line 1: the row is too wide: it may have 1,000 columns or keys"),
        "keys.json": (b"[%s]" % keys, "row 1: the row is too wide"),
        "cells.xlsx": (padded(SHEET, b"</row>", b"<c/>", 50), "is too wide"),
        "nesting.xlsx": (padded(SHEET, b"</row>", b"<c>", 5), "is too wide"),
        "styles.xlsx": (padded("xl/styles.xml", b"</cellXfs>", b"<xf/>", 5), "over 500,000 tags"),
        "commas.csv": (b"Number" + b"," * 20_000_000 + b"\n1\n", "line 1: the row is too wide"),
        "breaks.csv": (b"Number,Floor\n" + b'"\n",' * 5_000_000, "line 2: the row is too wide"),
        "request": (b"[" + b"{}," * 999_999 + b"{}]", "over 200,000 rows"),
    }
    for name, (content, _) in inputs.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in inputs)]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    for (_, cause), answer in zip(inputs.values(), ran.stdout.splitlines(), strict=True):
        assert cause in answer
        assert len(answer) < 1000


def test_the_limit_counts_columns_that_hold_something():
    others = [f"c{n}" for n in range(MAX_COLUMNS - 1)]
    assert values(";".join(["Номер", *others]) + ";" * 16_000 + "\n7\n", "number") == ["7"]
    for content in (
        ";".join(["Номер", *others, "one more"]) + "\n7\n",
        workbook([["Номер", *others, "one more"], [7]]),
        json.dumps(dict.fromkeys(["Номер", *others, "one more"], 7)),
        json.dumps([{"Номер": n, f"key {n}": 1} for n in range(MAX_COLUMNS)]),
    ):
        with pytest.raises(UserError, match=r"1,000 (different )?columns or keys"):
            read(content)


def test_a_refusal_lists_so_many_faults_and_counts_the_rest():
    with pytest.raises(UserError, match="1000 faults: 500 more") as refusal:
        read("Номер;Этаж\n" + "".join(f"{n};x\n" for n in range(MAX_FAULTS + 500)))
    assert len(refusal.value.faults) == MAX_FAULTS + 1


def test_a_partial_import_lists_so_many_rows_and_counts_them_all():
    body = json.dumps([{}] * 5000).encode()
    listed, count = ObjectFile.from_json(body, Reading(is_partial=True)).refusals()
    assert ([each.row for each in listed], count) == (list(range(1, MAX_FAULTS + 1)), 5000)
    assert "--" not in listed[0].cause
