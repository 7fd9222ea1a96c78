"""Reading a list with no database, and following a refusal's advice."""

import io
import shlex
from pathlib import Path

import openpyxl

from domain.objects.list_mapping import ListMapping
from ops.lists.import_file import ObjectFile
from ops.lists.reading import Reading
from tests.support.crm import PROJECT, TENANT

LIST = Reading(tenant_id=TENANT, project_id=PROJECT, command=["chessboard"])


def read(content, reading=LIST, **mapping):
    data = content if isinstance(content, bytes) else content.encode()
    return ObjectFile(Path("list"), reading._replace(mapping=ListMapping(**mapping)), data)


def values(content, field, **mapping):
    return [getattr(row, field) for row in read(content, **mapping).rows.values()]


def printed_command(refusal):
    """Its words after `chessboard`, or None."""
    lines = (each for each in str(refusal).splitlines() if each.startswith("  chessboard"))
    return next((shlex.split(line)[1:] for line in lines), None)


def sheets(named, change=lambda sheet: None):
    """A workbook's bytes, from rows by their sheet's name. `change` gets the last sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in named.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(sheet)
    book.save(content := io.BytesIO())
    return content.getvalue()
