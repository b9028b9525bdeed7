"""The character actor. It answers each message with a new view of itself."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import Any

import attrs
from msgspec import Struct

from .async_hooks import call_hook
from .definition.behaviours import Company, acts_of
from .definition.scenario import Scenario
from .mailbox import Actor, Pace
from .operations.base import Call
from .rules.emotion import Emotion
from .state.draft import Consult, Draft, Post
from .state.hooks import hook_failed, hook_of
from .state.mind import BLANK, MindEditor, Mood
from .tick.fading import fade
from .tick.hook_me import Me, new_state
from .values.convert import convert
from .values.errors import EvenfallError, HookFailedError
from .values.fields import Unit


class Turn(Struct, gc=False):
    """What a character wants to do, or under `on_turn_error: skip`, why its turn was `dropped`."""

    acts: list[Call]
    editor: MindEditor | None = None
    dropped: HookFailedError | None = None


class CharacterActor(Actor):
    __slots__ = ("_scenario", "id")

    def __init__(self, name: str, scenario: Scenario, pace: Pace) -> None:
        super().__init__(pace)
        self.id, self._scenario = name, scenario

    def _editor(self, draft: Draft) -> MindEditor:
        return MindEditor(draft.minds.get(self.id, BLANK))

    def fade(self, draft: Draft) -> MindEditor:
        editor = self._editor(draft)
        fade(editor, draft, self._scenario, draft.stage.entities[self.id])
        return editor

    def take(
        self, draft: Draft, mail: Mapping[str, list[Post[Any]]]
    ) -> MindEditor | Awaitable[MindEditor]:
        """Take the steps that rules have posted to it."""
        editor, posts = self._editor(draft), mail[self.id]
        for post in posts:
            if post.consult:
                return self._take_with_advice(draft, posts)
        for post in posts:
            post.value = post.step(editor, *post.args)
        return editor

    async def _take_with_advice(self, draft: Draft, posts: Sequence[Post[Any]]) -> MindEditor:
        editor = self._editor(draft)
        for post in posts:
            advice = [await self._consult(draft, editor, post.consult)] if post.consult else []
            post.value = post.step(editor, *post.args, *advice)
        return editor

    async def _consult(
        self, draft: Draft, editor: MindEditor, consult: Consult
    ) -> float | Mood | None:
        scenario, tick = self._scenario, draft.clock.tick
        # Keyed by what this character alone has been through, so that others cannot move its draws.
        serial = sum(
            relationship.interaction_count for relationship in editor.mind.relationships.values()
        )
        felt = editor.mind.emotion
        mood_key = felt and f"Mood(v={felt.v}, a={felt.a}, d={felt.d})"
        purpose = f"{consult.hook} {serial} {mood_key}"
        me = Me(draft, self.id, scenario.packed_params, purpose)
        answer = await call_hook(
            scenario, consult.hook, self.id, tick, me, consult.about(editor.mind)
        )
        self._keep_state(editor, me, consult.hook)
        try:
            if answer is None:
                return None
            if consult.hook == "believe":
                return convert(answer, Unit)
            given = attrs.asdict(answer) if isinstance(answer, Emotion) else answer
            return convert(given, Emotion).as_mood()
        except EvenfallError as error:
            fault = f"in what it gave, {error}"
            raise hook_failed(scenario.code, consult.hook, self.id, tick, fault) from None

    def _keep_state(self, editor: MindEditor, me: Me, hook: str) -> None:
        try:
            change = new_state(me, editor.mind.state)
        except EvenfallError as error:
            fault = str(error)
            raise hook_failed(self._scenario.code, hook, self.id, me.tick, fault) from None
        if change:
            editor.make(change)

    def turn(self, draft: Draft, company: Company) -> Turn | Awaitable[Turn]:
        me = draft.stage.entities[self.id]
        acts = list(acts_of(self._scenario.behaviours, draft, me, company))
        return self._scripted_turn(draft, acts) if hook_of(draft.hooks, "turn") else Turn(acts)

    async def _scripted_turn(self, draft: Draft, acts: list[Call]) -> Turn:
        scenario, editor = self._scenario, self._editor(draft)
        me = Me(draft, self.id, scenario.packed_params, "turn", acts)
        try:
            answer = await call_hook(scenario, "turn", self.id, me.tick, me)
            if answer is not None:
                fault = f"it gave {answer!r:.80}. A turn returns nothing, and acts through `me`."
                raise hook_failed(scenario.code, "turn", self.id, me.tick, fault)
            self._keep_state(editor, me, "turn")
        except HookFailedError as error:
            if scenario.on_turn_error == "fail":
                raise
            return Turn([], dropped=error)
        return Turn(acts[:], editor)
