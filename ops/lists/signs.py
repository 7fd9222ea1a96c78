"""Signs that a row with no status tells one in a place that we do not read."""

import re
from collections.abc import Iterator

from ops.lists.columns import HOLD, usual_column
from ops.lists.header import Header, RawRow

_STATUS_HEADING = re.compile(
    r"статус|состояние|стадия|этап (?:сделки|продаж)|наличие$|доступн|продан|брон[ьи]"
    r"|status|(?<![a-z])(?:state|stage)\b|sold|availab|booked|reserved|(?:for|on).?sale",
    re.IGNORECASE,
)
_DEAL_HEADING = re.compile(
    r"сделк|договор|дду|дкп|покупател|дольщик|клиент|резерв|дата (?:прод|реал)"
    r"|deal|buyer|contract|sale.?date",
    re.IGNORECASE,
)
_STATUS_WORD = re.compile(
    r"продан|реализован|(?:за|платная )?брон|(?:в |за)?резерв|снят|скрыт|не для продажи|занят"
    r"|договор\b|дду\b|дкп\b|оформлен|выданы? ключ|свобод(?:ен|н[аоы])\b"
    r"|sold|reserved|booked|hidden|(?:un|not )available",
    re.IGNORECASE,
)
_BLANKS = ("", "-", "–", "—", "NULL", "\\N")


def is_like_a_status(text: str) -> bool:
    return bool(_STATUS_WORD.match(text))


class Signs:
    def __init__(self, header: Header, *, fills_blanks: bool) -> None:
        """`fills_blanks` is for when such a row may go on sale, so that weaker signs count."""
        self._telling = []
        """The places in which anything at all is a sign."""
        self._unread = [*header.unknown, *header.other_prices]
        for at in header.unknown:
            heading = header.headings[at]
            if fills_blanks:
                is_telling = _STATUS_HEADING.search(heading) or _DEAL_HEADING.search(heading)
            else:
                is_telling = None if "Status" in header.places else _STATUS_HEADING.search(heading)
            if is_telling:
                self._telling.append(at)
        if fills_blanks:
            self._telling += (header.places[name] for name in HOLD if name in header.places)
            self._telling += (rival.at for rival in header.rivals if rival.column == "SoldAt")
            for at in header.left_out:
                column = usual_column(header.headings[at])
                if column != "Status":
                    (self._telling if column == "SoldAt" else self._unread).append(at)

    def places_in(self, row: RawRow) -> Iterator[int]:
        yield from (at for at in self._telling if row.text(at).upper() not in _BLANKS)
        for at in (*self._unread, *range(len(row.header.headings), len(row.cells))):
            if at not in self._telling and is_like_a_status(row.text(at)):
                yield at
