"""Every kind of record, and every view's snapshot, comes back from the file as it went in.

The kinds and the views' fields are found from the classes, so a new one is tested unasked.
"""

import re
import types
from collections.abc import Mapping
from itertools import count
from typing import Annotated, Literal, Union, get_args, get_origin

import msgspec
import pytest
import rpds
import trio
from saves import VESTRY, VESTRY_WRITES, WRITES, hooks
from support import ROOT
from trials import MILL

import evenfall
from evenfall.actors.state.canon import Facts, PublicFacts
from evenfall.actors.state.claims import Claim, claim_of
from evenfall.actors.state.clock_state import ClockChange
from evenfall.actors.state.curves import Curve
from evenfall.actors.state.definitions import ArcProgress, PatternRecord
from evenfall.actors.state.holding_records import Lapsed
from evenfall.actors.state.kept import Kept
from evenfall.actors.state.log import CLOCK, STAGE, EventRecord, Gap, Note
from evenfall.actors.state.mind_records import MindChange
from evenfall.actors.state.shelf import Shelf
from evenfall.actors.state.stage_records import StageChange
from evenfall.actors.storage.codec import Decoder, Encoder, with_checksum
from evenfall.actors.storage.views import blank_view
from evenfall.actors.values.prose import Prose
from evenfall.actors.values.record import Record, Tagged, kinds_in
from evenfall.runtime.world import engine_of

OWNERS = {CLOCK: ClockChange, STAGE: StageChange, "ada": MindChange}
CHANGES = [(actor, kind) for actor, union in OWNERS.items() for kind in kinds_in(union)]
REMNANTS = [("ada", Gap), ("ada", Lapsed), (STAGE, ArcProgress)]
"""What compaction leaves. No view takes them up."""
CACHES = {"parsed", "found", "listed", "words", "index", "edit", "by_term"}


def example(kind, numbers):
    """A value of a type, in which no two fields are alike and none is left at its default."""
    origin, parts, number = get_origin(kind), get_args(kind), next(numbers)
    if kind is PatternRecord and number > 500:  # It contains itself.
        return PatternRecord(f"word-{number}")
    if origin in (Union, types.UnionType, Annotated):
        return example(parts[0], numbers)
    if origin is Literal:
        return parts[-1]
    if origin in (dict, Mapping):
        return {example(parts[0], numbers): example(parts[1], numbers)}
    if origin in (list, tuple):
        return origin(example(it, numbers) for it in parts if it is not ...)
    if issubclass(kind, Record):
        return kind(*(example(it.type, numbers) for it in msgspec.structs.fields(kind)))
    return {
        bool: True,
        int: number,
        float: number / 1024,
        str: f"word-{number}",
        bytes: number.to_bytes(8),
        Claim: claim_of("key", "in", f"room-{number}", single=True),
        Prose: Prose(f"Prose number {number}."),
        Curve: Curve("power", scale=float(number)),
    }[kind]


def through_the_file(value, decoder):
    encoder = Encoder()
    body = with_checksum(encoder.encode(value))
    return decoder(Decoder(encoder.prose.__getitem__))(body)


def from_snapshot(actor, view):
    blank, after = blank_view(actor)
    return after(blank, through_the_file(view.snapshot(), lambda it: it.changes(actor)))


def comparable(value):
    if isinstance(value, rpds.HashTrieMap):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, Shelf):
        return dict(value.items())
    if isinstance(value, Facts | PublicFacts):
        return list(map(comparable, msgspec.structs.astuple(value)))
    return set(value) if isinstance(value, rpds.HashTrieSet) else value


def contents(view):
    """A view's fields, in a form that can be compared."""
    fields = msgspec.structs.asdict(view)
    if "holdings" in fields:
        fields["holdings"] = list(view.all_holdings())
    fields["kept"] = set(view.kept.records())
    return {name: comparable(value) for name, value in fields.items() if name not in CACHES}


def test_every_record_with_a_tag_has_an_owner_and_a_tag_of_its_own():
    owned = {kind for _, kind in CHANGES + REMNANTS} | set(kinds_in(Note))
    assert owned == set(kinds_in(Tagged))
    assert len({kind.__struct_config__.tag for kind in owned}) == len(owned)


@pytest.mark.parametrize(("actor", "kind"), CHANGES)
def test_a_change_comes_back_whole(actor, kind):
    changes = [example(kind, count(1))]
    assert through_the_file(changes, lambda it: it.changes(actor)) == changes


def test_events_and_notes_come_back_whole():
    event, notes = example(EventRecord, count(1)), [example(it, count(1)) for it in kinds_in(Note)]
    assert through_the_file(event, lambda it: it.event) == event
    assert through_the_file(notes, lambda it: it.notes) == notes


@pytest.mark.parametrize(("actor", "kind"), [it for it in CHANGES if issubclass(it[1], Kept)])
def test_a_kept_record_is_in_its_owners_snapshot(actor, kind):
    (blank, after), record = blank_view(actor), example(kind, count(1))
    assert list(from_snapshot(actor, after(blank, [record])).kept.records()) == [record]


async def every_view():
    views = []
    for story, writes in ((MILL, WRITES), (VESTRY, VESTRY_WRITES)):
        async with evenfall.open_world(story, hooks=hooks()) as world:
            own = []
            for name, params in writes:
                await getattr(world, name)(**params)
                now = engine_of(world).present()
                own += [(CLOCK, now.clock), (STAGE, now.stage)]
                own += [(it.id, now.mind(it.id)) for it in now.stage.cast()]
            for actor, view in own:
                assert contents(from_snapshot(actor, view)) == contents(view)
                views.append((actor if actor in OWNERS else "ada", contents(view)))
    return views


def test_a_snapshot_loses_no_field_of_any_view():
    views = trio.run(every_view)
    for owner in OWNERS:
        for name, empty in contents(blank_view(owner)[0]).items():
            used = any(fields[name] != empty for actor, fields in views if actor == owner)
            assert used, f"no write in saves.WRITES touches {name}"


def test_only_the_one_reader_asks_the_log_for_changes_and_notes():
    folders = [ROOT / name for name in ("actors", "runtime", "scenarios")]
    sources = (path for folder in folders for path in folder.rglob("*.py"))
    askers = [
        it.name for it in sources if re.search(r"\blog\.(changes|notes)\(", it.read_text("utf-8"))
    ]
    assert askers == ["history.py"]
