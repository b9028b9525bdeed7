"""The first step of a transaction: the clock takes a draft round the actors that it concerns."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
import trio
from msgspec.structs import replace

from .character import CharacterActor
from .definition.behaviours import Company, Draws, draws_for, takers_of_turns
from .operations.base import Call, Later
from .operations.clock import enter_phase
from .operations.declare import Trigger
from .operations.move import arrive
from .operations.steps import BatchOutcome, BatchRequest, BatchResult, ErrorInfo, Step, item_failed
from .registry import Registry
from .rules.fade import next_loss
from .state.clock_state import Ticked, clock_after
from .state.draft import Draft
from .state.hooks import PhaseChange, hook_failed, hook_of
from .state.log import CLOCK, Fired, Skipped
from .state.mind import BLANK
from .state.mind_editor import MindEditor
from .state.stage_records import Curves
from .state.stamp import Stamp
from .state.viewpoint import Post
from .state.weights import weight_repeated
from .tick.edits import change_curves
from .tick.hook_world import PhaseWorld
from .tick.reconsider import reconsider
from .tick.retries import remember, repeated
from .tick.run_rules import OnError, Outcome, goes_alone, play, play_one
from .tick.triggers import Triggers, touched
from .tick.wakes import Wakes
from .values import random_draws
from .values.errors import EvenfallError, RefusedError, StorageError, placed, reworded
from .values.limits import WRITE_BYTES
from .values.times import LAST_MS

T = TypeVar("T")
_OVERTAKEN = ("refused", "not_found", "conflict", "invalid", "stale")


def _fail(_: int, error: EvenfallError) -> None:
    raise error


class Agenda(NamedTuple):
    """What the clock works out once from the scenario, or keeps up beside the saved state."""

    triggers: Triggers
    curves: Curves
    wakes: Wakes


class Transaction:
    def __init__(self, registry: Registry, agenda: Agenda, draft: Draft) -> None:
        self.registry, self.scenario = registry, registry.scenario
        self._agenda, self.draft = agenda, draft
        self.fired: list[str] = []
        self._in_on_phase = False

    async def run(self, rule: Callable[..., T], *args: Any) -> T:
        """Run a rule on the draft, and have the characters take what it posts."""
        self.draft.step += rule is not play_one  # That counts itself.
        answer = rule(self.draft, *args)
        if rule is not play_one:
            reconsider(self.draft)
        self.draft.address(self.draft.outbox)
        await self._settle()
        return answer

    async def write(self, call: Call) -> Later[Any]:
        (outcome,) = await self._perform([call], _fail, keep=True)
        assert not isinstance(outcome, EvenfallError)
        return outcome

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
        await self.beats()
        if scenario.behaviours or hook_of(draft.hooks, "turn"):
            await self._turns()

    async def follow_curves(self) -> None:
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
        beats = self.scenario.beats.get(self.draft.clock.tick, ())
        await self._steps([("beat", str(index), beat) for index, beat in beats])

    async def check(self, unchecked: Iterable[str] | None) -> frozenset[str]:
        """Check the triggers and fire them. Gives what their firing touched, for the next check."""
        draft = self.draft
        firing = self._agenda.triggers.check(draft, unchecked)
        await self._settle()
        changes, events = len(draft.entry.changed), len(draft.entry.logged)
        for trigger in firing:
            await self._fire(trigger)
        return frozenset(touched(draft.entry, changes, events) if firing else ())

    async def _fire(self, trigger: Trigger) -> None:
        phase = trigger.target_phase
        self.fired.append(trigger.id)
        condition = msgspec.json.encode(trigger.condition.as_input()).decode()
        self.draft.entry.noted.append(Fired(trigger.id, phase, condition))
        change = await self.run(enter_phase, phase, trigger.id) if phase else None
        with self.draft.as_one_write():
            await self._steps([("trigger", trigger.id, step) for step in trigger.then])
        if change and hook_of(self.draft.hooks, "on_phase"):
            await self._on_phase(change)

    async def _on_phase(self, change: PhaseChange) -> None:
        """The hook is not told of a phase that it sets itself, so it cannot loop."""
        if self._in_on_phase:
            return
        draft, calls = self.draft, list[Call]()
        world = PhaseWorld(draft, calls)
        await self.registry.hooks.call("on_phase", None, change.tick, change, world)

        def blame(index: int, error: EvenfallError) -> None:
            fault = f"its {calls[index].operation.name} failed: {error}"
            raise hook_failed(draft.hooks, "on_phase", None, change.tick, fault)

        self._in_on_phase = True
        try:
            await self._perform(calls[:], blame)
        finally:
            self._in_on_phase = False

    async def _turns(self) -> None:
        draft, stage = self.draft, self.draft.stage
        draft.step += 1
        company, seed, tick = Company(draft.surroundings()), stage.settings.seed, draft.clock.tick
        everyone = takers_of_turns(stage) if hook_of(draft.hooks, "turn") else ()
        mail: dict[str, tuple[Company, Draws]] = {name: (company, []) for name in everyone}
        draws = self.registry.paced(draws_for(self.scenario.behaviours, stage, tick))
        mail |= {name: (company, chosen) for name, chosen in draws if chosen}
        answers = await self.registry.deliver(CharacterActor.turn, mail, draft.minds)
        turns = dict(zip(mail, answers, strict=True))
        self._adopt((name, turn.editor) for name, turn in turns.items() if turn.editor)
        for name, turn in turns.items():
            if turn.dropped:
                self._skip("turn", name, "turn", turn.dropped)
        acting = (name for name, turn in turns.items() if turn.acts)
        order = sorted(acting, key=lambda name: random_draws.key(seed, tick, name, "order"))
        acts = [act for name in order for act in turns[name].acts]
        await self._perform(
            acts,
            lambda n, error: self._overtaken("turn", acts[n].actor or "", acts[n], error),
            together=True,
        )

    async def _steps(self, steps: Sequence[tuple[str, str, Step]]) -> None:
        calls = [Call(step.operation, step.request) for _, _, step in steps]

        def on_error(index: int, error: EvenfallError) -> None:
            origin, name, step = steps[index]
            if not step.required or error.kind not in _OVERTAKEN:
                return self._overtaken(origin, name, calls[index], error)
            place = self.scenario.origin.place("script", int(name)) if origin == "beat" else ""
            what = "beat" if origin == "beat" else f"write of the trigger {name}"
            fault = f"a required {what} failed at tick {self.draft.clock.tick}"
            raise reworded(error, placed(place, f"{fault}: {step.operation.name}: {error}"))

        await self._perform(calls, on_error, together=True)

    def _overtaken(self, origin: str, name: str, call: Call, error: EvenfallError) -> None:
        if error.kind not in _OVERTAKEN:
            raise error
        self._skip(origin, name, call.operation.name, error)

    def _skip(self, origin: str, name: str, operation: str, error: EvenfallError) -> None:
        self.draft.entry.noted.append(
            Skipped(
                origin=origin, name=name, operation=operation, kind=error.kind, reason=str(error)
            )
        )

    async def _perform(
        self,
        calls: Sequence[Call],
        on_error: OnError,
        *,
        keep: bool = False,
        together: bool = False,
    ) -> list[Outcome]:
        """With `together`, a hook that fails will fail them all, so none need go alone."""
        draft, outcomes = self.draft, list[Outcome]()
        while len(outcomes) < len(calls):
            call = calls[len(outcomes)]
            if not goes_alone(draft, call, together):
                self.registry.pace()
                if play(draft, calls, outcomes, on_error, keep, together):
                    await self._settle()
                elif len(outcomes) < len(calls):
                    await trio.lowlevel.checkpoint()
                continue
            await self._settle()
            mark = draft.begin()
            try:
                outcomes.append(await self._alone(call))
            except EvenfallError as error:
                draft.undo(mark)
                draft.waiting.clear()
                on_error(len(outcomes), error)
                outcomes.append(error)
        await self._settle()
        return outcomes

    async def _alone(self, call: Call) -> Later[Any]:
        draft = self.draft
        if isinstance(call.request, BatchRequest):
            if first := repeated(draft, call):
                return first
            with draft.as_one_write():
                items = await self._batch(call.request)
            remember(draft, call, items)
            return items
        answer: Later[Any] = await self.run(play_one, call)
        if draft.phase_changes:
            await self._on_phase(draft.phase_changes.pop())
        return answer

    async def _batch(self, request: BatchRequest) -> Later[BatchResult]:
        def on_error(index: int, error: EvenfallError) -> None:
            if request.atomic or isinstance(error, StorageError) or self.draft.spent > WRITE_BYTES:
                raise item_failed(index, error)

        calls = [Call(it.step.operation, it.step.request) for it in request.ops if it.step]
        played = iter(await self._perform(calls, on_error, keep=True))
        outcomes = [item.error or next(played) for item in request.ops]
        return lambda: BatchResult(
            [
                BatchOutcome(False, error=ErrorInfo(outcome.kind, str(outcome)))
                if isinstance(outcome, EvenfallError)
                else BatchOutcome(True, outcome())
                for outcome in outcomes
            ]
        )

    async def _settle(self) -> None:
        """Deliver the outbox. It is a barrier: what follows sees every answer."""
        draft = self.draft
        draft.waiting.clear()
        if draft.for_clock:
            changes, draft.for_clock = draft.for_clock, []
            draft.clock = clock_after(draft.clock, changes)
            draft.entry.changed.append((CLOCK, changes))
        if draft.outbox:
            mail: dict[str, list[Post[Any]]] = {}
            for post in draft.outbox:
                mail.setdefault(post.character, []).append(post)
            draft.outbox = []
            editors = await self.registry.deliver(CharacterActor.take, mail, draft.minds)
            self._adopt(zip(mail, editors, strict=True))

    def _adopt(self, answers: Iterable[tuple[str, MindEditor]]) -> None:
        draft, minds = self.draft, {}
        for name, editor in self.registry.paced(answers):
            if editor.changes:
                if draft.is_joined:
                    draft.spend(sum(map(weight_repeated, editor.changes)))
                minds[name] = editor.mind
                draft.entry.changed.append((name, editor.changes))
                if editor.mind.holding_fader or editor.mind.memory_fader:
                    loss = next_loss(editor.mind, draft.clock.tick, editor.changes)
                    self._agenda.wakes.add(name, loss)
        draft.minds = draft.minds.update(minds)
