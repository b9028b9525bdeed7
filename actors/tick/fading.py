"""A tick's fading, for a character that forgets something now or that fades by a user's hook."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from numbers import Real
from operator import attrgetter, ne
from typing import Any

import attrs
from msgspec import Struct
from msgspec.structs import replace

from ..definition.scenario import Scenario
from ..operations.holdings_read import Holding, holding_of
from ..operations.memories import memory_of
from ..rules.fade import forget_faded_holdings, forget_faded_memories, forgotten
from ..rules.learn import revise, revised
from ..state.curves import Curve
from ..state.fader import EPSILON
from ..state.holding_records import (
    HoldingEnded,
    HoldingRecord,
    LiveHolding,
    faded_to,
)
from ..state.holdings import Holdings
from ..state.hooks import FORGET, HOOK_FAULTS, Change, Forget, hook_failed, hook_of
from ..state.mind_editor import MindEditor
from ..state.mind_records import MemoriesFaded
from ..state.stage_records import Entity
from ..state.viewpoint import Viewpoint
from ..values.convert import convert, fields_as_input
from ..values.errors import InvalidError
from .hook_me import Now

Verdict = float | Change | Forget


class _HoldingForHook(Struct, frozen=True, gc=False):
    """Stands in for a `Holding` at a twentieth of the cost, since a hook may see millions."""

    confidence: float
    salience: float
    _record: HoldingRecord
    _revision: int
    _sweeps: int
    holder: str

    def _whole(self) -> Holding:
        live = LiveHolding(self._record, self.confidence, self._revision + self._sweeps)
        return holding_of(self.holder, live)

    def __repr__(self) -> str:
        return repr(self._whole())


_IN_RECORD = {"claim": "claim.text", "polarity": "claim.positive"}
_IN_RECORD |= {name: f"claim.{name}" for name in ("subject", "predicate", "object")}
_IN_RECORD |= {name: name for name in ("id", "attitude", "accessibility", "pinned", "learned_at")}
for _name in attrs.fields_dict(Holding).keys() - set(_HoldingForHook.__struct_fields__):
    if _name in _IN_RECORD:
        setattr(_HoldingForHook, _name, property(attrgetter(f"_record.{_IN_RECORD[_name]}")))
    else:
        setattr(_HoldingForHook, _name, property(lambda it, name=_name: getattr(it._whole(), name)))  # type: ignore[misc]


def fade(editor: MindEditor, world: Viewpoint, scenario: Scenario, character: Entity) -> None:
    tick, mind = world.clock.tick, editor.mind
    curve = character.forgetting or scenario.forgetting
    if mind.holdings.records and tick % curve.every == 0:
        if function := hook_of(world.hooks, "forgetting_curve"):
            _fade_holdings(
                editor, curve, _Hook(function, world, scenario, character.id, "forgetting_curve")
            )
        else:
            forget_faded_holdings(editor, tick)
    curve = character.memory_forgetting or scenario.memory_forgetting
    if mind.memories_as_set and tick % curve.every == 0:
        if function := hook_of(world.hooks, "memory_curve"):
            _fade_memories(
                editor, curve, _Hook(function, world, scenario, character.id, "memory_curve")
            )
        else:
            forget_faded_memories(editor, tick)


class _Hook(Struct, frozen=True, gc=False):
    """One run of a user's curve, for one character."""

    function: Callable[..., Any]
    world: Viewpoint
    scenario: Scenario
    character: str
    key: str

    def curve(
        self,
        curve: Curve,
        values: list[float],
        saliences: Sequence[float],
        learned_at: Iterable[int],
    ) -> list[float]:
        timing = self.world.clock.tick, self.world.stage.settings.seconds_per_tick
        return curve.run(values, saliences, list(learned_at), *timing) if curve.fades else values

    def verdicts(self, shown: Any, left: list[float]) -> tuple[list[Any], bool]:
        """What the hook makes of what the curve left, and whether that is only numbers."""
        function = self.function
        now = Now(self.world, self.character, self.scenario.packed_params, self.key)
        try:
            # Not `map`, which would take a hook's StopIteration for the end.
            given = [function(each, now) for each in shown]
        except HOOK_FAULTS as fault:
            raise self.failed(fault) from fault
        for it in given:
            if not (type(it) is float and it >= 0.0 and it <= 1.0):
                return list(map(self._sound, given, left)), False
        return given, bool(given)

    def _sound(self, given: Any, left: float) -> Verdict:
        if given is None or given is FORGET:
            return given or left
        if isinstance(given, Change):
            try:
                return convert(fields_as_input(given), Change)
            except InvalidError as error:
                raise self.failed(f"in its Change, {error}") from None
        if isinstance(given, Real) and not isinstance(given, bool) and 0 <= given <= 1:  # type: ignore[operator]
            return float(given)
        raise self.failed(
            f"it gave {given!r:.80}, and must give a number from 0 to 1, a Change, FORGET or None."
        )

    def failed(self, fault: BaseException | str) -> Exception:
        world = self.world
        return hook_failed(world.hooks, self.key, self.character, world.clock.tick, fault)


def _for_hook(held: Holdings, holder: str, left: list[float], kept: Sequence[int]) -> Any:
    columns: list[Any] = [held.salience, held.records, held.revisions]
    if len(kept) < len(held.records):
        columns = [map(column.__getitem__, kept) for column in columns]
    return map(_HoldingForHook, left, *columns, repeat(held.sweeps), repeat(holder))


def _fade_holdings(editor: MindEditor, curve: Curve, hook: _Hook) -> None:
    held, floor = editor.mind.holdings, curve.forget_below - EPSILON
    was = held.confidence.tolist()
    left = hook.curve(curve, was, held.salience, (it.learned_at for it in held.records))
    kept: Sequence[int] = range(len(left))
    lost: list[int] = []
    if held.pins or (floor > 0 and min(left) < floor):
        loose = [position for position, record in enumerate(held.records) if not record.pinned]
        kept = [position for position in loose if left[position] >= floor]
        lost = [position for position in loose if left[position] < floor]
        left = [left[position] for position in kept]
    verdicts, plain = hook.verdicts(_for_hook(held, hook.character, left, kept), left)
    if plain and len(kept) == len(held.records) and all(map(ne, verdicts, was)):
        editor.make(faded_to(verdicts))
        return

    faded: dict[int, float] = {}
    changed: list[tuple[LiveHolding, HoldingRecord, float]] = []
    for position, value, verdict in zip(kept, left, verdicts, strict=True):
        if verdict is FORGET:
            lost.append(position)
            continue
        if isinstance(verdict, Change):
            before, rest = editor.mind.holding_at(position), attrs.asdict(verdict)
            verdict = value if (stated := rest.pop("confidence")) is None else stated
            if (record := revised(before.record, **rest)) != before.record:
                changed.append((before, record, verdict))
                continue
        if verdict != was[position]:
            faded[position] = verdict
    if faded:
        editor.make(faded_to(list(faded.values()), list(faded)))
    for before, record, confidence in changed:
        merely_fades = replace(record, salience=before.record.salience) == before.record
        revise(
            editor,
            before,
            "faded" if merely_fades else "adjusted",
            record,
            confidence,
            by_curve=True,
        )
    for position in sorted(lost):
        editor.make(HoldingEnded(held.records[position].claim, "forgotten", faded=True))


def _fade_memories(editor: MindEditor, curve: Curve, hook: _Hook) -> None:
    loose = [memory for memory in editor.mind.oldest_memories() if not memory.pinned]
    saliences, floor = [memory.salience for memory in loose], curve.forget_below - EPSILON
    values = hook.curve(curve, saliences, saliences, [memory.tick for memory in loose])
    kept = [memory for memory, value in zip(loose, values, strict=True) if value >= floor]
    lost = [memory for memory, value in zip(loose, values, strict=True) if value < floor]
    left = [value for value in values if value >= floor]
    shown = (
        memory_of(hook.character, replace(memory, salience=value))
        for memory, value in zip(kept, left, strict=True)
    )
    dimmed: dict[str, float] = {}
    for memory, value, verdict in zip(kept, left, hook.verdicts(shown, left)[0], strict=True):
        if isinstance(verdict, Change):
            if verdict != Change(salience=verdict.salience):
                raise hook.failed("a memory's Change takes only salience.")
            verdict = value if verdict.salience is None else verdict.salience
        if verdict is FORGET:
            lost.append(memory)
        elif verdict != memory.salience:
            dimmed[memory.id] = verdict
    if dimmed:
        editor.make(MemoriesFaded(dimmed))
    for memory in lost:
        editor.make(forgotten(memory, "faded"))
