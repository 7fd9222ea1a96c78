"""A user's own layout file."""

import pytest

from domain.wire.layout import Layout
from infra.errors import UserError
from infra.layouts import input_layout, output_layout, with_layouts_read
from infra.settings import Settings

GOOD = 'payload = "value.data"\nmessage_id = "header.x-id"\ncreated_at = "value.meta.at"\n'
LAYOUT = Layout(payload="value.data", message_id="header.x-id", created_at="value.meta.at")


@pytest.fixture
def naming(tmp_path):
    def naming(text, encoding="utf-8"):
        (path := tmp_path / "layout.toml").write_bytes(text.encode(encoding))
        return Settings(layout=str(path), output_layout=str(path))

    return naming


def test_a_file_from_notepad_is_read(naming):
    assert input_layout(naming(GOOD.replace("\n", "\r\n"), "utf-8-sig")) == LAYOUT


def test_the_actors_get_the_layout_itself_and_need_no_file(naming, tmp_path):
    settings = with_layouts_read(naming(GOOD + '[constants]\nvalue.type = "{topic}"\n'))
    (tmp_path / "layout.toml").unlink()
    assert output_layout(settings).constants == {"value.type": "{topic}"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (GOOD.replace("payload", "paylod"), "paylod"),
        (GOOD.replace('message_id = "header.x-id"', ""), "message_id"),
        (GOOD.replace("value.data", "header.data"), "`payload` must be value"),
        (GOOD.replace("header.x-id", "timestamp"), "`message_id` must be"),
        (GOOD.replace("value.meta.at", "value..at"), "`created_at` must be"),
        (GOOD + "version = 1", "version"),
        (GOOD + 'version = "value.Meta"', "`created_at` lies where `version` does"),
        (GOOD + 'framing = "avro"', "framing"),
        (GOOD + 'timezone = "Moscow"', "`timezone`"),
        (GOOD + 'timezone = "../etc"', "`timezone`"),
        (GOOD + 'time_format = "yyyy-MM-dd"', "`time_format`"),
        (GOOD + 'time_format = "%Y-%m-%d %H:%M"', "`timezone` is needed"),
        (GOOD + "[enums.Role]\nBuyer = 0", "enums.Role.Buyer"),
        (GOOD + "[enums.Role]\nAgent = 0\nInvestor = 0", "enums.Role"),
        (GOOD + "[constants]\nheader.n = 1", "header.n"),
        (GOOD + "[constants]\nsource = 'x'", "source"),
        (GOOD + "version = value.v", "line 4"),
        (GOOD + "#" * 70_000, "64 KiB"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_is_refused_by_its_key(naming, text, named):
    with pytest.raises(UserError, match=f"CHESSBOARD_LAYOUT: .*{named}"):
        input_layout(naming(text))


def test_an_unknown_name_is_answered_with_the_presets():
    with pytest.raises(UserError, match=r"CHESSBOARD_OUTPUT_LAYOUT: .*pin, cap, cloudevents"):
        output_layout(Settings(output_layout="cloud-events"))


def test_framing_is_not_written_without_a_schemas_id(naming):
    with pytest.raises(UserError, match="schema_id"):
        output_layout(naming(GOOD + 'framing = "schema-registry"'))
