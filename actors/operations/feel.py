"""Setting a persona's emotion, and moving it by an appraisal."""

from attrs import asdict, field, frozen

from ..rules.emotion import Appraisal, Emotion, mood_of, shift_of, shifted
from ..rules.learn import revised
from ..state.draft import Consult, Draft, Post
from ..state.hooks import hook_of
from ..state.log import Logged
from ..state.mind import Editor, Mood
from ..state.stage import Entity
from ..values.errors import InvalidError, RefusedError
from ..values.fields import CharacterRef, Signed, entry
from .base import Later, Write
from .events import event_of


@frozen
class FeelRequest(Write):
    """Set a persona's `v`, `a` or `d`, or move its emotion by an `appraisal`."""

    character: CharacterRef
    v: Signed | None = None
    a: Signed | None = None
    d: Signed | None = None
    appraisal: Appraisal | None = field(default=None, converter=entry)

    def __attrs_post_init__(self) -> None:
        if (self.appraisal is None) == (self.v is None and self.a is None and self.d is None):
            raise InvalidError("give either some of v, a and d, or an appraisal.")


def feel(draft: Draft, request: FeelRequest) -> Later[Emotion]:
    character = draft.stage.active(request.character)
    if character.type != "persona":
        raise RefusedError(f"only a persona has emotion, and {character.id} is a {character.type}.")
    if request.appraisal is None:
        post = draft.post(character.id, _set_mood, character, request)
    else:
        unlogged = Logged(
            "", "feel", draft.progress.tick, draft.time_ms, {character.id: ()},
            target=character.id, appraisal=asdict(request.appraisal),
        )  # fmt: skip
        post = appraise(draft, character, unlogged)
    return lambda: Emotion(post.value.v, post.value.a, post.value.d)


def _become(editor: Editor, character: Entity, mood: Mood) -> Mood:
    if mood != mood_of(character, editor.mind):
        editor.make(mood)
    return mood


def _set_mood(editor: Editor, character: Entity, request: FeelRequest) -> Mood:
    mood = revised(mood_of(character, editor.mind), v=request.v, a=request.a, d=request.d)
    return _become(editor, character, mood)


def _move_mood(editor: Editor, character: Entity, usual: Mood, chosen: Mood | None = None) -> Mood:
    mood = editor.mind.mood or character.baseline
    return _become(editor, character, shifted(mood, usual if chosen is None else chosen))


def appraise(draft: Draft, character: Entity, event: Logged) -> Post[Mood]:
    post = draft.post(
        character.id, _move_mood, character, shift_of(Appraisal(**event.appraisal or {}))
    )
    if hook_of(draft.hooks, "appraise"):
        appraised = revised(event, appraisal=event.appraisal or {})
        post.consult = Consult("appraise", lambda _: event_of(appraised, character.id))
    return post
