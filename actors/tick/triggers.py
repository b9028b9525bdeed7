"""Checking triggers. A check looks only at those that watch something that was touched."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..operations.entries import Trigger, trigger_of
from ..rules.conditions import ALWAYS, Asker, Condition
from ..state.clock_state import ClockState, TriggerChecked, TriggerRecord
from ..state.draft import Draft
from ..state.hooks import HOOK_FAULTS, hook_failed, hook_of
from ..state.log import CLOCK, STAGE, Entry
from ..state.stage_records import Entity, Position
from ..values import random_draws
from .arc_watch import ArcWatch
from .hook_world import WorldView


def touched(entry: Entry, changes: int = 0, events: int = 0) -> Iterator[str]:
    """What a moment touched, past its first so many changes and events."""
    for actor, made in entry.changed[changes:]:
        if actor == CLOCK:
            yield from (f"trigger {it.id}" for it in made if isinstance(it, TriggerRecord))
        if actor == STAGE and isinstance(made[-1], Position | Entity):
            yield made[-1].id
        if actor != STAGE or not isinstance(made[-1], Position):
            yield actor
    for event in list(entry.logged.values())[events:]:
        yield f"type {event.type}"


class Answers(Asker):
    def __init__(self, draft: Draft, arcs: ArcWatch) -> None:
        self._draft, self._arcs = draft, arcs

    def is_true(self, condition: Condition, purpose: str) -> bool:
        """`purpose` keys its draws."""
        self._condition, self._purpose = condition, purpose
        return condition.is_true(self._draft, self)

    def has_happened(self, arc: str) -> bool:
        return self._arcs.has_happened(self._draft, arc)

    def draw(self, condition: Condition) -> float:
        draft, place = (
            self._draft,
            [it is condition for it in self._condition.all_parts()].index(True),
        )
        return random_draws.uniform(
            draft.stage.settings.seed, draft.clock.tick, CLOCK, f"{self._purpose} {place}"
        )

    def __missing__(self, name: str) -> bool:
        draft, key = self._draft, f"condition {name}"
        hook, tick = hook_of(draft.hooks, key), draft.clock.tick
        if hook is None:
            return False
        try:
            answer = hook(WorldView(draft))
            sound = hasattr(type(answer), "__bool__") or isinstance(answer, list | set | dict)
            self[name] = bool(answer)
        except HOOK_FAULTS as fault:
            raise hook_failed(draft.hooks, key, None, tick, fault) from fault
        if not sound:
            wanted = f"it gave a {type(answer).__name__}, and must give True or False."
            raise hook_failed(draft.hooks, key, None, tick, wanted)
        return self[name]


class Triggers:
    """A scenario's triggers, and after them those that `ensure` has added."""

    def __init__(self, own: Sequence[Trigger]) -> None:
        self._own, self.arcs = own, ArcWatch()
        self.ids = frozenset(trigger.id for trigger in own)
        self._added: Any = None
        self._parsed: dict[TriggerRecord, Trigger] = {}
        self._all: list[Trigger] = []
        self._watchers: dict[str, list[int]] = {}

    def _follow(self, clock: ClockState) -> None:
        self._added = clock.triggers
        self._parsed = {
            it: self._parsed.get(it) or trigger_of(it)
            for it in sorted(clock.triggers.values(), key=lambda it: it.order)
            if it.id not in self.ids
        }
        self._all, self._watchers = [*self._own, *self._parsed.values()], {}
        for index, trigger in enumerate(self._all):
            for key in {*trigger.condition.watches(), f"trigger {trigger.id}"}:
                self._watchers.setdefault(key, []).append(index)

    def check(self, draft: Draft, unchecked: Iterable[str] | None) -> list[Trigger]:
        """Those that fire, in the order declared. With no `unchecked`, every one is looked at."""
        clock = draft.clock
        if clock.triggers is not self._added:
            self._follow(clock)
        due: Iterable[int] = range(len(self._all))
        if unchecked is not None and self._all:
            keys = {ALWAYS, *unchecked, *touched(draft.entry)}
            due = sorted({index for key in keys for index in self._watchers.get(key, ())})
        if due:
            draft.count_events()
        answers, firing = Answers(draft, self.arcs), []
        for trigger in map(self._all.__getitem__, due):
            before = clock.checked.get(trigger.id) or TriggerChecked(trigger.id)
            if trigger.one_shot and before.has_fired:
                continue
            if (
                now := answers.is_true(trigger.condition, f"trigger {trigger.id}")
            ) != before.was_true:
                draft.for_clock.append(TriggerChecked(trigger.id, now, before.has_fired or now))
                firing += [trigger] * now
        return firing
