"""A scenario: a world's rules and its first state."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from attrs import Factory, evolve, field, frozen

from ..operations.entries import (
    CharacterEntry,
    ConnectionEntry,
    PredicateEntry,
    SpaceEntry,
    ThingEntry,
    Trigger,
)
from ..operations.establish import FactEntry
from ..operations.giving import HoldingEntry
from ..operations.relationships import RelateRequest
from ..operations.status import Environment, casting_of
from ..operations.steps import Beat, Step
from ..search.languages import ENGLISH, Language
from ..state.curves import Curve, for_memories
from ..state.definitions import Definitions, Weighing
from ..state.hooks import Hooks
from ..state.stage import Stage
from ..values.convert import INTERNAL
from ..values.fields import (
    CharacterRef,
    Count,
    Data,
    Id,
    Label,
    Positive,
    Roster,
    Several,
    Time,
    Unit,
    Whole,
)
from ..values.prose import Prose, packed
from .actions import ActionEntry
from .behaviours import Behaviour
from .casting import drawn
from .embedder import EmbedderEntry
from .expectations import Expectation
from .goals import GoalEntry
from .rules import RuleEntry
from .shapes import ArcEntry


class Origin:
    """Where a scenario came from. One that came from a file can name its lines."""

    def place(self, *path: str | int) -> str:
        """`file:line` for a path of keys and indices, or nothing."""
        return ""

    def beside(self, name: str) -> Path:
        """A path that the scenario gives."""
        return Path(name)

    def recast(self, scenario: "Scenario", roles: Mapping[str, str]) -> "Scenario":
        """The scenario with other values for the roles of its `casting`, and without its hooks."""
        raise NotImplementedError


@frozen
class Patch:
    """Writes that are played once on a save from before the patch: all of them, or none."""

    id: Id
    then: Annotated[Sequence[Step], "The writes, each like a beat without `at`."]


@frozen(kw_only=True, eq=False, repr=False)
class Scenario:
    """A scenario that has been read and checked. Its fields are the keys of the file."""

    name: Annotated[Label, "The story's title."] = "Untitled story"
    timescale: Annotated[Label, "What reports call a tick, such as `night`."] = "tick"
    ticks: Annotated[Count, "The tick to which `run` and `test` play."] = 10
    seed: Annotated[Whole, "Decides every random draw."] = 0
    seeds: Annotated[Several, "How many seeds `test` plays."] = 1
    start: Annotated[Time, "The story time of tick 0: ISO 8601, or epoch milliseconds."] = (
        1_735_689_600_000
    )
    seconds_per_tick: Annotated[Positive, "The story time that one tick takes."] = 86400.0
    phase: Annotated[Label, "The phase in which the story begins."] = "start"
    hidden_phases: Annotated[Sequence[Label], "Phases whose names no character is shown."] = ()
    default_trust: Annotated[
        Unit, "A character's trust in a speaker toward whom it has none set."
    ] = 0.5
    emotion_retention: Annotated[
        Unit, "The share of its distance from the baseline that a tick keeps."
    ] = 0.5
    vocabulary: Annotated[
        Literal["strict", "open"], "With `open`, claims may use undeclared things and predicates."
    ] = "strict"
    unique_names: Annotated[bool, "With false, characters, things and spaces may share a name."] = (
        True
    )
    hooks: Annotated[str | None, "A Python file, relative to this one, that defines `hooks`."] = (
        None
    )
    hook_timeout: Annotated[Positive, "The seconds that an async hook may take."] = 30.0
    language: Language = ENGLISH
    embedder: Annotated[
        EmbedderEntry | None, "The model by which `hybrid` finds memories by their meaning."
    ] = None
    embed_timeout: Annotated[Positive, "The seconds that a query may wait for its vector."] = 0.25
    on_turn_error: Annotated[
        Literal["fail", "skip"], "Whether a turn that raises fails its tick, or is dropped alone."
    ] = "fail"
    params: Annotated[Data, "Values of your own, which hooks can read."] = Factory(dict)
    identity: Annotated[
        Data, "What the world is, in keys of your own. It is part of every context."
    ] = Factory(dict)
    culture: Annotated[
        Data, "The world's customs, in keys of your own. It is part of every context."
    ] = Factory(dict)
    environment: Annotated[Environment, "The weather, location and ambiance at the start."] = (
        Factory(Environment)
    )
    spaces: Annotated[Roster[SpaceEntry], "The places: a list of ids, or a mapping by id."] = (
        Factory(dict)
    )
    connections: Annotated[
        Sequence[ConnectionEntry],
        "The ways between spaces. With none, every space is one step away.",
    ] = ()
    characters: Annotated[Roster[CharacterEntry], "The cast: a list of ids, or a mapping by id."]
    things: Annotated[
        Roster[ThingEntry], "What else claims can be about: a list of ids, or a mapping by id."
    ] = Factory(dict)
    predicates: Annotated[Roster[PredicateEntry], "The verbs of claims, by id."] = Factory(dict)
    facts: Annotated[Sequence[FactEntry], "What is true, or rumored, and who knows it."] = ()
    holdings: Annotated[Sequence[HoldingEntry], "What single characters believe, true or not."] = ()
    relationships: Annotated[
        Sequence[RelateRequest], "How characters stand toward each other. Each points one way."
    ] = ()
    forgetting: Annotated[Curve, "How confidence in holdings fades. By default it does not."] = (
        Factory(Curve)
    )
    memory_forgetting: Annotated[
        Curve, "How the salience of memories fades. By default it does not."
    ] = Factory(Curve)
    weighing: Annotated[
        Weighing, "Whether a claim is as good as its strongest ground, or evidence adds up."
    ] = "strongest"
    rules: Annotated[Sequence[RuleEntry], "How characters reason from what they hold."] = ()
    goals: Annotated[Sequence[GoalEntry], "What characters want, or would avoid."] = ()
    actions: Annotated[Sequence[ActionEntry], "What characters may choose to do."] = ()
    whim: Annotated[Unit, "How far a draw may move a score, as a share of it."] = 0.2
    arcs: Annotated[Sequence[ArcEntry], "Shapes of story to look for in the history."] = ()
    casting: Annotated[
        Mapping[Id, Label | Sequence[Label]],
        "Roles, each with the values from which one is drawn for each seed.",
    ] = Factory(dict)
    players: Annotated[
        Sequence[CharacterRef],
        "Characters who take no turns and never react, since someone plays them.",
    ] = ()
    behaviours: Annotated[
        Sequence[Behaviour], "What characters do in their turns: gossip, talk, wander or routine."
    ] = ()
    triggers: Annotated[
        Sequence[Trigger], "Conditions that move the story on when they turn true."
    ] = ()
    script: Annotated[Sequence[Beat], "The beats: each is a tick, `at`, and one write."] = ()
    patches: Annotated[
        Sequence[Patch], "Writes that mend older saves. A new world counts them as played."
    ] = ()
    expect: Annotated[
        Sequence[Expectation],
        "What must be so: each is one read, `when`, and what its result `is`.",
    ] = ()

    code: Hooks = field(factory=Hooks, metadata=INTERNAL)
    declared: Stage | None = field(default=None, metadata=INTERNAL)
    """A stage with all that the scenario ever declares, in its script and triggers too."""
    definitions: Definitions | None = field(default=None, metadata=INTERNAL)
    roles: Mapping[str, str] = field(factory=dict, metadata=INTERNAL)
    """The draw of `casting` with which the rest was read."""
    zone_ms: int = field(default=0, metadata=INTERNAL)
    """How far ahead of UTC `start` was written."""
    origin: Origin = field(factory=Origin, metadata=INTERNAL)

    def __attrs_post_init__(self) -> None:
        for_memories(self.memory_forgetting)

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}>"

    @cached_property
    def packed_params(self) -> Prose | None:
        return packed(self.params)

    @cached_property
    def beats(self) -> dict[int, list[tuple[int, Beat]]]:
        """The script by tick, each beat with its index."""
        by_tick: dict[int, list[tuple[int, Beat]]] = {}
        for index, beat in enumerate(self.script):
            by_tick.setdefault(beat.at, []).append((index, beat))
        return by_tick


def as_cast(scenario: Scenario, saved: Stage) -> Scenario:
    """With the draw for its seed. A saved world keeps its own, and its seed."""
    seed = saved.settings.seed if saved.entities else scenario.seed
    roles = drawn(scenario.casting, seed, casting_of(saved))
    if roles == scenario.roles:
        return scenario
    recast = scenario.origin.recast(scenario, roles)
    return evolve(recast, seed=scenario.seed, ticks=scenario.ticks, code=scenario.code)
