"""`evenfall diff`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...actors.rules import history
from ...actors.state.log import EventRecord
from ...actors.state.stage import Stage
from ...actors.state.world_state import WorldState
from ...runtime.saved_world import moment_of, read_world, unchanged
from ..reports.comparison import (
    BeliefDifference,
    belief_differences,
    compared,
    differences,
    parting,
)
from ..shared.deeds import deed_in_words
from ..shared.words import listed
from ..terminal.event_words import EventWords
from ..terminal.output import print_json
from ..terminal.sheet import Sheet

_MOST_ROWS, _MOST_AT_PARTING = 40, 8


def _in_words(stage: Stage, event: EventRecord) -> str:
    """An action goes without its reasons, which are no parting."""
    if event.told:
        hearers = [name for name in event.seen if name != event.source]
        verb = "tells" if event.told.basis else "lies to"
        return f"{event.source} {verb} {listed(hearers)}: {event.told.claim.text}"
    if event.deed:
        return deed_in_words(stage, event) + " In vain." * bool(event.deed.unmet)
    return EventWords(stage).event(event)


def _events_at(world: WorldState, tick: int) -> dict[str, bool]:
    found = {}
    for event in history.events(world.at(tick), newest_first=True):
        if event.tick < tick:
            break
        found[_in_words(world.stage, event)] = True
    return dict(reversed(found.items()))


def _belief_rows(beliefs: Sequence[BeliefDifference]) -> list[list[str]]:
    def row(it: BeliefDifference) -> list[str]:
        sides = it.a, it.b
        values = {side["confidence"] for side in sides if side}
        digits = next(
            n for n in range(2, 10) if n == 9 or len({f"{v:.{n}g}" for v in values}) == len(values)
        )
        cells = [
            f"{side['attitude']} {side['confidence']:.{digits}g}"
            + f", {side['accessibility']}" * (side["accessibility"] != "available")
            if side
            else "no"
            for side in sides
        ]
        return [it.holder, it.claim, *cells]

    return list(map(row, beliefs))


def _table(sheet: Sheet, headings: Sequence[str], rows: Sequence[Sequence[str]], most: int) -> None:
    if rows:
        sheet.gap()
        sheet.table([*headings, "A", "B"], rows[:most])
    if len(rows) > most:
        sheet.say(f"And {len(rows) - most:,} more.", "dim")


def _show_parting(
    sheet: Sheet, a: WorldState, b: WorldState, tick: int, whose: Sequence[str]
) -> None:
    unit = a.stage.settings.timescale
    also = "" if unit == "tick" else f" ({unit} {tick})"
    sheet.heading(f"They part at tick {tick}{also}{f', for {listed(whose)}' * bool(whose)}.")
    events = differences(lambda it: _events_at(it, tick), a, b)
    for letter, only in (
        ("A", [it for it in events if it.a]),
        ("B", [it for it in events if it.b]),
    ):
        for it in only[:_MOST_AT_PARTING]:
            sheet.say(it.name, lead=(f"  only in {letter}  ", "dim"))
        if len(only) > _MOST_AT_PARTING:
            sheet.say(f"and {len(only) - _MOST_AT_PARTING:,} more", lead=" " * 13)
    if not events and tick < max(a.clock.tick, b.clock.tick):
        rows = _belief_rows(belief_differences(a.at(tick), b.at(tick)))
        _table(sheet, ["Holder", "Belief then"], rows, _MOST_AT_PARTING)


def _show_ends(sheet: Sheet, found: Mapping[str, Any], unit: str) -> None:
    def cell(value: Any, nothing: str) -> str:
        if isinstance(value, list):
            return f"{unit} {listed(list(map(str, value)), 5)}"
        return str(value or nothing)

    sections = {
        "phases": ("Phase reached", "never"),
        "triggers": ("Trigger fired", "never"),
        "facts": ("Fact", "no"),
        "places": ("Place of", "nowhere"),
        "carriers": ("Carrier of", "nobody"),
        "casting": ("Role", "none"),
        "arcs": ("Arc ended", "never"),
    }
    differs = any(found[key] for key in ("beliefs", *sections))
    sheet.heading(
        "In the end"
        if differs
        else "They end with the same beliefs, triggers, phases, facts and places."
    )
    _table(sheet, ["Holder", "Belief"], _belief_rows(found["beliefs"]), _MOST_ROWS)
    for key, (heading, nothing) in sections.items():
        rows = [[it.name, cell(it.a, nothing), cell(it.b, nothing)] for it in found[key]]
        _table(sheet, [heading], rows, _MOST_ROWS)


def diff(a: Path, b: Path, /, *, json: bool = False) -> None:
    """Compare two saved worlds: the first tick at which they part, and what differs in the end.

    Parameters
    ----------
    a
        A saved world.
    b
        Another, such as a fork of it, or the same story under another seed.
    json
        Print every difference as JSON.
    """
    with read_world(a) as first, read_world(b) as second, unchanged(first), unchanged(second):
        ours, theirs = moment_of(first), moment_of(second)
        is_whole = not any(history.last_gap(it)[0] for it in (ours, theirs))
        tick, whose = parting(ours, theirs) if is_whole else (None, ())
        found, unit = compared(ours, theirs, tick), ours.stage.settings.timescale
        if not is_whole:
            found = {**found, "phases": [], "triggers": [], "arcs": [], "compacted": True}
        if json:
            print_json(found)
            return
        with Sheet() as sheet:
            for letter, path, it in (("A", a, found["a"]), ("B", b, found["b"])):
                state = f"seed {it['seed']}, at {unit} {it['tick']}, in the phase {it['phase']}"
                sheet.line((f"{letter}  ", "bold"), f"{path}: {it['name']}, {state}")
            ends = ours.clock.tick, theirs.clock.tick
            if not is_whole:
                sheet.heading("History has been compacted, so only their ends can be compared.")
            elif tick is not None:
                _show_parting(sheet, ours, theirs, tick, whose)
            elif ends[0] != ends[1]:
                longer = "A" if ends[0] > ends[1] else "B"
                sheet.heading(
                    f"They are the same up to tick {min(ends)}, and only {longer} goes on."
                )
            else:
                sheet.heading("They never part: the same things happened in both.")
                return
            _show_ends(sheet, found, unit)
