"""A `why` chain that passes through conclusions, as an indented tree."""

from collections.abc import Mapping, Sequence
from typing import Any

from .sheet import Sheet

Link = Mapping[str, Any]
_MOST_LINES = 200


def _way(link: Link) -> str:
    holder, speaker = link["holder"], link["speaker"]
    if link["rule"]:
        return f"{holder} concluded it by the rule {link['rule']}"
    if link["thing"]:
        moved = ", which had been moved" if link["event"] else ""
        return f"{holder} noticed {link['thing']}{moved}"
    if link["how"] != "told" or not speaker:
        return f"{holder}, {link['how']}"
    if speaker == holder:
        return f"{holder} said it"
    garbled = f", misremembering {link['mutated_from']}" if link["mutated_from"] else ""
    return f"{speaker} {'lied to' if link['lie'] else 'told'} {holder}{garbled}"


def show_proof(sheet: Sheet, premises: Sequence[Link]) -> None:
    """Under each claim is what it came from. A conclusion that is used twice is opened once."""
    opened: list[Link] = []
    waiting = [("", "", it["claim"], it["chain"]) for it in reversed(premises)]
    for _ in range(_MOST_LINES):
        if not waiting:
            return
        stem, fork, claim, links = waiting.pop()
        below: list[tuple[str, Sequence[Link]]] = []
        text = "a public fact, or too deep to follow"
        if links:
            link = links[0]
            text = f"{_way(link)}, at tick {link['tick']}"
            if link["premises"] and link in opened:
                text += " (as above)"
            else:
                opened.append(link)
                below = [(it["claim"], it["chain"]) for it in link["premises"]]
                below += [("", links[1:])] * (len(links) > 1)
        style = "red" if links and links[0]["lie"] else ""
        lead = (stem + fork)[-sheet.width // 2 :]
        stem += {"├─ ": "│  ", "└─ ": "   ", "": ""}[fork]
        sheet.say(
            f"{claim}: {text}" if claim else text,
            style,
            lead=(lead, "dim"),
            hang=(stem[-sheet.width // 2 :], "dim"),
        )
        for at, (claim, links) in enumerate(reversed(below)):
            waiting.append((stem, "├─ " if at else "└─ ", claim, links))
    if waiting:
        sheet.say("… and more. Add --json for all of it.", "dim")
