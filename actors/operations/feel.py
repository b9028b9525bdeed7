"""Setting a persona's emotion, and moving it by an appraisal."""

from typing import Annotated

from attrs import asdict, evolve, field, frozen
from msgspec import Struct
from msgspec.structs import replace

from ..rules.emotion import Appraisal, Emotion, felt_by, shift_of, shifted
from ..rules.learn import revised
from ..state.draft import Draft
from ..state.hooks import hook_of
from ..state.log import EventRecord
from ..state.mind_editor import MindEditor
from ..state.mood import Mood
from ..state.stage import Stage
from ..state.stage_records import Entity
from ..state.viewpoint import Consult, Post
from ..values.errors import InvalidError, RefusedError
from ..values.fields import CharacterRef, Signed, entry
from .base import Later, Write
from .events import event_of


@frozen
class FeelRequest(Write):
    """Set a persona's `v`, `a` or `d`, or move its emotion by an `appraisal`."""

    character: CharacterRef
    v: Annotated[Signed | None, "Valence: -1 is miserable, 1 is delighted."] = None
    a: Annotated[Signed | None, "Arousal: -1 is calm, 1 is agitated."] = None
    d: Annotated[Signed | None, "Dominance: -1 is helpless, 1 is in control."] = None
    appraisal: Annotated[
        Appraisal | None, "What it means to the character. This moves a persona's emotion."
    ] = field(default=None, converter=entry)

    def __attrs_post_init__(self) -> None:
        if (self.appraisal is None) == (self.v is None and self.a is None and self.d is None):
            raise InvalidError("give either some of v, a and d, or an appraisal.")


def feel(draft: Draft, request: FeelRequest) -> Later[Emotion]:
    character = draft.stage.active(request.character)
    if character.type != "persona":
        raise RefusedError(f"only a persona has emotion, and {character.id} is a {character.type}.")
    if request.appraisal is None:
        post = draft.post(character.id, _set_emotion, evolve(request, character=character.id))
    else:
        unlogged = EventRecord(
            id="",
            type="feel",
            tick=draft.clock.tick,
            time_ms=draft.time_ms,
            seen={character.id: ()},
            target=character.id,
            appraisal=asdict(request.appraisal),
        )
        post = appraise(draft, character, unlogged)
    return lambda: Emotion(post.value.v, post.value.a, post.value.d)


def _become(editor: MindEditor, character: Entity, emotion: Mood) -> Mood:
    if emotion != felt_by(character, editor.mind):
        editor.make(emotion)
    return emotion


def _set_emotion(editor: MindEditor, stage: Stage, request: FeelRequest) -> Mood:
    character = stage.character(request.character)
    emotion = revised(felt_by(character, editor.mind), v=request.v, a=request.a, d=request.d)
    return _become(editor, character, emotion)


class _Shift(Struct, frozen=True, gc=False):
    character: Entity
    usual: Mood
    advice: Mood | None = None


def _move_emotion(editor: MindEditor, _: Stage, shift: _Shift) -> Mood:
    emotion = editor.mind.emotion or shift.character.baseline
    return _become(editor, shift.character, shifted(emotion, shift.advice or shift.usual))


def appraise(draft: Draft, character: Entity, event: EventRecord) -> Post[Mood]:
    shift = _Shift(character, shift_of(Appraisal(**event.appraisal or {})))
    post = draft.post(character.id, _move_emotion, shift)
    if hook_of(draft.hooks, "appraise"):
        appraised = revised(event, appraisal=event.appraisal or {})
        if event.space not in (None, draft.stage.space_of(character.id)):
            ends = [it for it in (event.source, event.target) if it in event.seen]
            appraised = replace(appraised, space=None, seen=dict.fromkeys(ends, ()))
        post.consult = Consult("appraise", lambda _: event_of(appraised, character.id))
    return post
