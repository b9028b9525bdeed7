"""What a scenario or an `ensure` may declare, as a writer gives it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import msgspec
from attrs import frozen

from ..rules.conditions import Condition
from ..rules.emotion import Emotion
from ..state.clock_state import TriggerRecord
from ..state.curves import Curve, for_memories
from ..state.deeds import Clue
from ..state.stage_records import (
    CharacterType,
    SpaceType,
)
from ..values import limits
from ..values.convert import as_input, convert
from ..values.errors import InvalidError
from ..values.fields import (
    Amount,
    CharacterRef,
    Count,
    Data,
    Door,
    Id,
    Label,
    Ref,
    SpaceRef,
    Traits,
    Unit,
)
from ..values.prose import Prose, json_prose
from .steps import Step


@frozen
class EntityEntry:
    name: Annotated[
        Label | None, "What people call it. Names are unique, and default to the id."
    ] = None
    space: Annotated[SpaceRef | None, "Where it starts. By default, off stage."] = None
    profile: Data | None = None

    @staticmethod
    def expand(value: object) -> object:
        return _by_name(value)


ClueRef = Annotated[str, Ref("clue"), "A claim, which may have `$place`, `$carrier` and `$me`."]


def _by_name(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


@frozen
class ThingEntry(EntityEntry):
    """Something that claims can be about. A name by itself will do."""

    notice: Annotated[Unit, "The chance each tick that someone in its space notices it."] = 0.0
    shows: Annotated[Sequence[ClueRef], "Claims that whoever notices it witnesses."] = ()
    says: Annotated[Sequence[ClueRef], "Claims that whoever notices it is offered."] = ()
    credence: Annotated[Unit, "The confidence at which what it `says` is offered."] = 0.8
    carrier: Annotated[CharacterRef | None, "Who has it at the start, in place of a `space`."] = (
        None
    )

    def __attrs_post_init__(self) -> None:
        if self.carrier is not None and self.space is not None:
            raise InvalidError("a thing is where its carrier is, so give only one of the two.")

    def clue(self, name: str) -> Clue:
        return Clue(
            thing=name,
            notice=self.notice,
            shows=tuple(self.shows),
            says=tuple(self.says),
            credence=self.credence,
        )


@frozen
class CharacterEntry(EntityEntry):
    """A character, by default a `persona`. With `count`, that many, numbered from 1."""

    type: Annotated[
        CharacterType | None, "A persona has emotion. Personas and secondaries take turns."
    ] = None
    baseline: Annotated[Emotion | None, "The emotion to which a persona returns."] = None
    access: Annotated[
        Sequence[Door], "Words that open connections whose accessibility is not `open`."
    ] = ()
    members: Annotated[Sequence[CharacterRef], "The characters who belong to this group."] = ()
    count: Annotated[Count | None, "Declare this many, with -1, -2 and so on after the id."] = None
    forgetting: Annotated[
        Curve | None, "How confidence in holdings fades. By default it does not."
    ] = None
    memory_forgetting: Annotated[
        Curve | None, "How the salience of memories fades. By default it does not."
    ] = None
    traits: Traits | None = None

    def __attrs_post_init__(self) -> None:
        for_memories(self.memory_forgetting)
        limits.at_most(limits.CAST, self.count or 0, "characters")
        if self.baseline and self.type not in (None, "persona"):
            raise InvalidError(f"only a persona has emotion, so a {self.type} takes no baseline.")

    def each(self, key: str) -> Iterator[tuple[str, str]]:
        """The id and name of each character that this declares."""
        if self.count is None:
            yield key, self.name or key
        for number in range(1, (self.count or 0) + 1):
            yield f"{key}-{number}", f"{self.name} {number}" if self.name else f"{key}-{number}"


@frozen
class SpaceEntry:
    """A place, by default `physical`, and with room for any number."""

    name: Annotated[
        Label | None, "What people call it. Names are unique, and default to the id."
    ] = None
    type: Annotated[SpaceType | None, "The kind of place."] = None
    capacity: Annotated[
        Count | None, "How many characters it has room for. By default, any number."
    ] = None
    profile: Data | None = None

    @staticmethod
    def expand(value: object) -> object:
        return _by_name(value)


@frozen
class ConnectionEntry:
    """A way between spaces. Unless `open`, it needs its `accessibility` in a character's access."""

    from_: Annotated[SpaceRef, "The space at one end."]
    to: Annotated[SpaceRef, "The space at the other end."]
    distance: Annotated[Amount | None, "Decides between routes that take the same time."] = None
    traversal_time: Annotated[Amount | None, "The story seconds that it takes."] = None
    accessibility: Annotated[Door, "`open`, or a word that a character's `access` must have."] = (
        "open"
    )
    bidirectional: Annotated[bool, "Whether it can be taken both ways."] = True


@frozen
class PredicateEntry:
    """`label` is its wording for people. Gossip may misremember an object as an `alternative`."""

    object: Annotated[
        Literal["entity", "value", "none"],
        "What follows it: a declared entity, free text, or nothing.",
    ] = "entity"
    cardinality: Annotated[
        Literal["many", "one"], "With `one`, two objects for the same subject conflict."
    ] = "many"
    label: Annotated[Label | None, "Its wording in sentences, such as `is hidden in`."] = None
    alternatives: Annotated[
        Sequence[Label], "The objects that gossip may put in place of the true one."
    ] = ()
    negative_label: Annotated[
        Label | None, "Its wording after `not`, such as `was not out late`."
    ] = None
    firsthand: Annotated[
        Literal["subject", "object", "both"] | None,
        "A character in that place of a claim cannot be told or argued into it, or out of it.",
    ] = None

    def __attrs_post_init__(self) -> None:
        if self.firsthand == "object" and self.object == "none":
            raise InvalidError("a predicate without an object can only have `firsthand: subject`.")


@frozen
class Trigger:
    """Fires when its condition turns true: it sets `target_phase`, and then makes some writes."""

    id: Id
    condition: Annotated[Condition, "A condition, chosen by its `type`."]
    target_phase: Annotated[Label | None, "The phase that begins when it fires."] = None
    then: Annotated[
        Sequence[Step], "Writes to make when it fires, each like a beat without `at`."
    ] = ()
    one_shot: Annotated[bool, "It fires once, and never again."] = False


def definition_of(trigger: Trigger) -> Prose:
    return json_prose(msgspec.json.encode(as_input(trigger)))


def trigger_of(record: TriggerRecord) -> Trigger:
    return convert(msgspec.json.decode(record.definition.text), Trigger)
