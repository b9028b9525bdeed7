"""A character as its own hooks see it. It cannot read canon, or another mind."""

import random
from collections.abc import Callable, Mapping
from decimal import Context
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from attrs import evolve

from ..operations.base import Call, Page, ReadOperation, WriteOperation
from ..operations.choosing.act import ActRequest
from ..operations.choosing.goals import ActiveGoal, GoalsRequest
from ..operations.choosing.options import OptionsRequest, OptionsResult
from ..operations.choosing.question import QuestionRequest
from ..operations.choosing.things import CarryRequest, ExamineRequest
from ..operations.context import ContextRequest
from ..operations.emit import EmitRequest
from ..operations.feel import FeelRequest
from ..operations.giving import HoldingEntry
from ..operations.holdings_read import (
    NOT_HELD,
    Believed,
    BelievesRequest,
    HoldingsRequest,
    HoldingsResult,
    HoldsRequest,
    HoldsResult,
)
from ..operations.holdings_write import AdjustRequest, CommitRequest, ForgetRequest
from ..operations.memories import (
    ConsolidateRequest,
    MemoryCommitRequest,
    MemoryEvolveRequest,
    MemoryForgetRequest,
)
from ..operations.methods import described, named
from ..operations.move import MoveRequest
from ..operations.prompt import Prompt, PromptRequest
from ..operations.recall import HydrateRequest, HydrateResult, RecalledMemory, RecallRequest
from ..operations.relationships import RelateRequest, Relationship, RelationshipsRequest
from ..operations.sessions import CaptureRequest
from ..operations.status import Character, CharacterRequest, character
from ..operations.table import OPERATIONS, Writes
from ..operations.talking.claim_schema import ClaimSchemaRequest
from ..operations.talking.say import SayRequest
from ..operations.tell import TellRequest
from ..state.mind_records import HookState, HookStateEdited
from ..state.viewpoint import Viewpoint
from ..values import random_draws
from ..values.convert import convert, convert_field
from ..values.data_edits import edits_between
from ..values.errors import InvalidError
from ..values.fields import Attitude, ClaimRef, Data
from ..values.prose import Prose, packed, unpacked

P = ParamSpec("P")
R = TypeVar("R")
_SELF = {"emit": "source_entity", "memory_evolve": "", "memory_forget": ""}
"""The parameter that is the character itself, where that is not the first."""


class _Own(Generic[P, R]):
    """Becomes the operation of its name, as a method with the character itself filled in."""

    def __set_name__(self, owner: type, name: str) -> None:
        operation = OPERATIONS[name]
        own = _SELF.get(name, operation.positional[0])
        names = tuple(key for key in operation.positional if key != own)

        def method(me: "Me", /, *args: Any, **kwargs: Any) -> Any:
            params = named(operation, names, args, kwargs)
            if own and params.setdefault(own, me.id) != me.id:
                raise InvalidError(f"me.{name} is always {me.id}'s own, and takes no {own}.")
            request = operation.parse(params)
            if isinstance(operation, ReadOperation):
                return me._read(operation, request)
            assert isinstance(operation, WriteOperation)
            return me._write(operation, request)

        setattr(
            owner, name, described(method, owner, operation, {own, "at", "attempt_id", "based_on"})
        )

    def __get__(self, me: object, _: type) -> Callable[P, R]:
        raise NotImplementedError


def _reads(_: Callable[Concatenate[str, P], object], result: type[R]) -> _Own[P, R]:
    return _Own()


def _queues(_: Callable[Concatenate[str, P], object]) -> _Own[P, None]:
    return _Own()


def _queues_whole(_: Callable[P, object]) -> _Own[P, None]:
    return _Own()


class Circumstances:
    """What every hook of a character is told."""

    def __init__(
        self, world: Viewpoint, character: str, params: Prose | None, purpose: str
    ) -> None:
        self._world, self._character = world, character
        self._params, self._purpose = params, purpose
        self.tick: int = world.clock.tick

    @cached_property
    def params(self) -> dict[str, Any]:
        """The scenario's `params`. It is a copy, so changing it changes nothing."""
        return unpacked(self._params)

    @cached_property
    def rng(self) -> random.Random:
        """Seeded by the seed, the tick, the character and the hook."""
        seed = self._world.stage.settings.seed
        return random_draws.generator(seed, self.tick, self._character, self._purpose)


class Now(Circumstances):
    """What a curve hook is told: `tick`, `phase`, `params`, `rng` and `character`."""

    @property
    def phase(self) -> str:
        return self._world.clock.phase

    @cached_property
    def character(self) -> Character:
        return character(self._world, CharacterRequest(self._character))


class Me(Circumstances):
    """Reads about itself, in which what is withheld is absent, and writes that it queues."""

    def __init__(
        self,
        world: Viewpoint,
        character: str,
        params: Prose | None,
        purpose: str,
        queue: list[Call] | None = None,
    ) -> None:
        super().__init__(world, character, params, purpose)
        self.id, self._queue = character, queue

    @property
    def here(self) -> list[str]:
        """The ids of the others in its space, sorted."""
        stage = self._world.stage
        return [name for name in stage.occupants(stage.space_of(self.id)) if name != self.id]

    @cached_property
    def state(self) -> dict[str, Any]:
        """Its own JSON data, which is saved and rewound with it."""
        return unpacked(packed(self._world.mind(self.id).state))

    holds = _reads(HoldsRequest, HoldsResult)
    holdings = _reads(HoldingsRequest, HoldingsResult)
    believes = _reads(BelievesRequest, Page[Believed])
    hydrate = _reads(HydrateRequest, HydrateResult)
    recall = _reads(RecallRequest, Page[RecalledMemory])
    context = _reads(ContextRequest, Context)
    prompt = _reads(PromptRequest, Prompt)
    relationships = _reads(RelationshipsRequest, Page[Relationship])
    character = _reads(CharacterRequest, Character)
    claim_schema = _reads(ClaimSchemaRequest, dict[str, Any])
    goals = _reads(GoalsRequest, Page[ActiveGoal])
    options = _reads(OptionsRequest, OptionsResult)

    tell = _queues(TellRequest)
    say = _queues(SayRequest)
    question = _queues(QuestionRequest)
    act = _queues(ActRequest)
    carry = _queues(CarryRequest)
    examine = _queues(ExamineRequest)
    move = _queues(MoveRequest)
    emit = _queues_whole(EmitRequest)
    relate = _queues(RelateRequest)
    feel = _queues(FeelRequest)
    adjust = _queues(AdjustRequest)
    forget = _queues(ForgetRequest)
    capture = _queues(CaptureRequest)
    memory_commit = _queues(MemoryCommitRequest)
    memory_evolve = _queues_whole(MemoryEvolveRequest)
    memory_forget = _queues_whole(MemoryForgetRequest)
    consolidate = _queues(ConsolidateRequest)

    def infer(
        self,
        claim: ClaimRef,
        confidence: float = 1.0,
        salience: float | None = None,
        attitude: Attitude = "believes",
        text: str | None = None,
        pinned: bool | None = None,
    ) -> None:
        """Queue a conclusion of its own, which ends whatever it holds that conflicts."""
        holding = {
            "holder": self.id,
            "claim": claim,
            "confidence": confidence,
            "salience": salience,
            "attitude": attitude,
            "text": text,
            "pinned": pinned,
            "acquired": {"how": "inferred"},
        }
        request = CommitRequest(holdings=[convert(holding, HoldingEntry)])  # type: ignore[list-item]
        self._write(Writes.commit, request)

    def _read(self, operation: ReadOperation[..., Any], request: Any) -> Any:
        if request.at is not None or getattr(request, "include_withheld", False):
            raise InvalidError("a character reads only the present, and only what is within reach.")
        result = operation.rule(self._world, request)
        if isinstance(result, HoldingsResult):
            return evolve(result, withheld_count=0)
        withheld = isinstance(result, HoldsResult) and result.holds_as == "withheld"
        return NOT_HELD if withheld else result

    def _write(self, operation: WriteOperation[..., Any], request: Any) -> None:
        if self._queue is None:
            raise InvalidError("a character acts only in its turn. Leave a note in me.state.")
        self._queue.append(Call(operation, request, self.id))


def new_state(me: Me, before: Mapping[str, Any] | None) -> HookState | HookStateEdited | None:
    """The change that a hook made to `me.state`, if it made one: the edits, or if shorter, all."""
    if "state" not in vars(me):
        return None
    after = convert_field("me.state", me.state, Data)
    edits, whole = packed(list(edits_between(before or {}, after))), packed(after)
    if edits is None:
        return None
    return (
        HookStateEdited(edits)
        if before and whole and len(edits.text) < len(whole.text)
        else HookState(whole)
    )


def has_drawn(me: Me) -> bool:
    return "rng" in vars(me)
