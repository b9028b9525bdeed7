"""The conditions of triggers."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Literal

from attrs import frozen

from ..state.fader import EPSILON
from ..state.log import CLOCK, STAGE
from ..state.world_state import WorldState
from ..values import limits
from ..values.convert import as_mapping, chosen, converter, fields_as_input, picked
from ..values.errors import InvalidError, NotFoundError, Problem, ProblemsError
from ..values.fields import (
    Amount,
    CharacterRef,
    ClaimRef,
    Count,
    EntityRef,
    HolderRef,
    Label,
    Ref,
    SpaceRef,
    Unit,
    spellings,
)
from .emotion import felt_by
from .holds import canon_on, within_reach

ALWAYS = "any write"


class Condition:
    """`{type, …}`. Its references are ids by the time that it is checked."""

    __slots__ = ()
    TYPES: ClassVar[dict[str, type["Condition"]]] = {}
    type_name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "type_name" in vars(cls):
            Condition.TYPES[cls.type_name] = cls

    def is_true(self, world: WorldState, ask: "Asker") -> bool:
        """What the world has yet to declare makes a condition false."""
        try:
            return self._is_true(world, ask)
        except NotFoundError:
            return False

    def _is_true(self, world: WorldState, ask: "Asker") -> bool:
        raise NotImplementedError

    def watches(self) -> Iterable[str]:
        """What a write must touch for the answer to change: an actor, an entity or a tally."""
        return [key for part in self.parts() for key in part.watches()]

    def parts(self) -> Sequence["Condition"]:
        return ()

    def all_parts(self) -> list["Condition"]:
        return [self, *(it for part in self.parts() for it in part.all_parts())]

    def depth(self) -> int:
        return 1 + max((part.depth() for part in self.parts()), default=0)

    def as_input(self) -> dict[str, Any]:
        return {"type": self.type_name, **fields_as_input(self)}


class Asker(dict[str, bool]):
    """The answers of the user's conditions, by name, and what else a condition cannot tell."""

    def has_happened(self, arc: str) -> bool:
        raise NotImplementedError

    def draw(self, condition: Condition) -> float:
        raise NotImplementedError


def _past(value: float, above: float | None, below: float | None) -> bool:
    return (above is None or value > above) and (below is None or value < below)


def bounds_meet(above: float | None, below: float | None, repair: str = " Try `any`.") -> None:
    if above is not None and below is not None and above >= below:
        raise InvalidError(f"nothing is both above {above:g} and below {below:g}.{repair}")


@frozen
class EventCount(Condition):
    """At least `threshold` events of the type have happened."""

    type_name = "event_count"
    event_type: Annotated[Label, "The type of event to count."]
    threshold: Annotated[Count, "How many must have happened."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return sum(world.stage.tallies.get(key, 0) for key in self.watches()) >= self.threshold

    def watches(self) -> Iterable[str]:
        return [f"type {spelling}" for spelling in spellings(self.event_type)]


@frozen
class TimeElapsed(Condition):
    """At least that much story time has passed."""

    type_name = "time_elapsed"
    seconds: Annotated[Amount, "Story seconds since the start."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return round(world.clock.tick * world.stage.settings.seconds_per_tick, 9) >= self.seconds

    def watches(self) -> Iterable[str]:
        return [CLOCK]


@frozen
class RelationshipIs(Condition):
    """a's relationship toward b exists, and is strictly past every bound given."""

    type_name = "relationship"
    entity_a: Annotated[CharacterRef, "The character whose relationship it is."]
    entity_b: Annotated[EntityRef, "The one toward whom it points."]
    field: Annotated[
        Literal["strength", "trust", "intimacy", "interaction_count"], "The value to look at."
    ] = "strength"
    above: Annotated[float | None, "The value must be strictly more than this."] = None
    below: Annotated[float | None, "The value must be strictly less than this."] = None

    def __attrs_post_init__(self) -> None:
        bounds_meet(self.above, self.below)

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        relationship = world.mind(self.entity_a).relationships.get(self.entity_b)
        return relationship is not None and _past(
            getattr(relationship, self.field), self.above, self.below
        )

    def watches(self) -> Iterable[str]:
        return [self.entity_a]


@frozen
class PersonaEmotion(Condition):
    """A persona's emotion is strictly past every bound given."""

    type_name = "persona_emotion"
    entity: Annotated[str, Ref("persona"), "A character or a thing, by id or name."]
    dimension: Annotated[Literal["V", "A", "D"], "Valence, arousal or dominance."]
    above: Annotated[float | None, "The value must be strictly more than this."] = None
    below: Annotated[float | None, "The value must be strictly less than this."] = None

    def __attrs_post_init__(self) -> None:
        bounds_meet(self.above, self.below)

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        emotion = felt_by(world.stage.character(self.entity), world.mind(self.entity))
        value = getattr(emotion, self.dimension.lower(), None)
        return value is not None and _past(value, self.above, self.below)

    def watches(self) -> Iterable[str]:
        return [self.entity, CLOCK]


@frozen
class Holds(Condition):
    """`holds` is true, at `min_confidence` or more."""

    type_name = "holds"
    holder: HolderRef
    claim: ClaimRef
    min_confidence: Annotated[Unit, "The least confidence that counts."] = 0.0

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        mind = world.mind(world.stage.character(self.holder).id)
        holding = within_reach(world.stage, mind, world.claim(self.claim))
        return holding is not None and holding.confidence >= self.min_confidence - EPSILON

    def watches(self) -> Iterable[str]:
        return [self.holder, STAGE, *[CLOCK] * (self.min_confidence > 0)]


@frozen
class InSpace(Condition):
    """The entity is in the space."""

    type_name = "in_space"
    entity: EntityRef
    space: SpaceRef

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return world.stage.space_of(self.entity) == self.space

    def watches(self) -> Iterable[str]:
        return [self.entity]


@frozen
class InPhase(Condition):
    """That is the current phase."""

    type_name = "phase"
    phase: Annotated[Label, "The name of a phase of the story."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return world.clock.phase == self.phase

    def watches(self) -> Iterable[str]:
        return [CLOCK]


@frozen
class AtTick(Condition):
    """The tick is from `min` to `max`."""

    type_name = "tick"
    min: Annotated[Count, "The first tick on which it is true."] = 0
    max: Annotated[Count | None, "The last tick on which it is true."] = None

    def __attrs_post_init__(self) -> None:
        if self.max is not None and self.min > self.max:
            raise InvalidError(f"no tick is from {self.min} to {self.max}.")

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return self.min <= world.clock.tick and (self.max is None or world.clock.tick <= self.max)

    def watches(self) -> Iterable[str]:
        return [CLOCK]


@frozen
class ByChance(Condition):
    """It is drawn once for each tick."""

    type_name = "chance"
    chance: Annotated[Unit, "How likely it is to be true on a tick."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return ask.draw(self) < self.chance

    def watches(self) -> Iterable[str]:
        return [CLOCK]


@frozen
class Together(Condition):
    """They are all in one space."""

    type_name = "together"
    entities: Annotated[Sequence[EntityRef], "Two or more characters or things."]

    def __attrs_post_init__(self) -> None:
        if len(self.entities) < 2:
            raise InvalidError("it takes two or more to be together.")

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        spaces = set(map(world.stage.space_of, self.entities))
        return len(spaces) == 1 and None not in spaces

    def watches(self) -> Iterable[str]:
        return self.entities


@frozen
class IsFact(Condition):
    """The claim is canon."""

    type_name = "fact"
    claim: ClaimRef

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return canon_on(world.stage, world.claim(self.claim))[0] == "agrees"

    def watches(self) -> Iterable[str]:
        return [STAGE]


@frozen
class ArcHappened(Condition):
    """The history has the arc."""

    type_name = "arc"
    id: Annotated[str, Ref("arc"), "The id of an arc."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return ask.has_happened(self.id)

    def watches(self) -> Iterable[str]:
        return [ALWAYS]


@frozen
class AllOf(Condition):
    """Every one of the conditions is true."""

    type_name = "all"
    conditions: Annotated[Sequence[Condition], "Conditions, each chosen by its `type`."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return all(part.is_true(world, ask) for part in self.conditions)

    def parts(self) -> Sequence[Condition]:
        return self.conditions


@frozen
class AnyOf(Condition):
    """At least `at_least` of the conditions are true."""

    type_name = "any"
    conditions: Annotated[Sequence[Condition], "Conditions, each chosen by its `type`."]
    at_least: Annotated[Count, "How many of the conditions must be true."] = 1

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return sum(part.is_true(world, ask) for part in self.conditions) >= self.at_least

    def parts(self) -> Sequence[Condition]:
        return self.conditions


@frozen
class Not(Condition):
    """The condition is false."""

    type_name = "not"
    condition: Annotated[Condition, "A condition, chosen by its `type`."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return not self.condition.is_true(world, ask)

    def parts(self) -> Sequence[Condition]:
        return [self.condition]


@frozen
class HookSays(Condition):
    """The user's `condition` hook of that name says so."""

    type_name = "hook"
    name: Annotated[str, Ref("condition"), "The name given to a `condition` hook."]

    def _is_true(self, world: WorldState, ask: Asker) -> bool:
        return ask[self.name]

    def watches(self) -> Iterable[str]:
        return [ALWAYS]


def _read_condition(value: Any, _: Any) -> Condition:
    name, rest = picked(as_mapping(value), "type")
    if name is None:
        text = f"is required: one of {', '.join(Condition.TYPES)}."
        raise ProblemsError([Problem(("type",), text, of_key=True)])
    try:
        kind = chosen(name, Condition.TYPES, "type of condition")
    except ProblemsError as found:
        raise ProblemsError(found.under("type")) from None
    condition = converter.structure(rest, kind)
    if condition.depth() > limits.NESTING:
        raise RecursionError
    return condition


converter.register_structure_hook_func(lambda kind: kind is Condition, _read_condition)
