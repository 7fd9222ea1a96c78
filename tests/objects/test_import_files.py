import json
from uuid import UUID, uuid4

import pytest

from domain.state import Status
from infra.errors import UserError
from ops.files.lines import MAX_FAULTS, MAX_FILE_BYTES
from ops.objects.import_file import ObjectFile
from ops.objects.importing import ObjectRow
from tests.support.crm import PROJECT, TENANT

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
    "two exports joined": CLEAN + CLEAN,
    "JSON Lines": f"\ufeff{json.dumps(JSON_A | {'status': 'sold'})}\r\n\r\n{json.dumps(JSON_B)}",
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "objects.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ObjectFile(path)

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
        "line 12, column Status": f"{uuid4()},{OWNER},,,,Booked",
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
        (CLEAN.encode("cp1251"), r"Line 2 .* not UTF-8.*CSV UTF-8"),
        (CLEAN.encode("utf-16"), r"Line 1 .* not UTF-8"),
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
    ],
    ids=range(12),
)
def test_a_refusal_names_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UserError, match="over 256 MiB"):
        ObjectFile(path)
