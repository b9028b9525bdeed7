"""Setting a persona's emotion, and moving it by an appraisal."""

from typing import Annotated

from attrs import asdict, field, frozen

from ..rules.emotion import Appraisal, Emotion, felt_by, shift_of, shifted
from ..rules.learn import revised
from ..state.draft import Consult, Draft, Post
from ..state.hooks import hook_of
from ..state.log import EventRecord
from ..state.mind import MindEditor, Mood
from ..state.stage import Entity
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
        post = draft.post(character.id, _set_emotion, character, request)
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


def _set_emotion(editor: MindEditor, character: Entity, request: FeelRequest) -> Mood:
    emotion = revised(felt_by(character, editor.mind), v=request.v, a=request.a, d=request.d)
    return _become(editor, character, emotion)


def _move_emotion(
    editor: MindEditor, character: Entity, usual: Mood, chosen: Mood | None = None
) -> Mood:
    emotion = editor.mind.emotion or character.baseline
    return _become(editor, character, shifted(emotion, usual if chosen is None else chosen))


def appraise(draft: Draft, character: Entity, event: EventRecord) -> Post[Mood]:
    post = draft.post(
        character.id, _move_emotion, character, shift_of(Appraisal(**event.appraisal or {}))
    )
    if hook_of(draft.hooks, "appraise"):
        appraised = revised(event, appraisal=event.appraisal or {})
        post.consult = Consult("appraise", lambda _: event_of(appraised, character.id))
    return post
