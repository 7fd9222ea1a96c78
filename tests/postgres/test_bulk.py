import pytest

from persistence.connection import bulk


@pytest.mark.parametrize("odd", ["Секция 1", 'a "b"', "c\\d\\", "e\nf\tg\x01", "{h,i}", "\\u0041"])
async def test_an_array_of_outside_text_arrives_as_it_was(world, odd):
    values = [odd, None, "null", "NULL", "", " j "]

    (row,) = await world.sql("select $1::text::text[] as texts", bulk.texts(values))

    assert row["texts"] == values
