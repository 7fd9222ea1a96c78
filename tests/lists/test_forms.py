import json
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import pytest

from domain.state import Status
from infra.errors import UserError
from ops.files.lines import MAX_FAULTS, MAX_FILE_BYTES
from ops.lists.amounts import NO_PRICE
from ops.lists.import_file import ObjectFile
from ops.lists.reading import Reading
from ops.objects.importing import ObjectRow
from tests.support.crm import PROJECT, TENANT
from tests.support.workbooks import workbook

A, B = UUID("aaaaaaaa-0000-4000-8000-00000000000a"), UUID("bbbbbbbb-0000-4000-8000-00000000000b")
HEADER = "PropertyObjectId,TenantId,ProjectId,Section,Floor,Number,Status\n"
OWNER = f"{TENANT},{PROJECT}"
CLEAN = f"{HEADER}{A},{OWNER},Корпус А,3,12а,Sold\n{B},{OWNER},,-1,7,\n"
ROWS = [
    ObjectRow(A, TENANT, PROJECT, "Корпус А", 3, "12а", Status.SOLD),
    ObjectRow(B, TENANT, PROJECT, None, -1, "7", None),
]
IDS = {"tenantId": str(TENANT), "project_id": str(PROJECT)}
JSON_A = IDS | {"PropertyObjectId": str(A), "Section": "Корпус А", "Floor": "3", "Number": "12а"}
JSON_B = IDS | {"propertyObjectId": str(B), "Section": None, "Floor": -1.0, "Number": 7}

SAVED_AS = {
    "clean": CLEAN,
    "semicolons, BOM and CRLF": "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "Windows-1251": CLEAN.encode("cp1251"),
    "Unicode Text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a database's nulls": CLEAN.replace(",,-1,7,", r",NULL,-1,7,\N"),
    "tabs": CLEAN.replace(",", "\t"),
    "CR": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "ЖК «Река», корпус 1, выгрузка;;\n;;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n,,,,,,\n\n"),
    "empty margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "header spelling": CLEAN.replace(
        "PropertyObjectId,TenantId", '"Property\nobject ID", TENANT_ID'
    ),
    "padding": CLEAN.replace(",", " , "),
    "no-break space": CLEAN.replace("Корпус А", "Корпус\xa0А"),
    "status case": CLEAN.replace("Sold", "SOLD"),
    "decimal floors": CLEAN.replace(",3,", ",3.0,").replace(",-1,", ',"−1,00",'),
    "GUID forms": CLEAN.replace(str(A), f"{{{A}}}".upper()).replace(str(B), B.hex),
    "total": CLEAN + ",,,Итого:,,2,\n",
    "two exports joined": CLEAN + CLEAN,
    "JSON array": json.dumps([JSON_A | {"status": "sold"}, JSON_B], indent=1),
    "JSON Lines": f"\ufeff{json.dumps(JSON_A | {'status': 'sold'})}\r\n\r\n{json.dumps(JSON_B)}",
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "objects.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ObjectFile(path, Reading(**options))

    return read


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_means_the_same_however_it_was_saved(read, form):
    assert list(read(SAVED_AS[form]).rows.values()) == ROWS


def test_every_bad_cell_is_reported_by_line_and_column(read):
    rows = {
        "line 4, column PropertyObjectId": f"{UUID(int=0)},{OWNER}",
        "line 5, column TenantId": f"{uuid4()},12,{PROJECT}",
        "line 6, column ProjectId": f"{uuid4()},{TENANT}",
        "line 7, column Section": f"{uuid4()},{OWNER},a\0b",
        "line 8, column Floor": f"{uuid4()},{OWNER},,301",
        "line 9, column Floor": f"{uuid4()},{OWNER},,3.5",
        "line 10, column Floor": f"{uuid4()},{OWNER},,1.000",
        "line 11, column Number": f"{uuid4()},{OWNER},,,{'9' * 101}",
        "line 12, column Status": f"{uuid4()},{OWNER},,,,Taken",
        "line 13, column Floor": f'{A},{OWNER},"two\nlines",4',
        "line 15": f"{uuid4()},{OWNER},1,2,3,Free,extra",
        "line 16": f'{uuid4()},{OWNER},"never closed',
    }
    with pytest.raises(UserError) as refusal:
        read(f'{HEADER}{A},{OWNER},"two\nlines",3\n' + "\n".join(rows.values()))
    *faults, advice = str(refusal.value).split("\n")
    assert [fault.partition(":")[0] for fault in faults] == list(rows)
    assert advice.startswith("Nothing was changed")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode() + b"\x98", r"Line 4 .* not UTF-8.*--encoding.*CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0 and so on", r"an \.xls workbook, or has a password"),
        ("", "no header"),
        (HEADER, "lists no objects"),
        (CLEAN.replace("TenantId", "Owner"), "line 1: the header has no TenantId"),
        (CLEAN.replace("Section", "floor"), "line 1: Floor is named twice"),
        (f"{uuid4()},{OWNER}\n{CLEAN}", "line 1: an object stands above the header"),
        (json.dumps(JSON_A, indent=1), "line 1: expected one whole JSON object"),
        (json.dumps(JSON_A | {"Floor": True}), "line 1, column Floor"),
        (json.dumps(JSON_A | {"Number": "\0"}), "line 1, column Number"),
        ('{"Floor":' + "[" * 100_000, "line 1: expected one whole JSON object"),
        (HEADER + "x\n" * 5000, f"more than these {MAX_FAULTS} faults"),
        (CLEAN.encode("utf-16-le").replace(b"\x80", b""), "--encoding"),
        (json.dumps([JSON_A, 7]), "row 2: expected one whole JSON object"),
        (json.dumps([JSON_A])[:-1], "one whole JSON array"),
        (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
        (
            f"{HEADER.replace('Section', 'HoldDealId')}{A},{OWNER},{B},,,Бронь",
            "line 2, column Status: a hold needs --as-of",
        ),
        (CLEAN.replace("Status", "Статус").replace("Sold", "Акция"), "line 2, column Status"),
    ],
    ids=range(18),
)
def test_a_refusal_names_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UserError, match="over 256 MiB"):
        ObjectFile(path)


DEAL = uuid4()
RUSSIAN = {
    "as_of": datetime(2026, 12, 1, tzinfo=UTC),
    "timezone": ZoneInfo("Europe/Moscow"),
    "tenant_id": TENANT,
    "project_id": PROJECT,
}
HEADINGS = [
    *("PropertyObjectId", "ЖК", "Корпус", "Подъезд", "Этаж", "№ квартиры", "Кол-во комнат"),
    *("Общая площадь, м²", "Цена, руб.", "Статус", "HoldDealId", "BookedUntil"),
]
RUSSIAN_CSV = (
    f"Шахматка\r\n{';'.join(HEADINGS)}\r\n"
    f"{A};Река;2;1;3;12;Студия;54,3;12\xa0450\xa0000;ПЛАТНАЯ БРОНЬ;{DEAL};25.12.2026 14:30\r\n"
    f"{B};Река;2;1;3;13;2;61;9 000 000,50;Продаётся;{DEAL};истекла\r\n"
)
UNTIL = datetime(2026, 12, 25, 11, 30, tzinfo=UTC)
PLACE = ObjectRow(A, TENANT, PROJECT, "1", 3, project_name="Река", building="2")
RUSSIAN_ROWS = [
    PLACE._replace(
        number="12", rooms=0, area=Decimal("54.3"), price=12_450_000, status=Status.BOOKED
    )._replace(hold_deal_id=DEAL, booked_until=UNTIL),
    PLACE._replace(
        id=B, number="13", rooms=2, area=61, price=Decimal("9000000.5"), status=Status.FREE
    ),
]


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-16", "utf-8"])
def test_russian_excels_csv_is_read_in_the_named_encoding(read, encoding):
    content = RUSSIAN_CSV.replace("²", "2" if encoding == "windows-1251" else "²")
    file = read(content.encode(encoding), encoding=encoding, **RUSSIAN)
    assert list(file.rows.values()) == RUSSIAN_ROWS
    assert (file.faults.warnings, file.faults.ignored) == ([], set())


def test_a_workbook_gives_its_typed_and_merged_cells_from_every_sheet_with_a_header(read):
    until = datetime.fromisoformat("2026-12-25 14:30")
    first = [str(A), "Река", 2, 1, 3, 12, "студия", 54.3, 12_450_000, "Бронь", str(DEAL), until]
    second = [str(B), "Река", None, 1, None, 13, 2, 61.0001, 9_000_000.5, "Свободна"]
    table = [["Шахматка"], [], HEADINGS, first, second]

    file = read(workbook([["Легенда"]], table, merged=["C4:C5", "E4:E5"]), **RUSSIAN)
    assert list(file.rows.values()) == RUSSIAN_ROWS
    assert "Ignoring the sheet 'Sheet'" in file.faults.warnings[0]

    ids = [["PropertyObjectId"], [str(A)]], [["PropertyObjectId"], [str(B)]]
    assert list(read(workbook(*ids), **RUSSIAN).rows) == [A, B]


def test_a_number_that_the_spreadsheet_turned_into_a_date_is_refused(read):
    with pytest.raises(UserError, match=r"row 2, column Number: .* a date"):
        read(workbook([["PropertyObjectId", "Number"], [str(A), date(2026, 2, 1)]]), **RUSSIAN)


def held_until(read, text, **options):
    content = f"PropertyObjectId;Status;HoldDealId;BookedUntil\n{A};Booked;{DEAL};{text}"
    return read(content, **RUSSIAN | options).rows[A].booked_until


@pytest.mark.parametrize(
    "text",
    [
        *("25.12.2026 14:30", "25.12.2026, 14:30:00", "25/12/2026 14:30", "12/25/2026 14:30"),
        *("25 декабря 2026 г. 14:30", "25-Dec-2026 14:30"),
        *("2026-12-25 14:30", "2026-12-25T11:30:00.0000000Z", "2026-12-25 16:30:00+05"),
    ],
)
def test_a_time_is_read_in_the_named_zone_unless_it_has_an_offset(read, text):
    assert held_until(read, text) == UNTIL


@pytest.mark.parametrize(
    ("text", "zone", "cause"),
    [
        ("25.12.2026 14:30", None, "--timezone"),
        ("01/02/2026 14:30", "UTC", "the day or the month"),
        ("25.12.26 14:30", "UTC", "year is cut short"),
        ("25.12.2026", "UTC", "no time of day"),
        ("25.10.2026 02:30", "Europe/Berlin", "clocks changed"),
        ("31.02.2026 14:30", "UTC", "not in the calendar"),
        ("0001-01-01T00:00:00+01:00", "UTC", "placeholder"),
        ("", "UTC", "a value is required"),
    ],
)
def test_a_timer_that_is_not_one_moment_is_refused_with_its_cause(read, text, zone, cause):
    with pytest.raises(UserError, match=f"line 2, column BookedUntil: .*{cause}"):
        held_until(read, text, timezone=zone and ZoneInfo(zone))


@pytest.mark.parametrize(
    ("text", "price"),
    [
        *((text, 12_450_000) for text in ("12,450,000.00", "12.450.000,00", "12 450 000 ₽")),
        *(("1,25E+07", 12_500_000), ("По запросу", NO_PRICE)),
    ],
)
def test_a_price_is_read_exactly(read, text, price):
    file = read(f"PropertyObjectId;Цена\n{A};{text}", **RUSSIAN)
    assert file.rows[A].price == price


def test_of_two_headings_for_a_column_the_surer_is_read_and_the_other_is_named(read):
    file = read(f"PropertyObjectId;Дом;Корпус\n{A};5;2\n", **RUSSIAN)
    assert file.rows[A].building == "2"
    assert file.faults.warnings == ["line 1: Building is read from 'Корпус', and not from 'Дом'"]


def test_rows_that_differ_about_one_object_or_one_project_are_refused(read):
    with pytest.raises(UserError, match=r"(?s)line 3, column Rooms.*line 4, column ProjectName"):
        read(f"PropertyObjectId;ЖК;Комнат\n{A};Река;1\n{A};Река;2\n{B};Лес;1\n", **RUSSIAN)


def test_an_export_is_not_refused_for_the_details_that_a_reconciliation_does_not_read(read):
    content = f"PropertyObjectId;Status;Этаж;SoldAt\n{A};Sold;мансарда;"
    assert read(content, is_export=True).rows[A].status is Status.SOLD
    with pytest.raises(UserError, match="line 2, column SoldAt"):
        read(content + "вчера", is_export=True)


def test_a_workbooks_timer_with_no_time_of_day_is_refused(read):
    table = [["PropertyObjectId", "Status", "HoldDealId", "BookedUntil"]]
    table.append([str(A), "Booked", str(B), date(2026, 2, 1)])
    with pytest.raises(UserError, match="a day and its midnight"):
        read(workbook(table), **RUSSIAN)
