"""The character actor. It is given its own mind and its mail, and answers with its next mind."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any, Generic, TypeVar

import attrs
from msgspec import Struct
from msgspec.structs import replace

from .async_hooks import HookCaller
from .definition.behaviours import Company, Draws
from .definition.scenario import Scenario
from .motives.goals import Motives
from .motives.happenings import Happening
from .motives.options import Course, choose, react
from .operations.base import Call
from .operations.move import MoveRequest
from .operations.tell import TalkRequest
from .reasoning.think import think
from .rules.emotion import Emotion
from .rules.fade import fading_of
from .state.hooks import hook_failed, hook_of
from .state.mind import BLANK, Mind
from .state.mind_editor import MindEditor
from .state.mind_records import Drawn
from .state.mood import Mood
from .state.stamp import Stamp
from .state.viewpoint import Consult, Post, Surroundings, Viewpoint
from .tick.fading import fade
from .tick.hook_me import Me, has_drawn, new_state
from .values.convert import convert
from .values.errors import EvenfallError, HookFailedError
from .values.fields import Unit

T = TypeVar("T")

_PURPOSES = 16
"""How many of a tick's keys for draws are kept. Any after those count as repeats."""


class Waits(Struct, Generic[T]):
    """An answer that needs a user's hook, and so may take time."""

    job: Callable[[], Awaitable[T]]


class Turn(Struct, gc=False):
    """What a character wants to do, or under `on_turn_error: skip`, why its turn was `dropped`."""

    acts: list[Call]
    editor: MindEditor | None = None
    dropped: HookFailedError | None = None
    talk: Sequence[Call] = ()
    courses: Sequence[Course] = ()
    """Best first."""
    moves: Sequence[Call] = ()
    """Those of its `acts` by which a behaviour moves it."""


class CharacterActor(Struct, frozen=True, gc=False):
    """Each public method takes one kind of message."""

    id: str
    mind: Mind
    scenario: Scenario
    hooks: HookCaller

    def fade(self, around: Surroundings) -> MindEditor:
        editor, stage = self._editor(around), around.stage
        fade(editor, self._view(around), self.scenario, stage.entities[self.id])
        if stage.definitions and editor.changes:
            editor.begin(Stamp(around.clock.tick, around.stamp.step))
            self._think(editor, around, self.mind.at(around.clock.tick), 0)
        return editor

    def take(self, posts: Sequence[Post[Any]]) -> MindEditor | Waits[MindEditor]:
        """Take the steps that writes have posted to it."""
        for post in posts:
            if post.consult:
                return Waits(partial(self._take_with_advice, posts))
        editor = self._editor(around := posts[0].around)
        if around.stage.definitions or around.stage_before:
            for post in self._thinking(editor, posts):
                post.value = post.step(editor, post.around.stage, post.message)
            return editor
        for post in posts:
            if post.around is not around:
                editor.begin((around := post.around).stamp)
            post.value = post.step(editor, around.stage, post.message)
        return editor

    def turn(self, message: tuple[Company, Draws]) -> Turn | Waits[Turn]:
        company, draws = message
        around = company.around
        me, mind = around.stage.entities[self.id], self.mind.at(company.tick)
        motives = self._motives(around) if around.stage.definitions else None
        acts = [act for it, luck in draws if (act := it.act(me, mind, company, luck, motives))]
        turn = Turn(acts)
        if motives:
            turn.talk = [it for it in acts if isinstance(it.request, TalkRequest)]
            turn.acts = [it for it in acts if not isinstance(it.request, TalkRequest)]
            turn.moves = [it for it in acts if isinstance(it.request, MoveRequest)]
            turn.courses = choose(motives)
        if hook_of(around.hooks, "turn") and me.type in ("persona", "secondary"):
            return Waits(partial(self._turn_by_hook, around, turn))
        return turn

    def react(
        self, message: tuple[Surroundings, Sequence[Happening], int | None]
    ) -> list[list[Course]]:
        """Its courses, best first, for each thing to which it has a reaction, up to so many."""
        around, happened, most = message
        motives = self._motives(around)
        return list(islice(filter(None, (react(motives, it) for it in happened)), most))

    def _motives(self, around: Surroundings) -> Motives:
        return Motives(self.id, self.mind, around.stage, around.clock)

    def _editor(self, around: Surroundings) -> MindEditor:
        """A character's first change of all also records how it fades."""
        editor = MindEditor(self.mind)
        editor.begin(around.stamp, fading_of(around.stage, self.id) if self.mind is BLANK else None)
        return editor

    def _thinking(self, editor: MindEditor, posts: Sequence[Post[Any]]) -> Iterator[Post[Any]]:
        """Give each post to be taken, and think after the last of each write."""
        for _, group in groupby(posts, key=lambda it: id(it.around)):
            of_a_write = list(group)
            editor.begin((around := of_a_write[0].around).stamp)
            before, made = editor.view(), len(editor.changes)
            yield from of_a_write
            if around.stage.definitions or around.stage_before:
                taken = len(editor.changes)
                self._think(editor, around, before, made)
                of_a_write[0].concluded.count(editor.changes[taken:])

    def _think(self, editor: MindEditor, around: Surroundings, before: Mind, made: int) -> None:
        stage = around.stage
        if not stage.entities[self.id].retired:
            think(
                editor, stage, self.id, before, around.stage_before or stage, editor.changes[made:]
            )

    def _view(self, around: Surroundings, mind: Mind | None = None) -> Viewpoint:
        return Viewpoint(self.id, mind or self.mind, around)

    async def _take_with_advice(self, posts: Sequence[Post[Any]]) -> MindEditor:
        editor, view, around = self._editor(posts[0].around), None, None
        for post in self._thinking(editor, posts):
            if view is None or around is not post.around:
                view = self._view(around := post.around, editor.view())
            message = post.message
            if post.consult:
                message = replace(message, advice=await self._consult(view, editor, post.consult))
            post.value = post.step(editor, post.around.stage, message)
        return editor

    async def _consult(
        self, view: Viewpoint, editor: MindEditor, consult: Consult
    ) -> float | Mood | None:
        # Keyed by what this character alone has been through, so that others cannot move its draws.
        serial = sum(it.interaction_count for it in editor.mind.relationships.values())
        purpose = f"{consult.hook} {serial} {editor.mind.emotion}"
        drawn = editor.mind.kept.one(Drawn)
        drawn = drawn if drawn and drawn.tick == editor.tick else Drawn(editor.tick, 0, ())
        is_repeat = purpose in drawn.purposes or len(drawn.purposes) == _PURPOSES
        key = f"{purpose} {drawn.count}" if is_repeat and consult.hook == "appraise" else purpose
        me = Me(view, self.id, self.scenario.packed_params, key)
        answer = await self._call(consult.hook, me, consult.about(editor.mind))
        self._keep_state(editor, me, consult.hook)
        if consult.hook == "appraise" and has_drawn(me):
            purposes = drawn.purposes if is_repeat else (*drawn.purposes, purpose)
            editor.make(Drawn(editor.tick, drawn.count + 1, purposes))
        try:
            if answer is None:
                return None
            if consult.hook == "believe":
                return convert(answer, Unit)
            given = attrs.asdict(answer) if isinstance(answer, Emotion) else answer
            return convert(given, Emotion).as_mood()
        except EvenfallError as error:
            raise self._failed(consult.hook, me, f"in what it gave, {error}") from None

    async def _turn_by_hook(self, around: Surroundings, turn: Turn) -> Turn:
        editor, acts = self._editor(around), turn.acts
        me = Me(self._view(around), self.id, self.scenario.packed_params, "turn", acts)
        try:
            if (answer := await self._call("turn", me)) is not None:
                fault = f"it gave {answer!r:.80}. A turn returns nothing, and acts through `me`."
                raise self._failed("turn", me, fault)
            self._keep_state(editor, me, "turn")
        except HookFailedError as error:
            if self.scenario.on_turn_error == "fail":
                raise
            return Turn([], dropped=error)
        return replace(turn, acts=acts[:], editor=editor)

    def _call(self, hook: str, me: Me, *args: Any) -> Awaitable[Any]:
        return self.hooks.call(hook, self.id, me.tick, me, *args)

    def _keep_state(self, editor: MindEditor, me: Me, hook: str) -> None:
        try:
            change = new_state(me, editor.mind.state)
        except EvenfallError as error:
            raise self._failed(hook, me, str(error)) from None
        if change:
            editor.make(change)

    def _failed(self, hook: str, me: Me, fault: str) -> HookFailedError:
        return hook_failed(self.scenario.code, hook, self.id, me.tick, fault)
