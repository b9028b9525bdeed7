"""Making writes on a draft, and taking what they post round the characters."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import trio

from .character import CharacterActor
from .motives.options import Course
from .operations.base import Call, Later
from .operations.choosing.act import ActRequest, ActResult, course_for
from .operations.steps import BatchOutcome, BatchRequest, BatchResult, ErrorInfo, item_failed
from .registry import Registry
from .rules.fade import next_loss
from .state.clock_state import clock_after
from .state.draft import Draft, UnsettledError
from .state.hooks import PhaseChange, hook_failed
from .state.log import CLOCK, Skipped
from .state.mind_editor import MindEditor
from .state.stage_records import Curves
from .state.viewpoint import Post
from .state.weights import Concluded, weight_repeated
from .tick.acting import start_action
from .tick.hook_world import PhaseWorld
from .tick.reconsider import reconsider
from .tick.retries import remember, repeated
from .tick.run_writes import OnError, Outcome, goes_alone, play, play_at_once, play_one
from .tick.triggers import Triggers
from .tick.wakes import Wakes
from .values.errors import EvenfallError, StorageError
from .values.limits import WRITE_BYTES

T = TypeVar("T")
OVERTAKEN = ("refused", "not_found", "conflict", "invalid", "stale")


def fail(_: int, error: EvenfallError) -> None:
    raise error


class Agenda(NamedTuple):
    """What the clock works out once from the scenario, or keeps up beside the saved state."""

    triggers: Triggers
    curves: Curves
    wakes: Wakes


class Performer:
    def __init__(self, registry: Registry, agenda: Agenda, draft: Draft) -> None:
        self.registry, self.scenario = registry, registry.scenario
        self._agenda, self.draft = agenda, draft
        self._in_on_phase = False

    async def run(self, rule: Callable[..., T], *args: Any) -> T:
        """Run a rule on the draft, and have the characters take what it posts."""
        self.draft.step += rule is not play_one  # That counts itself.
        self.draft.deed = None
        answer = rule(self.draft, *args)
        if rule is not play_one:
            reconsider(self.draft)
        self.draft.address(self.draft.outbox)
        await self._settle()
        return answer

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

    def _overtaken(self, origin: str, name: str, call: Call, error: EvenfallError) -> None:
        if error.kind not in OVERTAKEN:
            raise error
        self._skip(origin, name, call.operation.name, error)

    def _skip(self, origin: str, name: str, operation: str, error: EvenfallError) -> None:
        actor = self.draft.stage.entities.get(name) if origin == "turn" else None
        if actor and actor.retired:  # Another's action has just ended its part, and so its turn.
            return
        self.draft.entry.noted.append(
            Skipped(
                origin=origin,
                name=name,
                operation=operation,
                kind=error.kind,
                reason=str(error),
                place=(self.draft.entry.number, self.draft.step),
            )
        )

    async def _perform(
        self,
        calls: Sequence[Call],
        on_error: OnError,
        *,
        keep: bool = False,
        together: bool = False,
        settles: bool = True,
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
        if settles:
            await self._settle()
        return outcomes

    async def _alone(self, call: Call) -> Later[Any]:
        draft = self.draft
        if isinstance(request := call.request, BatchRequest | ActRequest):
            if first := repeated(draft, call):
                return first
            with draft.as_one_write():
                items: Later[Any] = await (
                    self._act(request) if isinstance(request, ActRequest) else self._batch(request)
                )
            await self._settle()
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

    async def _act(self, request: ActRequest) -> Later[ActResult]:
        result = await self._carry_out(course_for(self.draft, request))
        return lambda: result

    async def _carry_out(self, course: Course) -> ActResult:
        """An action and its writes, whole or not at all. The outbox may be left with mail."""
        draft = self.draft
        for is_careful in (False, True):
            mark = draft.begin()
            try:
                with draft.as_one_write(), suppress(UnsettledError):
                    result, calls = start_action(draft, course)
                    if is_careful:
                        await self._perform(calls, fail, together=True)
                    if is_careful or play_at_once(draft, calls, fail):
                        return result
            except EvenfallError:
                draft.undo(mark)
                raise
            # Some write has to see what another did. Nothing can be undone past a delivery.
            draft.undo(mark)
            await self._settle()
        raise AssertionError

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
            concluded = Concluded()
            for post in draft.outbox:
                post.concluded = concluded
                mail.setdefault(post.character, []).append(post)
            draft.outbox = []
            try:
                editors = await self.registry.deliver(CharacterActor.take, mail, draft.minds)
            finally:
                if draft.is_joined:
                    draft.spend(concluded.size)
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
