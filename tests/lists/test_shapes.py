"""Shapes of developers' real lists, with made-up rows. Each is read exactly, or refused."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from domain.objects.kind import Kind
from domain.state import Status
from infra.errors import UserError
from ops.lists.amounts import NO_PRICE
from tests.lists.support import printed_command, read, sheets, values
from tests.support.crm import TENANT
from tests.support.workbooks import workbook

FREE, SOLD = Status.FREE, Status.SOLD


def refusal(content, cause, **mapping):
    with pytest.raises(UserError, match=cause) as raised:
        read(content, **mapping)
    return printed_command(raised.value)


def test_a_date_means_a_sale_only_in_a_list_whose_blanks_are_explained():
    content = "Номер;Дата сделки\n1;\n2;04.03.2025\n3;05.03.2025\n"
    cause = r"line 3, column Status: .* date of sale, but no status \(2 rows\)"
    assert refusal(content, cause) == ["--blank-status", "Free"]
    assert values(content, "status", blank_status=FREE) == [None, SOLD, SOLD]

    other = content.replace("сделки", "ДДУ")
    assert refusal(other, "'Дата ДДУ' has", blank_status=FREE) == ["--map", "Дата ДДУ=COLUMN"]
    mapped = values(other, "status", blank_status=FREE, columns={"Дата ДДУ": "SoldAt"})
    assert mapped == [None, SOLD, SOLD]
    refusal(content, "give the row its", blank_status=FREE, columns={"Дата сделки": "ignore"})
    assert not refusal(content.replace("05.03.2025", "весной"), "line 4", blank_status=FREE)


@pytest.mark.parametrize("heading", ["Бронь до", "Дата договора", "Покупатель", "BookedUntil"])
def test_a_blank_status_is_not_filled_beside_the_trace_of_a_deal(heading):
    content = f"Номер;Статус;Дата продажи;{heading}\n1;;;-\n2;;;04.03.2025\n"
    refusal(content, rf"^line 3: '{heading}' has .* \(1 row\)", blank_status=FREE)


def test_a_list_with_our_ids_may_give_a_date_and_leave_the_status_alone():
    assert values(f"PropertyObjectId;SoldAt\n{TENANT};04.03.2025\n", "status") == [None]


@pytest.mark.parametrize("blank_status", [None, FREE])
@pytest.mark.parametrize(("word", "status"), [("ПРОДАНО", SOLD), ("бронь", Status.BOOKED)])
def test_a_status_in_place_of_a_price_is_refused_until_it_is_mapped(word, status, blank_status):
    content = f"Номер;Цена\n1;5000000\n2;{word}\n"
    command = refusal(content, "line 3, column Price: .* a status", blank_status=blank_status)
    assert command == ["--map-status", f"{word}={status}"]
    assert values(content, "status", statuses={word: status}) == [None, status]
    refusal(content, "may tell the Status", blank_status=FREE, columns={"Цена": "ignore"})
    contradicted = f"Номер;Цена;Статус\n2;{word};Свободна\n"
    assert not refusal(contradicted, "the row says Free", statuses={word: status})


def test_a_merge_is_a_rectangle():
    table = [["Номер", "Цена", "Статус"], [1, "ПРОДАНО"], [2], [3, 5e6, "Свободна"]]
    book = workbook(table, merged=["B2:C3"])
    assert values(book, "status") == [SOLD, SOLD, FREE]
    assert values(book, "price") == [None, None, 5_000_000]


def strike_font(sheet):
    sheet["A2"].font = Font(strike=True)


def strike_run(sheet):
    sheet["A2"] = CellRichText(TextBlock(InlineFont(strike=True), "7"))


@pytest.mark.parametrize("strike", [strike_font, strike_run])
def test_a_row_that_is_struck_through_is_refused_unless_it_is_off_sale(strike):
    def book(status):
        return sheets({"Лист1": [["Номер", "Статус"], [7, status], [8, "Свободна"]]}, strike)

    refusal(book("Свободна"), "row 2: the row is struck through, but says Free")
    refusal(book(None), "row 2: the row is struck through, but has no status", blank_status=FREE)
    assert values(book("Продана"), "status") == [SOLD, FREE]
    assert values(book("Продана"), "number") == ["7", "8"]


def test_a_hidden_row_or_a_stray_word_is_not_put_on_sale_for_its_blank_status():
    table = [["Номер", "Этаж"], *([number, 2] for number in range(1, 70))]
    hidden = sheets(
        {"Лист1": table}, lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True)
    )
    refusal(hidden, "row 3: the row is hidden", blank_status=FREE)
    assert len(read(hidden).rows) == 69
    refusal(workbook(table, cells={"F66": "продана"}), "row 66: a column with no heading")


def test_a_last_line_that_is_cut_short_is_refused():
    head = "Номер;Цена;Статус\n1;5000000;Продана\n"
    refusal(head + "2;60", "line 3: the file seems cut short", blank_status=FREE)
    assert values(head + "2;6000000;Бронь", "price") == [5_000_000, 6_000_000]


def priced(heading, value, number_format="General"):
    return workbook([["Номер", heading], [1, value]], formats={"B2": number_format})


@pytest.mark.parametrize(
    "content",
    [
        priced("Цена", 12450, '#,##0" тыс. руб."'),
        priced("Цена, тыс. руб.", 12450),
        priced("Цена, тыс. руб.", 12450, '#,##0" тыс. руб."'),
        priced("Цена", 12.45, r"0.0\ \м\л\н"),
        priced("Цена", 12_450_000, '#,##0," тыс. руб."'),
        priced("Цена", 12_450_000, '0.0,," млн ₽"'),
        priced(
            "Цена", 12_450_000, r'_-* #,##0.00\ "₽"_-;\-* #,##0.00\ "₽"_-;_-* "-"??\ "₽"_-;_-@_-'
        ),
        "Номер;Цена\n1;12,45 млн руб.",
        "Номер;Цена\n;млн руб.\n1;12,45",
        "Цены указаны в тыс. руб.\n\nНомер;Цена\n1;12 450",
        "Прайс-лист;Цены в тыс. руб.\nНомер;Цена\n1;12450",
        "Цены от 5 млн, площади от 30 м2\nНомер;Цена\n1;12450000",
    ],
    ids=range(12),
)
def test_thousands_and_millions_mean_the_same_in_a_format_a_heading_a_cell_or_a_title(content):
    assert values(content, "price") == [12_450_000]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (priced("Цена", 5e6, "#,##0 [$$-409]"), "another currency"),
        (priced("Цена", 2e5, '0" руб./м²"'), "not a number"),
        (priced("Цена, тыс. руб.", 12_450_000), "too large to be in thousands"),
        (priced("Цена, тыс. руб.", 12450, '0" руб."'), "not in the unit that its heading names"),
        ("Цены в USD\nНомер;Цена\n1;150000", "the title .* another currency"),
    ],
    ids=range(5),
)
def test_a_price_in_a_doubtful_unit_is_refused_with_a_way_to_leave_it_out(content, cause):
    option, pair = refusal(content, cause)
    heading, _, column = pair.rpartition("=")
    assert (option, values(content, "price", columns={heading: column})) == ("--map", [None])


@pytest.mark.parametrize(
    ("heading", "field", "meanings"),
    [
        ("Этаж", "floor", {"14/25": 14, "3 из 9": 3, "2-й": 2, "5 эт.": 5, "-1/25": -1, "—": None}),
        ("Комнат", "rooms", {"Ст": 0, "2Е": 2, "3-комн.": 3, "Евро-2": 2, "3-х комнатная": 3}),
        ("Комнат", "rooms", {"С": 0, "2E": 2, "1ккв": 1, "Двухкомнатная": 2, "4 комнаты": 4}),
        ("Тип", "kind", {"Машиноместа": "Parking", "Кладовые": "Storage", "Квартиры": "Flat"}),
        ("Тип", "kind", {"Нежилые помещения": "Commercial", "Апартаменты": "Flat"}),
        ("Цена", "price", {"0": NO_PRICE, "0,00 ₽": NO_PRICE, "По запросу": NO_PRICE}),
        ("Площадь", "area", {"38,2 м²": Decimal("38.2"), "54.3 кв. м": Decimal("54.3")}),
    ],
)
def test_the_usual_spellings_need_no_option(heading, field, meanings):
    rows = "".join(f"{number};{text}\n" for number, text in enumerate(meanings, 1))
    assert values(f"Номер;{heading}\n{rows}", field) == list(meanings.values())


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        *(("Этаж", text) for text in ("цоколь", "2-3", "25/14", "#Н/Д")),
        *(("Комнат", text) for text in ("4+", "своб. планировка")),
        *(("Площадь", text) for text in ("0", "38,2/20,1", "5 руб.")),
        *(("Цена", text) for text in ("12,450", "12,45,000", "$100 000", "от 5 млн", "#ССЫЛКА!")),
        *(("Дата продажи", text) for text in ("04/11/2026", "вчера", "17.03.26", "2025")),
    ],
)
def test_a_cell_that_cannot_be_read_refuses_the_file_until_its_column_is_left_out(heading, text):
    content = f"Номер;Статус;{heading}\n1;Продана;{text}\n"
    assert refusal(content, "line 2, column") == ["--map", f"{heading}=ignore"]
    assert values(content, "status", columns={heading: "ignore"}) == [SOLD]


def test_an_unknown_kind_is_refused_as_an_unknown_status_is():
    content = "Номер;Тип\n1;Таунхаус\n2;Таунхаус\n"
    cause = r"line 2, column Kind: 'Таунхаус' is not a kind .* \(2 rows\)"
    assert refusal(content, cause) == ["--map-kind", "Таунхаус=KIND"]
    assert values(content, "kind", kinds={"таунхаус": Kind.FLAT}) == [Kind.FLAT] * 2


@pytest.mark.parametrize("header", ["Цена;Стоимость", "Status;Статус", "Площадь;Площадь, м2"])
def test_two_headings_that_are_as_likely_are_not_chosen_between(header):
    first, second = header.split(";")
    command = refusal(f"Номер;{header}\n1;;\n", "line 1: .* is named twice")
    assert command == ["--map", f"{first}=COLUMN", "--map", f"{second}=COLUMN"]


FLATS = [["Номер", "Статус"], [1, "Свободна"]]


@pytest.mark.parametrize(
    ("name", "heading", "kind"),
    [
        ("Паркинг", "№ м/м", Kind.PARKING),
        ("Лист2", "№ м/м", Kind.PARKING),
        ("Паркинг", "Место", Kind.PARKING),
        ("Кладовые", "Номер", Kind.STORAGE),
    ],
)
def test_a_sheets_name_or_its_heading_of_numbers_gives_its_kind(name, heading, kind):
    book = sheets({"Квартиры": FLATS, name: [[heading, "Статус"], [1, "Продано"]]})
    assert values(book, "kind", columns={"Место": "Number"}) == [Kind.FLAT, kind]


def test_a_sheet_that_may_not_be_of_flats_is_refused_until_its_kind_is_given():
    book = sheets({"Паркинг, уровень 2": FLATS})
    assert refusal(book, "no Kind column") == ["--map-kind", "Паркинг, уровень 2=KIND"]
    assert values(book, "kind", kinds={"Паркинг, уровень 2": Kind.PARKING}) == [Kind.PARKING]


def test_sheets_that_are_named_for_buildings_may_repeat_numbers():
    assert values(sheets({"Корпус 1": FLATS, "Корпус 2": FLATS}), "building") == ["1", "2"]


def test_a_sheet_of_rows_that_is_not_read_refuses_the_file():
    book = sheets({"Квартиры": FLATS, "Прочее": [["Лот", "Статус"], [1, "Продано"]]})
    command = refusal(book, "sheet 'Прочее', row 2: the sheet has rows, but no header")
    assert command == ["--map", "Прочее=ignore"]
    file = read(book, columns={"Прочее": "ignore"})
    assert (len(file.rows), file.unmet_headings) == (1, set())


def test_a_hidden_sheet_is_named_and_not_read():
    book = sheets({"Новый": FLATS, "Старый": FLATS}, lambda s: setattr(s, "sheet_state", "hidden"))
    assert read(book).faults.warnings == ["Ignoring the hidden sheet 'Старый'."]


def test_a_header_of_two_rows_may_be_repeated_on_each_page():
    header = [["Номер", "Площадь"], [None, "жилая", "общая"]]
    merged = ["A1:A2", "B1:C1", "A4:A5", "B4:C4"]
    book = workbook([*header, [1, 20, 38], *header, [2, 30, 54]], merged=merged)
    assert values(book, "area") == [38, 54]


def test_no_object_passes_for_a_title_or_a_total():
    refusal("1;Продана\nНомер;Статус\n2;Свободна\n", "line 1: an object stands above the header")
    assert values("ЖК;Номер;Статус\nTotal Park;1;Sold\nTotal;1;\n", "number") == ["1"]


ROWS = [{"Номер": 1, "Статус": "Продана"}]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('<?xml version="1.0"?>\n<flats><flat><Address>a, b</Address></flat></flats>', "is XML"),
        ("<flats>\n<Address>Река, 1</Address>\n</flats>", "is XML"),
        ("<html><table><tr><td>Номер</td></tr></table></html>", "is an HTML page"),
        (b"%PDF-1.7\n\xff", "is a PDF file"),
        (
            json.dumps({"total": 1, "flats": ROWS}),
            "JSON with its rows nested under the key 'flats'",
        ),
        (json.dumps({"data": {"items": ROWS}}, indent=2), "nested under the key 'items'"),
    ],
    ids=range(6),
)
def test_a_form_that_we_do_not_read_is_refused_by_name(content, name):
    assert not refusal(content, name)


def test_a_json_row_may_have_a_nested_list_of_its_own():
    assert values('{"photos": [{"url": "a"}], "Number": 1}\n{"Number": 2}', "number") == ["1", "2"]


def test_a_repeated_json_key_is_not_settled_by_its_order():
    refusal('{"Number": 1, "Status": "Sold", "Status": "Free"}', "Status is named twice")


@pytest.mark.parametrize("days", ["46098", 46098])
def test_a_date_may_be_excels_count_of_days(days):
    book = workbook([["Номер", "Статус", "Дата продажи"], [1, "Продана", days]])
    assert values(book, "sold_at") == [datetime(2026, 3, 17, 12, tzinfo=UTC)]
