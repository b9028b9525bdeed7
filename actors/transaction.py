"""The first step of a transaction: the clock takes a draft round the actors that it concerns."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from .character import CharacterActor
from .definition.scenario import Patch
from .operations.base import Call, Later
from .operations.choosing.things import notice_things
from .operations.clock import enter_phase
from .operations.entries import Trigger
from .operations.move import arrive
from .operations.steps import Beat, Step
from .performer import OVERTAKEN, Agenda, fail
from .registry import Registry
from .rules.fade import next_loss
from .state.clock_state import PatchPlayed, Ticked
from .state.deeds import Clue
from .state.draft import Draft
from .state.hooks import hook_of
from .state.log import Fired
from .state.mind import BLANK
from .state.stage_records import Curves, Presentation
from .state.stamp import Stamp
from .tick.dry_run import writes_in
from .tick.edits import change_curves
from .tick.reconcile import reconcile
from .tick.triggers import Answers, touched
from .turns import TurnTaker
from .values.errors import EvenfallError, RefusedError, placed, reworded
from .values.times import LAST_MS


class Transaction(TurnTaker):
    def __init__(self, registry: Registry, agenda: Agenda, draft: Draft) -> None:
        super().__init__(registry, agenda, draft)
        self.fired: list[str] = []
        self._late: list[tuple[int, tuple[int, Beat]]] = []
        self.patching = "patch"

    async def write(self, call: Call) -> Later[Any]:
        (outcome,) = await self._perform([call], fail, keep=True)
        assert not isinstance(outcome, EvenfallError)
        await self.react()
        return outcome

    async def patch(self, patch: Patch) -> None:
        """A failure leaves the draft to be dropped, and `patching` names the write at fault."""
        draft, calls = self.draft, [Call(it.operation, it.request) for it in patch.then]
        if requests := [request for _, request in writes_in(patch.then)]:
            await self.run(reconcile, self.scenario, requests)
        draft.purpose = "edit"
        with draft.as_one_write():
            for call in calls:
                self.patching = call.operation.name
                await self._perform([call], fail)
        draft.purpose, self.patching = "play", "patch"
        draft.for_clock.append(PatchPlayed(patch.id))
        await self.react()

    async def tick(self) -> None:
        """The clock moves, travellers arrive, things fade, beats play, and all take their turns."""
        draft, scenario = self.draft, self.scenario
        tick = draft.clock.tick + 1
        if draft.stage.settings.time_ms(tick) > LAST_MS:
            raise RefusedError("story time ends with the year 9999. Lower seconds_per_tick.")
        await self.follow_curves()
        draft.entry.tick = tick
        draft.for_clock.append(Ticked(tick))
        await self._settle()
        if draft.stage.travellers:
            await self.run(arrive)
        await self._fade()
        if Clue in draft.stage.kept:
            await self.run(notice_things)
        await self.beats()
        if scenario.behaviours or scenario.actions or hook_of(draft.hooks, "turn"):
            await self._turns()

    async def follow_curves(self) -> None:
        if (shown := self.draft.presentation) != (
            self.draft.stage.kept.one(Presentation) or Presentation()
        ):
            self.draft.change(shown)
        if self.draft.stage.kept.one(Curves) != self._agenda.curves:
            await self.run(change_curves, self._agenda.curves)

    async def _fade(self) -> None:
        """Only those who forget something now are woken, and those who fade by a user's hook."""
        draft, curves, tick = self.draft, self._agenda.curves, self.draft.clock.tick
        entities, due = draft.stage.entities, self._agenda.wakes.take(tick)
        woken = sorted((entities[it] for it in due if it in entities), key=lambda it: it.order)
        if curves.forgetting_hook or curves.memory_hook:
            woken = draft.stage.cast()
        draft.step += 1
        around = replace(draft.surroundings(), stamp=Stamp(tick - 1, draft.step)) if woken else None
        mail = {it.id: around for it in woken if around and it.id in draft.minds and not it.retired}
        editors = await self.registry.deliver(CharacterActor.fade, mail, draft.minds)
        self._adopt(zip(mail, editors, strict=True))
        for name in self.registry.paced(due):
            self._agenda.wakes.add(name, next_loss(draft.minds.get(name, BLANK), tick))

    async def beats(self) -> None:
        beats = list(enumerate(self.scenario.beats.get(self.draft.clock.tick, ())))
        self._late = [it for it in beats if it[1][1].after_turns]
        await self._beats([it for it in beats if not it[1][1].after_turns])

    async def _beats(self, beats: Sequence[tuple[int, tuple[int, Beat]]]) -> None:
        """Each has its place among those of the tick, and its index in the script."""
        waiting: list[tuple[str, str, Step]] = []
        for place, (index, beat) in beats:
            if beat.if_:  # It sees the beats before it.
                await self._steps(waiting)
                waiting = []
                self.draft.count_events()
                answers = Answers(self.draft, self._agenda.triggers.arcs)
                if not answers.is_true(beat.if_, f"beat {place}"):
                    continue
            waiting.append(("beat", str(index), beat))
        await self._steps(waiting)
        await self.react()

    async def check(self, unchecked: Iterable[str] | None) -> frozenset[str]:
        """End the transaction. Each beat that comes `after_turns` has a check of its own."""
        left = await self._check(unchecked)
        for beat in self._late:
            await self._beats([beat])
            left = await self._check(left)
        return left

    async def _check(self, unchecked: Iterable[str] | None) -> frozenset[str]:
        """Check the triggers and fire them. Gives what their firing touched, for the next check."""
        draft = self.draft
        firing = self._agenda.triggers.check(draft, unchecked)
        await self._settle()
        changes, events = len(draft.entry.changed), len(draft.entry.logged)
        for trigger in firing:
            await self._fire(trigger)
        if firing:
            await self.react()
        return frozenset(touched(draft.entry, changes, events) if firing else ())

    async def _fire(self, trigger: Trigger) -> None:
        phase = trigger.target_phase
        self.fired.append(trigger.id)
        condition = msgspec.json.encode(trigger.condition.as_input()).decode()
        place = self.draft.entry.number, self.draft.step
        self.draft.entry.noted.append(Fired(trigger.id, phase, condition, place))
        change = await self.run(enter_phase, phase, trigger.id) if phase else None
        with self.draft.as_one_write():
            await self._steps([("trigger", trigger.id, step) for step in trigger.then])
        if change and hook_of(self.draft.hooks, "on_phase"):
            await self._on_phase(change)

    async def _steps(self, steps: Sequence[tuple[str, str, Step]]) -> None:
        calls = [Call(step.operation, step.request) for _, _, step in steps]

        def on_error(index: int, error: EvenfallError) -> None:
            origin, name, step = steps[index]
            if not step.required or error.kind not in OVERTAKEN:
                return self._overtaken(origin, name, calls[index], error)
            place = self.scenario.origin.place("script", int(name)) if origin == "beat" else ""
            what = "beat" if origin == "beat" else f"write of the trigger {name}"
            fault = f"a required {what} failed at tick {self.draft.clock.tick}"
            raise reworded(error, placed(place, f"{fault}: {step.operation.name}: {error}"))

        await self._perform(calls, on_error, together=True)
