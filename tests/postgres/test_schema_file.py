"""`persistence/schema.sql` is what the migrations give. WRITE_SCHEMA=1 writes it again."""

import os
import re
import subprocess
from pathlib import Path

from ops.local.postgres import _binaries

FILE = Path(__file__).parents[2] / "persistence/schema.sql"
HEADING = """\
-- Today's whole schema, less the partitions of `history`. It is for reading: the migrations
-- make the database, and their comments give the reasons. To write it again, run
--     WRITE_SCHEMA=1 pytest tests/postgres/test_schema_file.py
"""


def dump(world):
    dsn = world.settings.postgres_dsn.get_secret_value()
    partitions = "--exclude-table=history_(first|other|[0-9]+)"
    command = [
        _binaries() / "pg_dump",
        "--schema-only",
        "--no-owner",
        "--no-acl",
        "--no-comments",
        partitions,
        dsn,
    ]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    text = re.sub(r"^(--|\\|SET |SELECT pg_catalog.set_config).*\n", "", text, flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", text)


def readable(text):
    """Each table with its identity, keys and indexes in one place, and no noise."""
    for noise, plain in {
        "public.": "",
        " USING btree": "",
        "timestamp with time zone": "timestamptz",
        "pg_catalog.": "",
        "'::text ": "' ",
        "'::text,": "',",
        "'::text)": "')",
        "'::text]": "']",
    }.items():
        text = text.replace(noise, plain)

    def fold(statement, place, addition):
        nonlocal text
        moved, text = re.findall(statement, text), re.sub(statement, "", text)
        for found in moved:
            text = re.sub(place.format(*found), addition.format(*found), text, count=1)

    table = r"(?s)(CREATE TABLE {0} \("
    fold(
        r"ALTER TABLE (\w+) ALTER COLUMN (\w+) ADD (GENERATED ALWAYS AS IDENTITY) [^;]+;\n",
        table + r".*?    {1} \w+) NOT NULL",
        r"\1 {2}",
    )
    fold(
        r"ALTER TABLE ONLY (\w+)\n +ADD (CONSTRAINT \w+ (?:PRIMARY KEY|UNIQUE) .*);\n",
        table + r".*?)\n\)",
        r"\1,\n    {1}\n)",
    )
    fold(
        r"(CREATE (?:UNIQUE )?INDEX \w+ ON) (\w+) (.*;)\n",
        r"(?s)(CREATE TABLE {1} \(.*?;\n)\n",
        r"\1{0} {1} {2}\n\n",
    )
    text = re.sub(r"CONSTRAINT \w+_pkey ", "", text)
    return re.sub(r"\n{3,}", "\n\n", HEADING + text).rstrip() + "\n"


async def test_the_schema_file_equals_the_migrations(world):
    migrated = dump(world)
    if os.environ.get("WRITE_SCHEMA"):
        FILE.write_text(readable(migrated), encoding="utf-8")

    connection = await world.connect()
    await connection.execute("drop schema public cascade; create schema public")
    await connection.execute("set check_function_bodies = off;" + FILE.read_text("utf-8"))
    await connection.close()

    assert dump(world) == migrated, f"See the top of {FILE.name}."
