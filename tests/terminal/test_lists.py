import csv
import io
from datetime import UTC, datetime

import pytest
import typer
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ops.cli.main import app
from ops.terminal.output import print_rows
from ops.terminal.spreadsheet import as_spreadsheet, unguarded

ROWS = [{"Number": number, "Section": "Ё"} for number in range(120)]


def test_a_spreadsheet_is_written_as_russian_excel_reads_it():
    row = "Секция; 1", -1, 54.3, 12_450_000.0, None, datetime(2026, 1, 2, tzinfo=UTC), "=1+1"
    assert as_spreadsheet("ABCDEFG", [row]).decode() == (
        '\ufeffA;B;C;D;E;F;G\r\n"Секция; 1";-1;54,3;12450000;;2026-01-02T00:00:00+00:00;\'=1+1\r\n'
    )


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text("=+-@'\";,\t\r\n 1Я", max_size=6), st.sampled_from(["Number", "Reason"]))
@example("x,=1+1,", "Number")
def test_no_text_becomes_a_formula_under_any_separator_and_all_of_it_is_read_back(text, heading):
    written = as_spreadsheet(["A", heading, "B"], [[1, text, 1]]).decode("utf-8-sig")
    for separator in ",\t;":
        rows = list(csv.reader(io.StringIO(written, newline=""), delimiter=separator))
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
    assert unguarded(rows[1][1]) == text


@pytest.mark.parametrize(
    ("options", "lines", "note"),
    [({}, 51, "70 more rows"), ({"limit": 120}, 121, ""), ({"as_csv": True}, 121, "")],
)
def test_only_a_table_with_no_limit_stops_and_says_how_many_are_left(capsys, options, lines, note):
    print_rows(ROWS, as_json=False, **options)
    out, err = capsys.readouterr()
    assert (len(out.splitlines()), err[:12]) == (lines, note)


def test_every_list_can_be_a_spreadsheet():
    groups = typer.main.get_command(app).commands
    lists = {
        name: [flag for parameter in group.commands["list"].params for flag in parameter.opts]
        for name, group in groups.items()
        if "list" in getattr(group, "commands", ())
    }
    assert "objects" in lists
    assert [name for name, flags in lists.items() if "--csv" not in flags] == []
