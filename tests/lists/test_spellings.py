"""Random lists, written in many ways, give back the same flats or a refusal."""

import csv
import io
import json
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

from domain.objects.kind import Kind
from domain.state import Status
from infra.errors import UserError
from ops.lists.object_row import ObjectRow
from tests.lists.support import read
from tests.support.crm import PROJECT, TENANT
from tests.support.workbooks import workbook

LISTS = 400
HEADINGS = {
    "number": ["Номер", "№ кв.", "НОМЕР КВАРТИРЫ", "number"],
    "status": ["Статус", "status", " Статус "],
    "building": ["Корпус", "Корп.", "Дом", "Building"],
    "floor": ["Этаж", "Эт.", "Floor"],
    "rooms": ["Комнат", "Кол-во комнат", "rooms"],
    "area": ["Площадь", "Общая площадь, м2", "Площадь\nкв. м"],
    "price": ["Цена", "Стоимость, руб.", "price"],
    "kind": ["Тип", "Назначение"],
    "sold_at": ["Дата продажи", "Дата сделки", "sold_at"],
}
WORDS = {
    Status.FREE: ["Free", "Свободна", "СВОБОДНО", "в продаже"],
    Status.BOOKED: ["Бронь", "забронирована", "booked"],
    Status.SOLD: ["Продана", "ПРОДАНО", "Реализована"],
    Status.HIDDEN: ["Снята с продажи", "не продаётся"],
    Kind.FLAT: ["Квартира", "квартиры", "жилое"],
    Kind.PARKING: ["Машиноместа", "м/м", "Паркинг"],
    Kind.STORAGE: ["Кладовые", "келлер"],
    Kind.COMMERCIAL: ["Нежилые помещения", "Офис"],
}


def flat(random, number):
    status = random.choice([each for each in WORDS if isinstance(each, Status)])
    day = datetime(2025, random.randint(1, 12), random.randint(1, 28), 12, tzinfo=UTC)
    return ObjectRow(
        *(None, TENANT, PROJECT),
        number=f"{number}{random.choice(['', '', 'а'])}",
        status=status,
        building=random.choice(["1", "2", "Б"]),
        floor=random.randint(-2, 30),
        rooms=random.randint(0, 5),
        area=Decimal(random.randint(300, 30_000)) / 100,
        price=Decimal(random.randint(300, 90_000) * 1000),
        kind=random.choice(list(Kind)),
        sold_at=day if status is Status.SOLD else None,
    )


def spellings(field, value):
    """Those that must be read, and those that may be refused."""
    match field:
        case _ if value is None:
            return ["", "-", "NULL"], ["?"]
        case "status" | "kind":
            return WORDS[value], [f"{WORDS[value][0]}?", "#Н/Д"]
        case "floor":
            return [value, f"{value}/30", f"{value} из 30", f"{value},0", f"{value} эт."], [
                f"{value}-й этаж из 30",
                f"({value})",
            ]
        case "rooms" if not value:
            return [0, "Ст", "Студия", "С"], ["Ст+"]
        case "rooms":
            return [value, f"{value}Е", f"{value}-комн.", f"{value}к"], [f"{value}+", f"{value}С"]
        case "area":
            comma = str(value).replace(".", ",")
            return [float(value), comma, f"{comma} м2"], [f"{value:.3f}", f"~{comma}"]
        case "price":
            grouped = f"{value:,}"
            spaced = grouped.replace(",", "\xa0")
            sure = [int(value), spaced, f"{spaced} руб.", f"{grouped}.00", f"{value // 1000} тыс."]
            return sure, [
                grouped,
                f"{value / 10**6:.3f} млн",
                f"{value // 1000:,} т.р.",
                f"от {value}",
            ]
        case "sold_at":
            days = (value.date() - date(1899, 12, 30)).days
            sure = [f"{value:%d.%m.%Y}", f"{value:%Y-%m-%d}", days, f"{value:%d.%m.%Y} г."]
            return sure, [f"{value:%m/%d/%Y}", f"{value:%d/%m/%Y}", f"{value:%d.%m.%y}"]
    return [value, f" {value} "], [f'="{value}"']


def as_csv(random, table):
    text = io.StringIO()
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending, separator = random.choice(["\n", "\r\n"]), random.choice(";,\t|")
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(table)
    return text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1251"]))


def saved(random, header, rows):
    form = random.choice(["csv"] * 6 + ["json", "workbook"])
    if form == "json":
        # JSON has been through no spreadsheet, so its blank is null.
        blanks = ("", "-", "NULL")
        rows = [[None if cell in blanks else cell for cell in row] for row in rows]
        rows = [[c.strip('="') if isinstance(c, str) else c for c in row] for row in rows]
        return json.dumps([dict(zip(header, row, strict=True)) for row in rows])
    titles = random.choice([[], [["ЖК «Река», цены от 5 млн"]], [["Прайс-лист"], []]])
    table = [*titles, header, *rows, *random.choice([[], [[]], [["Итого"]]])]
    return workbook(table) if form == "workbook" else as_csv(random, table)


def test_a_list_gives_back_the_same_flats_or_a_refusal_however_it_is_spelled():
    outcomes = Counter()
    for seed in range(LISTS):
        random = Random(seed)
        others = list(HEADINGS)[2:]
        fields = ["number", "status", *random.sample(others, random.randint(0, len(others)))]
        random.shuffle(fields)
        left_out = dict.fromkeys(set(others) - set(fields))
        flats = [flat(random, n)._replace(**left_out) for n in range(1, random.randint(2, 7))]
        rows = [
            [random.choice(spellings(f, getattr(each, f))[0]) for f in fields] for each in flats
        ]
        if is_risky := random.random() < 0.5:
            row, at = random.randrange(len(rows)), random.randrange(len(fields))
            rows[row][at] = random.choice(spellings(fields[at], getattr(flats[row], fields[at]))[1])
        try:
            file = read(saved(random, [random.choice(HEADINGS[f]) for f in fields], rows))
        except UserError as error:
            assert is_risky, f"seed {seed}: {error}"  # noqa: PT017
            outcomes["refused"] += 1
            continue
        assert [row._replace(id=None) for row in file.rows.values()] == flats, f"seed {seed}"
        assert set(file.faults.warnings) <= {"Reading list as Windows-1251."}, f"seed {seed}"
        outcomes["read though risky" if is_risky else "read"] += 1
    assert len(outcomes) == 3
