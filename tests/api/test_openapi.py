"""Schemathesis sends what the OpenAPI document allows and what it forbids, from a fixed seed."""

import asyncio
import re
import subprocess
import sys
from uuid import uuid4

from tests.api.support import row
from tests.support import crm
from tests.support.world import apply, eventually

CONFIG = """
seed = 1
headers = {{ Authorization = "Bearer {developer}" }}
[generation]
max-examples = 10
database = "none"

[checks]
enabled = false
not_a_server_error.enabled = true
status_code_conformance.enabled = true
content_type_conformance.enabled = true
response_headers_conformance.enabled = true
response_schema_conformance.enabled = true

[dictionaries.stored]
values = ["{flat}", "{held}", "{project}"]

[parameters]
"path.id" = {{ dictionary = "stored", probability = 0.8 }}
"query.wait" = 0

[[operations]]
include-operation-id = "public_chessboard_events"
enabled = false  # Its answer never ends.

[[operations]]
include-path-regex = "/letters/"
headers = {{ Authorization = "Bearer {operator}" }}
parameters = {{ "path.id" = 1 }}

[[operations]]
include-operation-id = "release"
headers = {{ Authorization = "Bearer {operator}" }}
parameters = {{ "path.id" = "{stuck}", "body.DealId" = "{deal}", "body.Reason" = "lost" }}

[[operations]]
include-operation-id = "relist"
headers = {{ Authorization = "Bearer {operator}" }}
parameters = {{ "path.id" = "{sold}", "body.Reason" = "undone" }}

[[operations]]
include-operation-id = "acknowledge_concerns"
headers = {{ Authorization = "Bearer {operator}" }}
parameters = {{ "path.id" = "{stuck}", "body.Kind" = "second-sale", "body.Reason" = "undone" }}

[[operations]]
include-operation-id = ["list_attention", "list_letters"]
headers = {{ Authorization = "Bearer {operator}" }}

[[operations]]
include-operation-id = "reconcile_export"
headers = {{ Authorization = "Bearer {crm}" }}
parameters = {{ "query.asOf" = "2026-01-01T00:00:00Z" }}

[[operations]]
include-method = "PUT"
headers = {{ Authorization = "Bearer {inventory}" }}
"""


async def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(world, api, tmp_path):
    flat, held = await api.add(row(Section="1", Floor=1, Rooms=0, Area=26.5, Price=7e6), row("2"))
    sold, stuck, deal = await world.add_flat("Sold"), await world.add_flat(), uuid4()
    foreign = crm.created(flat, uuid4(), 0, TenantId=uuid4())
    await apply(world.shard(), crm.created(held, uuid4(), 0), crm.created(stuck, deal, 0), foreign)
    await world.sql("insert into concerns (kind, object_id) values ('second-sale', $1)", stuck)
    await world.sql("insert into caught_up (at) values ('infinity')")
    (tmp_path / "schemathesis.toml").write_text(
        CONFIG.format(
            flat=flat,
            held=held,
            sold=sold,
            stuck=stuck,
            deal=deal,
            project=crm.PROJECT,
            operator=await api.token("operator"),
            crm=await api.token("crm"),
            developer=await api.token("developer", crm.TENANT),
            inventory=await api.token("inventory"),
        )
    )
    document = await api.get("/openapi.json")
    assert document["openapi"] == "3.1.0"
    names = document["components"]["schemas"]
    assert {"Page_ObjectView_", "Floor_PublicObject_"} <= set(names)
    assert [name for name in names if not re.fullmatch(r"[A-Z]\w+", name)] == []

    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/api/v1/openapi.json"]
    options = ["--phases=coverage,fuzzing", "--suppress-health-check=all", "--no-color"]
    ran = await asyncio.to_thread(
        subprocess.run, command + options, cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr

    operations = {
        each["operationId"] for path in document["paths"].values() for each in path.values()
    } - {"public_chessboard_events"}

    async def has_seen_each_succeed():
        async with api.client.get(f"{api.url}/metrics") as response:
            metrics = await response.text()
        unseen = operations - set(re.findall(r'_total{route="(\w+)",status="200"}', metrics))
        print("No success yet:", unseen)
        return not unseen

    await eventually(has_seen_each_succeed, timeout_s=10)
