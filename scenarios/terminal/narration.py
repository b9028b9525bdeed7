"""What happened in a run, tick by tick, in sentences."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from ...actors.definition.scenario import Scenario
from ...actors.state.log import EventRecord
from ...actors.state.world_state import WorldState
from ..shared.timeline import sampled_ticks
from ..shared.words import counted, listed
from .event_words import EventWords
from .lines import KINDS, Line, Selection
from .sheet import Sheet
from .story_lines import MOST_LINES, StoryLines

_MOST_OF_A_KIND, _MOST_SPANS = 30, 12
_MOST_OF_AN_ACTION = 4
"""So that in a long story a common action does not crowd out a rare one."""


def narrate(sheet: Sheet, world: WorldState, scenario: Scenario, wanted: Selection) -> None:
    """All of a short story. Of a long one, the lies, the turning points and a count of the rest."""
    words, unit = EventWords(world.stage), world.stage.settings.timescale
    lines = StoryLines(world, scenario, words, wanted).in_order()
    in_full = len(lines) <= MOST_LINES or bool(wanted.kinds)
    start, length = wanted.since, world.clock.tick - wanted.since
    offsets = range(length + 1) if in_full else sampled_ticks(length, _MOST_SPANS + 1)
    ends, shown = [start + it for it in offsets], Counter[str]()
    for index, group in groupby(lines, lambda line: bisect_left(ends, line.when.tick)):
        first, final = ends[index - 1] + 1 if index else start, ends[index]
        span = f"{first:,}" if first == final else f"{first:,} to {final:,}"
        sheet.heading(f"{unit[:1].upper()}{unit[1:]} {span}")
        told, rest = list(group), Counter[str]()
        if not in_full:
            told = _abridged(told, shown, rest, words, unit)
        for tick, kind, text in _worded(told, words):
            when = "" if first == final else f"({unit} {tick:,}) "
            sheet.say(when + text, KINDS[kind].style, lead=(f"  {kind:<9}", "dim"))
        if counts := [counted(rest[k], it.noun, it.nouns) for k, it in KINDS.items() if rest[k]]:
            sheet.say(listed(counts, len(counts)) + ".", lead=("  in all   ", "dim"))
    if not in_full:
        sheet.gap()
        sheet.say("This is abridged. To read more, use --who, --only or --since.", "dim")
    elif not lines and any(wanted):
        sheet.gap()
        sheet.say("Nothing of that kind happened.", "dim")


def _abridged(
    span: Iterable[Line], shown: Counter[str], rest: Counter[str], words: EventWords, unit: str
) -> list[Line]:
    """The lines to tell. The others are added to `rest`, but a repeated lie joins its first."""
    told, lies = list[Line](), dict[object, tuple[int, EventRecord, list[int]]]()
    for line in span:
        event, sort, most = line.what, line.kind, _MOST_OF_A_KIND
        if isinstance(event, EventRecord) and event.told and line.kind == "lie":
            key = event.source, event.participants, event.told.claim
            if key in lies:
                lies[key][2].append(event.tick)
            else:
                lies[key] = len(told), event, []
                told.append(line)
            continue
        if isinstance(event, EventRecord) and event.deed:
            sort, most = f"action {event.type}", _MOST_OF_AN_ACTION
        shown[sort] += 1
        if KINDS[line.kind].is_turning_point and shown[sort] <= most:
            told.append(line)
        else:
            rest[line.kind] += 1
    for index, event, ticks in lies.values():
        if ticks:
            again = f"And {counted(len(ticks), 'more time')}, up to {unit} {ticks[-1]:,}."
            told[index] = told[index]._replace(what=f"{words.event(event)} {again}")
    return told


def _worded(lines: Iterable[Line], words: EventWords) -> Iterator[tuple[int, str, str]]:
    """Moves that follow one another are one line."""
    for (tick, kind), alike in groupby(lines, lambda it: (it.when.tick, it.kind)):
        told = [it.what for it in alike]
        if kind == "move":
            yield tick, kind, words.moves([it for it in told if isinstance(it, EventRecord)])
        else:
            yield from ((tick, kind, it if isinstance(it, str) else words.event(it)) for it in told)
