"""Emotion in valence, arousal and dominance: how appraisals move it, and how it eases."""

from typing import Annotated

from attrs import frozen

from ..state.mind import Mind
from ..state.mood import Mood
from ..state.stage_records import Entity
from ..values.fields import Signed, Unit


@frozen
class Emotion:
    """Valence, arousal and dominance, each from -1 to 1."""

    v: Annotated[Signed, "Valence: -1 is miserable, 1 is delighted."] = 0.0
    a: Annotated[Signed, "Arousal: -1 is calm, 1 is agitated."] = 0.0
    d: Annotated[Signed, "Dominance: -1 is helpless, 1 is in control."] = 0.0

    def as_mood(self) -> Mood:
        return Mood(self.v, self.a, self.d)


@frozen
class Appraisal:
    """What an event means to someone. The defaults are neutral, and move nothing."""

    goal_relevance: Annotated[Signed, "How much it bears on the character's goals."] = 0.0
    goal_congruence: Annotated[Signed, "-1 harms the character's goals, 1 helps them."] = 0.0
    agency: Annotated[Signed, "-1 is another's doing, 1 is the character's own."] = 0.0
    norm_compatibility: Annotated[Signed, "-1 breaks the rules of society, 1 upholds them."] = 0.0
    internal_standards: Annotated[
        Signed, "-1 offends the character's own values, 1 meets them."
    ] = 0.0
    expectedness: Annotated[Unit, "0 is a complete surprise."] = 0.5
    controllability: Annotated[Unit, "How far the character can change the outcome."] = 0.5
    adjustment_potential: Annotated[Unit, "How well the character can live with the outcome."] = 0.5
    urgency: Annotated[Unit, "How soon it calls for action."] = 0.5


def felt_by(character: Entity, mind: Mind) -> Mood | None:
    return (mind.emotion or character.baseline) if character.type == "persona" else None


def emotion_of(character: Entity, mind: Mind) -> Emotion | None:
    emotion = felt_by(character, mind)
    return None if emotion is None else Emotion(emotion.v, emotion.a, emotion.d)


def shift_of(seen: Appraisal) -> Mood:
    """The default mapping, which docs/concepts.md explains."""
    weight = 0.5 + 0.5 * abs(seen.goal_relevance)
    control, coping = 2 * seen.controllability - 1, 2 * seen.adjustment_potential - 1
    surprise, urgency = 1 - 2 * seen.expectedness, 2 * seen.urgency - 1
    standards = seen.norm_compatibility + seen.internal_standards
    return Mood(
        weight * (0.6 * seen.goal_congruence + 0.2 * standards),
        weight * (0.35 * surprise + 0.35 * urgency),
        weight * (0.4 * control + 0.2 * coping + 0.2 * seen.agency),
    )


def shifted(emotion: Mood, shift: Mood) -> Mood:
    moved = (emotion.v + shift.v, emotion.a + shift.a, emotion.d + shift.d)
    return Mood(*(max(-1.0, min(1.0, round(value, 12))) + 0.0 for value in moved))
