"""What spreadsheets and databases do to cells and headers, and what each then means."""

import tracemalloc
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID, uuid5

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.objects.kind import Kind
from domain.objects.reasons import Reason
from domain.state import Status
from infra.errors import UserError
from ops.lists import cells
from ops.lists.amounts import MAX_AREA, MAX_PRICE
from ops.lists.columns import COLUMNS
from ops.lists.reading import Reading
from ops.objects.importing import ObjectRow
from ops.terminal.spreadsheet import as_spreadsheet
from persistence.views.object_views import ObjectView
from tests.lists.support import read
from tests.support.crm import PROJECT, TENANT
from tests.support.workbooks import rewritten, workbook, zipped

NOON = datetime(2025, 3, 4, 12, tzinfo=UTC)
BLANK = ObjectRow(None, TENANT, PROJECT)


def rows(content):
    return [row._replace(id=None) for row in read(content).rows.values()]


def cell(heading, value, number_format="General"):
    table = [["Номер квартиры", heading], [1, value]]
    return workbook(table, formats={"B2": number_format})


@pytest.mark.parametrize(
    ("content", "field", "value"),
    [
        ('Номер;Секция\n1;="007"', "section", "007"),
        ('Номер;Секция\n1;"=""007"""', "section", "007"),
        (cell("Секция", 7, "000"), "section", "007"),
        (cell("Секция", 1.1, "0.00"), "section", "1.10"),
        (cell("Секция", 1, "0.0"), "section", "1"),
        (cell("Этаж", 7, "000"), "floor", 7),
        ("Номер;Секция\n1;1.0", "section", "1"),
        ("Номер;Корпус\n1;1,0", "building", "1"),
        ("Номер;Корпус\n1;1.10", "building", "1.10"),
        ("Номер;Корпус\n1;1.2.2001", "building", "1.2.2001"),
        ("Номер;Площадь\n1;3.82E+01", "area", Decimal("38.2")),
        ("Номер;Цена\n1;8,75E+06", "price", 8_750_000),
        ("Номер;Этаж\n1;1,2E+01", "floor", 12),
        *((f"Номер;Секция\n1;{null}", "section", None) for null in ("NULL", r"\N")),
        (cell("Секция", "NULL"), "section", None),
        (cell("Цена", 5e6, '#,##0 "₽"'), "price", 5_000_000),
        (cell("Цена", 5e6, "#,##0 [$₽-419]"), "price", 5_000_000),
        ("Номер;Тип\n1;Нежилое помещение", "kind", Kind.COMMERCIAL),
        ("Номер;Тип\n1;машино-место", "kind", Kind.PARKING),
        ("Номер;Блок\n1;Б-2", "section", "Б-2"),
        ("Номер;Блок;Подъезд\n1;Б-2;3", "building", "Б-2"),
        ("Номер;Статус;Дата договора\n1;Продана;04.03.2025", "sold_at", NOON),
        (
            workbook([["Номер", "Статус", "Дата продажи"], [1, "Sold", NOON.date()]]),
            "sold_at",
            NOON,
        ),
    ],
    ids=lambda each: "",
)
def test_a_cell_means_what_was_typed(content, field, value):
    (row,) = rows(content)
    assert getattr(row, field) == value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (cell("Статус", '=IF(1,"Продана")'), "row 2, column Status: .*no saved value; open"),
        (cell("Цена", "=1+1"), "row 2, column Price: .*no saved value; open"),
        (cell("Статус", "#N/A"), "column Status: .* the value is unknown"),
        (cell("Секция", "#REF!"), "column Section: .* the value is unknown"),
        (cell("Цена", 0, '0;-0;"ПРОДАНО"'), "column Price: 'ПРОДАНО'"),
        (workbook([["Номер"], [date(2026, 2, 1)]]), "row 2, column Number: .* a date"),
        *(
            (f"Номер;Этаж\n{eaten};1", "line 2, column Number: .* a date")
            for eaten in ("01.фев", "12-Mar", "янв.25", "01.02.2026", "2026-02-01 00:00:00")
        ),
        ("Номер;Этаж\n1,00E+05;1", "a rounded number"),
        ("Номер;Цена\n1;-5", "line 2, column Price"),
        (cell("Площадь", -5), "row 2, column Area"),
        ("Номер;Этаж;Цена\n1;1;5\nЦены на 1 марта\n", "line 3, .*stands alone"),
        ("Номер;Сделка\n1;\n2;Продана", "line 3: 'Сделка' has 'Продана', and may tell the Status"),
        ("Номер;sale_state\n1;3", "'sale_state' has '3', and may tell the Status"),
        ('{"Номер": 1, "sold": true}', "may tell the Status"),
        (f"Номер;guid\n1;{TENANT}", "may tell the PropertyObjectId"),
        ("Номер;Секция\n1;A\n1;А", "line 3: line 2 has section А, number 1 too"),
        (zipped({"mimetype": "", "content.xml": ""}), r"\(\.ods\)\. Save it as"),
        (zipped({"xl/workbook.bin": ""}), r"\(\.xlsb\)\. Save it as"),
        (zipped({"word/document.xml": ""}), "cannot be read as a workbook"),
    ],
    ids=lambda each: "",
)
def test_what_would_store_something_untrue_is_refused_with_its_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(("saved", "status"), [("Продана", Status.SOLD), ("", None)])
def test_a_formula_gives_its_saved_value(saved, status):
    book = rewritten(cell("Статус", "=C1"), '<c r="B2">', '<c r="B2" t="str">')
    assert rows(rewritten(book, "<v />", f"<v>{saved}</v>"))[0].status == status


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        *(("Цена, $", "currency"), ("Price (EUR)", "currency")),
        *(("Цена за м²", "square metre"), ("Цена\n;за м²", "square metre")),
    ],
)
def test_a_price_in_another_unit_is_named_and_not_stored(header, cause):
    file = read(f"Номер;{header}\n1;9000")
    assert [row.price for row in file.rows.values()] == [None]
    (warning,) = file.faults.warnings
    assert header[:4] in warning
    assert cause in warning


UPPER, LOWER = ["Номер", "Площадь", None, "Статус"], [None, "жилая", "общая", None]
DATA = [7, 20.5, 38.2, "Продана"]


@pytest.mark.parametrize(
    "content",
    [
        workbook([["Шахматка"], UPPER, LOWER, DATA], merged=["A2:A3", "B2:C2", "D2:D3"]),
        "Номер;Площадь;;Статус\n;жилая;общая;\n7;20,5;38,2;Продана",
        ";Площадь;;\nНомер;жилая;общая;Статус\n7;20,5;38,2;Продана",
        "Квартира;;Площадь\nСтатус;Номер;общая\nПродана;7;38,2",
        "Номер;Площадь;Статус\n;м²;\n7;38,2;Продана",
        "Квартиры\nНомер;Площадь;Статус\n7;38,2;Продана\nИтого;38,2;",
    ],
    ids=range(6),
)
def test_a_header_of_two_rows_is_both_joined(content):
    assert rows(content) == [BLANK._replace(number="7", area=Decimal("38.2"), status=Status.SOLD)]


@pytest.mark.parametrize("place", ["Z1048576", "XFD5000", "XFD2"])
def test_a_stray_cell_costs_nothing(place):
    book = workbook([["Номер", "Этаж"], [7, 2]], cells={place: "x"}, merged=["D9:D10"])
    book = rewritten(book, "D9:D10", "B2:XFD1048576")
    tracemalloc.start()
    try:
        assert rows(book) == [BLANK._replace(number="7", floor=2)]
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def amounts(limit):
    return st.integers(1, limit * 100 - 1).map(lambda cents: Decimal(cents) / 100)


AWKWARD = ["NULL", r"\N", "1.0", "1,00", '="7"', "#N/A", "01.фев", "1E+05", "Итого", "₽²—", "'"]
LABELS = (
    st.lists(st.sampled_from([*AWKWARD, *',;=-" ']), min_size=1, max_size=3).map("".join)
    | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=30)
    | st.just("=," * (cells.MAX_LABEL_CHARS // 2))
).map(lambda text: cells.label(text) or None)
TIMES = st.datetimes(datetime(2, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
IDS = st.integers(1, 2**128 - 1).map(lambda number: UUID(int=number))
STATES = st.one_of(
    st.fixed_dictionaries({"status": st.just(status), **fields})
    for status, fields in {
        Status.FREE: {},
        Status.HIDDEN: {},
        Status.SOLD: {"sold_at": TIMES},
        Status.RESERVED: {"hold_deal_id": IDS, "reserved_until": TIMES},
        Status.BOOKED: {"hold_deal_id": IDS, "booked_until": TIMES},
    }.items()
)
STORED = st.builds(
    lambda state, **fields: ObjectRow(**state, **fields),
    STATES,
    **dict.fromkeys(("id", "tenant_id", "project_id"), IDS),
    **dict.fromkeys(("section", "number", "project_name", "building"), LABELS),
    floor=st.none() | st.integers(cells.LOWEST_FLOOR, cells.HIGHEST_FLOOR),
    rooms=st.none() | st.integers(0, 99),
    area=st.none() | amounts(MAX_AREA),
    price=st.none() | amounts(MAX_PRICE),
    kind=st.sampled_from(Kind),
    off_sale=st.lists(st.sampled_from(Reason), unique=True).map(tuple),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(STORED)
def test_whatever_can_be_stored_is_read_back_from_our_own_lists(row):
    listed = [float(value) if isinstance(value, Decimal) else value for value in row]
    listed[-1] = list(row.off_sale)
    as_json = msgspec.json.encode([dict(zip(COLUMNS, listed, strict=True))])
    for content in (as_json, as_spreadsheet(COLUMNS, [listed])):
        file = read(content, Reading(as_of=datetime.now(UTC), command=["chessboard"]))
        assert (list(file.rows.values()), file.faults.warnings) == ([row], [])


def test_the_id_of_a_place_never_changes_between_releases():
    reading = Reading(tenant_id=TENANT, project_id=UUID(int=2), command=["chessboard"])
    (row,) = read("Корпус;Секция;Номер\n1;А;12а", reading).rows.values()
    assert row.id == uuid5(UUID(int=2), "1\nА\n12А\nFLАТ\n0")


def test_no_column_of_our_own_list_is_unknown_to_an_import():
    blank = dict.fromkeys(ObjectView.__struct_encode_fields__)
    file = read(msgspec.json.encode([blank | {"PropertyObjectId": TENANT}]))
    assert (file.faults.ignored, file.faults.warnings) == (set(), [])
