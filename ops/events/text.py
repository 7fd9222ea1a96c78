"""An inspection, for a person to read."""

from ops.events.inspection import Inspection
from ops.terminal.output import plain, print_table


def print_inspection(found: Inspection) -> None:
    rows = [(each.topic, each.read, each.refused) for each in found.topics]
    print_table(["Topic", "Read", "Refused"], rows)
    for each in found.topics:
        if each.read or each.refused:
            print(f"\n{each.topic}\n  Keys: {', '.join(each.keys) or 'none'}")
        for reason, count in each.reasons.items():
            print(f"  {count} refused: {plain(reason)}")
        for warning, count in each.warnings.items():
            print(f"  {count} with the warning {warning}")
    if found.missing_topics:
        print(f"\nNot in Kafka: {', '.join(found.missing_topics)}")
    print(f"\n{verdict(found)}. {advice(found) or ''}".rstrip())
    for note in found.notes:
        print(f"\n{note}")


def verdict(found: Inspection) -> str:
    if total := found.read + found.refused:
        return f"The layout {found.layout} reads {found.read} of the newest {total} records"
    return f"The topics have no records to try the layout {found.layout} on"


def advice(found: Inspection) -> str | None:
    if not found.refused:
        return None
    if found.suggested and found.suggested != found.layout:
        return f"The preset {found.suggested} fits: set CHESSBOARD_LAYOUT={found.suggested}."
    if found.read > found.refused:
        return "The layout fits most. The others will become dead letters."
    return "No preset fits: describe the layout in a TOML file. See docs/connecting-a-crm.md."
