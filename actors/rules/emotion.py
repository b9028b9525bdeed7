"""Emotion in valence, arousal and dominance: how appraisals move it, and how it eases."""

from attrs import frozen

from ..state.mind import EmotionRecord, Mind
from ..state.stage import Entity
from ..values.fields import Signed, Unit


@frozen
class Emotion:
    """Valence, arousal and dominance, each from -1 to 1."""

    v: Signed = 0.0
    a: Signed = 0.0
    d: Signed = 0.0

    def as_record(self) -> EmotionRecord:
        return EmotionRecord(self.v, self.a, self.d)


@frozen
class Appraisal:
    """What an event means to someone. The defaults are neutral, and move nothing."""

    goal_relevance: Signed = 0.0
    goal_congruence: Signed = 0.0
    agency: Signed = 0.0
    norm_compatibility: Signed = 0.0
    internal_standards: Signed = 0.0
    expectedness: Unit = 0.5
    controllability: Unit = 0.5
    adjustment_potential: Unit = 0.5
    urgency: Unit = 0.5


def felt_by(character: Entity, mind: Mind) -> EmotionRecord | None:
    return (mind.emotion or character.baseline) if character.type == "persona" else None


def emotion_of(character: Entity, mind: Mind) -> Emotion | None:
    emotion = felt_by(character, mind)
    return None if emotion is None else Emotion(emotion.v, emotion.a, emotion.d)


def shift_of(seen: Appraisal) -> EmotionRecord:
    """The default mapping, which docs/concepts.md explains."""
    weight = 0.5 + 0.5 * abs(seen.goal_relevance)
    control, coping = 2 * seen.controllability - 1, 2 * seen.adjustment_potential - 1
    surprise, urgency = 1 - 2 * seen.expectedness, 2 * seen.urgency - 1
    standards = seen.norm_compatibility + seen.internal_standards
    return EmotionRecord(
        weight * (0.6 * seen.goal_congruence + 0.2 * standards),
        weight * (0.35 * surprise + 0.35 * urgency),
        weight * (0.4 * control + 0.2 * coping + 0.2 * seen.agency),
    )


def shifted(emotion: EmotionRecord, shift: EmotionRecord) -> EmotionRecord:
    moved = (emotion.v + shift.v, emotion.a + shift.a, emotion.d + shift.d)
    return EmotionRecord(*(max(-1.0, min(1.0, round(value, 12))) + 0.0 for value in moved))


def eased(emotion: EmotionRecord, baseline: EmotionRecord, retention: float) -> EmotionRecord:
    """One tick later. A mood that is all but home arrives, and so stops costing a change a tick."""

    def ease(value: float, home: float) -> float:
        left = (value - home) * retention
        return round(home + left, 12) + 0.0 if abs(left) > 1e-10 else home

    return EmotionRecord(
        ease(emotion.v, baseline.v), ease(emotion.a, baseline.a), ease(emotion.d, baseline.d)
    )
