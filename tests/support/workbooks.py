import io
import zipfile

import openpyxl


def workbook(*sheets, merged=(), formats=(), cells=()):
    """An .xlsx file's bytes. The keywords are about the last sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for each in merged:
        sheet.merge_cells(each)
    for place, number_format in dict(formats).items():
        sheet[place].number_format = number_format
    for place, value in dict(cells).items():
        sheet[place] = value
    book.save(content := io.BytesIO())
    return content.getvalue()


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def rewritten(book, old, new):
    """The workbook with other XML, for what openpyxl does not write."""
    archive = zipfile.ZipFile(io.BytesIO(book))
    parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})
