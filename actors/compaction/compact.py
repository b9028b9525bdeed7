"""Choosing the moments to keep, and finding what they need."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from ..state.hooks import Hooks
from ..state.log import CLOCK, STAGE
from ..state.mentions import GAP
from ..storage.moments import Moment
from ..storage.rewriting import Workshop
from ..storage.saved_log import SavedLog
from .needs import Needs
from .new_file import NewFile

_LOOKING = 0.7
"""About the share of the time that goes on finding what is needed."""


def compact(shop: Workshop, keep: Sequence[str] = (), ticks: int = 0) -> None:
    """The job for `rewrite`."""
    reader = shop.reader
    head = reader.head()
    assert head
    present = Moment.saved(reader, head.number, head.rewinds, Hooks())
    kept = {head.number, *(it.mark.number for it in present.saves())}
    kept.update(present.at(bookmark).mark.number for bookmark in keep)
    since = present.clock.tick - ticks
    first = reader.end_of_tick(present.lineage, since) or 0
    query = "SELECT number AS place FROM moments WHERE tick >= ? AND digest != x''"
    kept.update(it for (it,) in reader.scan(query, [since], present.lineage, start=first))
    file = _with_only(shop, kept)
    file.copy_what_no_rewind_undoes()
    file.finish(head.highest)
    shop.draft.commit()


def without_history(moment: Moment, copy: sqlite3.Connection) -> None:
    """Fill a fork with that moment alone."""
    shop = Workshop(moment.reader, copy, moment.reader.pace, lambda _: None)
    _with_only(shop, [moment.mark.number]).finish(moment.mark.number)


def _with_only(shop: Workshop, numbers: Collection[int]) -> NewFile:
    reader, file = shop.reader, NewFile(shop)
    needs: dict[int, Needs | None] = {0: None}
    """By kept moment. One that has all its history before it needs nothing."""
    for index, number in enumerate(sorted(numbers)):
        world = Moment.saved(reader, number, 0, Hooks())
        ((parent,),) = reader.rows("SELECT parent FROM moments WHERE number = ?", number)
        is_whole = parent in needs and not _own_log(world).mentions(STAGE, GAP)
        shop.report(_LOOKING * index / len(numbers))
        file.keep(world, _own_log(world).every_event() if is_whole else None)
        if not is_whole:
            needs[number] = first = Needs(world)
            actors = [STAGE, *(it.id for it in world.stage.cast())]
            for done, actor in enumerate(actors):
                shop.report(_LOOKING * (index + done / len(actors)) / len(numbers))
                first.of_view(actor)
        elif run := needs.setdefault(number, needs[parent]):
            for actor, body in reader.changes_in(number):
                if actor != CLOCK:
                    run.of_changes(
                        world, actor, reader.decoded(reader.decoder.changes(actor), body)
                    )
            for _, event in _own_log(world).every_event():
                run.of_event(world, event)
    gaps = {it.first.mark.number: it for it in needs.values() if it}
    for run in gaps.values():
        file.keep_events(run.first, run.events)
    for index, number in enumerate(sorted(numbers)):
        shop.report(_LOOKING + (1 - _LOOKING) * index / len(numbers))
        if gap := gaps.get(number):
            file.restate(gap.first, _remnants(file, gap))
        else:
            file.copy_moment(number)
    return file


def _own_log(world: Moment) -> SavedLog:
    return SavedLog(world.reader, world.lineage.between(world.mark.number, world.mark.number))


def _remnants(file: NewFile, needs: Needs) -> dict[str, list[Any]]:
    """An entry for each actor that has to be restated."""
    remnants = defaultdict(list, needs.remnants)
    remnants[STAGE] += needs.arcs_so_far()
    for actor in file.changed_in_the_gap(needs.first):
        remnants[actor] += () if actor in (CLOCK, STAGE) else needs.lapsed(actor)
    return remnants
