"""The characters' turns, and their reactions to what happens."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from .character import CharacterActor, Turn
from .definition.behaviours import Company, Draws, draws_for, takers_of_turns
from .motives.options import Course
from .operations.base import Call
from .operations.tell import TalkRequest
from .performer import OVERTAKEN, Agenda, Performer
from .registry import Registry
from .state.draft import Draft
from .state.hooks import hook_of
from .tick.acting import actors_in, occasions_in
from .values import limits, random_draws
from .values.errors import EvenfallError

_ROUNDS = 5


class TurnTaker(Performer):
    def __init__(self, registry: Registry, agenda: Agenda, draft: Draft) -> None:
        super().__init__(registry, agenda, draft)
        self.pass_over()

    def pass_over(self) -> None:
        """Nobody will react to what has happened so far."""
        self._reacted = len(self.draft.entry.changed), len(self.draft.entry.logged)

    async def _turns(self) -> None:
        """All choose at once. Then come those who stay, behaviours and hooks, and those who go."""
        turns, stage = await self._chosen(), self.draft.stage
        order = self._in_order(
            name for name, it in turns.items() if it.acts or it.talk or it.courses
        )
        going: dict[str, Sequence[Course]] = {}
        for name in [it for it in order if turns[it].talk or turns[it].courses]:
            courses, logged = turns[name].courses, len(self.draft.entry.logged)
            staying = list(takewhile(lambda it: not it.moves_someone(stage), courses))
            if not await self._first_of(name, staying) and (rest := courses[len(staying) :]):
                going[name] = rest
            await self._acts([it for it in turns[name].talk if not self._is_said(it, logged)])
        await self.react()
        moves = {name: turns[name].moves for name in going}
        held_back = {id(it) for each in moves.values() for it in each}
        acts = (it for name in order for it in turns[name].acts)
        await self._acts([it for it in acts if id(it) not in held_back])
        await self.react()
        for name, courses in going.items():
            if not await self._first_of(name, courses):
                await self._acts(moves[name])
        await self.react()

    def _is_said(self, talk: Call, since: int) -> bool:
        """Whether its speaker's action has just told that hearer something on the same matter."""
        request, logged = talk.request, self.draft.entry.logged
        assert isinstance(request, TalkRequest)
        return any(
            it.told
            and it.source == request.speaker
            and request.to in it.participants
            and (it.told.claim == request.held or it.told.claim.conflicts(request.held))
            for it in islice(reversed(logged.values()), len(logged) - since)
        )

    async def _chosen(self) -> dict[str, Turn]:
        draft, stage = self.draft, self.draft.stage
        draft.step += 1
        company = Company(draft.surroundings())
        everyone = takers_of_turns(stage) if hook_of(draft.hooks, "turn") else ()
        mail: dict[str, tuple[Company, Draws]] = {
            name: (company, []) for name in (*everyone, *actors_in(stage))
        }
        draws = draws_for(self.scenario.behaviours, stage, draft.clock.tick, self.registry.paced)
        mail |= {name: (company, chosen) for name, chosen in draws.items()}
        for name in self.scenario.players:
            mail.pop(name, None)
        answers = await self.registry.deliver(CharacterActor.turn, mail, draft.minds)
        turns = dict(zip(mail, answers, strict=True))
        self._adopt((name, turn.editor) for name, turn in turns.items() if turn.editor)
        for name, turn in turns.items():
            if turn.dropped:
                self._skip("turn", name, "turn", turn.dropped)
        return turns

    def _in_order(self, names: Iterable[str]) -> list[str]:
        seed, tick = self.draft.stage.settings.seed, self.draft.clock.tick
        return sorted(names, key=lambda name: random_draws.key(seed, tick, name, "order"))

    async def _acts(self, acts: Sequence[Call]) -> None:
        def on_error(index: int, error: EvenfallError) -> None:
            self._overtaken("turn", acts[index].actor or "", acts[index], error)

        await self._perform(acts, on_error, together=True, settles=False)

    async def _first_of(self, name: str, courses: Sequence[Course]) -> bool:
        """Take the best that the world does not refuse."""
        self.registry.pace()
        for course in courses:
            try:
                await self._carry_out(course)
            except EvenfallError as error:
                if error.kind not in OVERTAKEN:
                    raise
                self._skip("turn", name, f"act {course.action.id}", error)
            else:
                return True
        return False

    async def react(self) -> None:
        """Deliver the outbox. Each takes its best reaction to each thing that has happened."""
        draft = self.draft
        await self._settle()
        for later in range(_ROUNDS if draft.stage.definitions else 0):
            occasions = occasions_in(draft, *self._reacted)
            self.pass_over()
            for name in self.scenario.players:
                occasions.pop(name, None)
            if not occasions:
                return
            around, most = draft.surroundings(), limits.REACTIONS if later else None
            mail = {name: (around, occasions[name], most) for name in self._in_order(occasions)}
            answers = await self.registry.deliver(CharacterActor.react, mail, draft.minds)
            for name, reactions in zip(mail, answers, strict=True):
                for courses in reactions:
                    await self._first_of(name, courses)
            await self._settle()
        self.pass_over()
