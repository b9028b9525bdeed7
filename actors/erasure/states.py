"""Erasing from `me.state`, which is saved as edits: words may be split between several."""

import heapq
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from ..state.mind_records import HookState, HookStateEdited
from ..values.data_edits import edited, edits_between
from ..values.prose import Prose, packed, unpacked
from .survey import Survey

_EDITS, _WHOLE = b"\xa5edits", b"\xa5state"
"""The two records' tags, in MessagePack."""


class Step(NamedTuple):
    """`me.state` before and after each of a moment's edits."""

    moment: int
    pairs: list[tuple[Any, Any]]


def steps_of(survey: Survey, actor: str) -> Iterator[Step]:
    """Each moment that edits an actor's state, on any branch."""
    query = "SELECT moment, body FROM {} WHERE actor = ? AND (instr(body, ?) OR instr(body, ?))"
    tables = (
        survey.reader.rows(f"{query.format(it)} ORDER BY moment", actor, _EDITS, _WHOLE)
        for it in ("changes", "snapshots")
    )
    known: list[tuple[int, Any]] = []
    for moment, body in heapq.merge(*tables, key=itemgetter(0)):
        survey.pace()
        lineage = survey.lineage(moment)
        state = next((it for at, it in reversed(known) if lineage.includes(at)), None)
        pairs = []
        for change in survey.changes(actor, body):
            if isinstance(change, HookState):
                state = unpacked(change.data) or None
            elif isinstance(change, HookStateEdited):
                before = state
                for edit in msgspec.json.decode(change.edits.text):
                    state = survey.reader.decoded(lambda it: edited(*it), (state, *edit))
                pairs.append((before, state))
        known.append((moment, state))
        if pairs:
            yield Step(moment, pairs)


def actors_with_edits(survey: Survey) -> list[str]:
    return sorted({actor for _, actor in survey.rows("changes", "actor", "instr(body, ?)", _EDITS)})


def as_record(state: Any) -> HookState:
    return HookState(packed(state))


def edit_between(before: HookState, after: HookState) -> HookStateEdited:
    edits = edits_between(unpacked(before.data) or None, unpacked(after.data) or None)
    return HookStateEdited(Prose(msgspec.json.encode(list(edits), order="sorted").decode()))
