"""An import's result for a person: what buyers will see of it, after its counts."""

from collections.abc import Callable, Iterator, Sequence

from ops.lists.places import in_words
from ops.objects.import_result import Affected, ImportResult
from ops.terminal.output import fields_of, plain, print_record, stdout


def print_summary(result: ImportResult) -> None:
    counts = {name: value for name, value in fields_of(result).items() if isinstance(value, int)}
    print_record(counts, as_json=False)
    for line in (
        *_examples("Going on sale", result.on_sale, result.first_on_sale, _status),
        *_examples("Going off sale", result.off_sale, result.first_off_sale, _status),
        *_examples("Changing price", result.repriced, result.first_repriced, _price),
    ):
        stdout.print(plain(line), soft_wrap=True)


def _examples(
    title: str, count: int, first: Sequence[Affected], change: Callable[[Affected], str]
) -> Iterator[str]:
    if count:
        yield from ("", f"{title}: {count:,}")
        yield from (f"  {_place(each)}: {change(each)}" for each in first)
    if count > len(first):
        yield f"  and {count - len(first):,} more"


def _place(flat: Affected) -> str:
    return in_words(flat.building, flat.section, flat.number) or str(flat.property_object_id)


def _status(flat: Affected) -> str:
    return f"{flat.from_status or 'new'} → {flat.status}"


def _price(flat: Affected) -> str:
    return " → ".join(
        "none" if price is None else f"{price:,.2f}".removesuffix(".00")
        for price in (flat.from_price, flat.price)
    )
