"""Memories: prose that a character keeps, in versions."""

from collections.abc import Sequence
from typing import Annotated

from attrs import frozen
from msgspec.structs import replace

from ..rules import history
from ..rules.fade import forgotten
from ..rules.learn import revised
from ..state.draft import Draft
from ..state.mind_records import MemoryRecord
from ..state.viewpoint import record_change
from ..state.world_state import WorldState
from ..values.errors import ConflictError, InvalidError, NotFoundError, RefusedError, quoted
from ..values.fields import (
    CharacterRef,
    ClaimRef,
    Content,
    Id,
    Label,
    MemoryType,
    Pinned,
    Salience,
    Several,
    Time,
    nfc,
)
from ..values.prose import Prose, prose, text_of
from ..values.sizes import RECORD, size_of, size_of_all
from ..values.times import to_iso, to_ms
from ..values.vectors import Vector, as_bytes
from .base import Later, Listing, Page, Write, once_each, paged


@frozen
class Memory:
    """`provenance` lists ids of events. It is out of reach while one of its `claims` is."""

    id: str
    character: str
    type: MemoryType
    content: str
    salience: float
    tags: list[str]
    provenance: list[str]
    claims: list[str]
    pinned: bool
    version: int
    created_at: str
    forgotten: bool
    forget_reason: str | None


def memory_of(character: str, memory: MemoryRecord) -> Memory:
    return Memory(
        id=memory.id,
        character=character,
        type=memory.type,
        content=memory.content.text,
        salience=memory.salience,
        tags=list(memory.tags),
        provenance=list(memory.provenance),
        claims=list(memory.claims),
        pinned=memory.pinned,
        version=memory.version,
        created_at=to_iso(memory.created_ms),
        forgotten=memory.forgotten,
        forget_reason=text_of(memory.forget_reason),
    )


def owner_of(world: WorldState, name: str) -> str | None:
    return world.log.owner(f"memory {nfc(name)}")


def _owner(world: WorldState, name: str, acting: str | None = None) -> str:
    character = owner_of(world, name)
    if character is None or acting not in (None, character):
        whose = f"{acting} has" if acting else "there is"
        raise NotFoundError(f"{whose} no memory {quoted(name)}. `memory_list` gives their ids.")
    return character


def _living(draft: Draft, name: str, whose: str | None = None) -> tuple[str, MemoryRecord]:
    character = _owner(draft, name, whose or draft.acting)
    memory = draft.mind(character).memories.get(nfc(name))
    if memory is None:
        raise RefusedError(f"{character} has forgotten {quoted(name)}. Commit a new memory.")
    return character, memory


def _provenance(draft: Draft, character: str, events: Sequence[str]) -> tuple[str, ...]:
    names = once_each(map(nfc, events))
    for name in names:
        event = draft.log.event(name)
        if event is None or character not in event.seen:
            raise InvalidError(
                f"provenance takes events that {character} captured or saw, "
                f"and {quoted(name)} is not one."
            )
    return names


def attach_vector(draft: Draft, memory: MemoryRecord, vector: Sequence[float] | None) -> None:
    """The caller's vector stands for this memory for as long as it has this text."""
    if vector:
        draft.spend(len(body := as_bytes(vector)))
        draft.entry.given_vectors[memory.id, memory.content.key] = body


def _keep(draft: Draft, character: str, memory: MemoryRecord) -> Later[Memory]:
    listed = (*memory.tags, *memory.provenance, *memory.claims)
    draft.spend(RECORD + size_of(memory.content.text) + size_of_all(listed))
    draft.post(character, record_change, memory)
    return lambda: memory_of(character, memory)


@frozen
class MemoryCommitRequest(Write):
    """Give a character a memory. `provenance` lists events that it captured or saw."""

    character: CharacterRef
    type: Annotated[MemoryType, "The kind of memory."]
    content: Content
    id: Id | None = None
    salience: Salience = 0.5
    tags: Annotated[Sequence[Label], "Labels by which a memory can be recalled."] = ()
    provenance: Annotated[
        Sequence[str], "The ids of events that the character captured or saw."
    ] = ()
    claims: Annotated[
        Sequence[ClaimRef], "While any of these is withheld or forgotten, so is the memory."
    ] = ()
    pinned: Pinned = False
    created_at: Annotated[
        Time | None, "ISO 8601, or epoch milliseconds. By default, story time."
    ] = None
    vector: Vector | None = None


def _new_id(draft: Draft, name: str | None) -> tuple[str, int]:
    """A new memory's id, and its place in the order of all memories."""
    if name and owner_of(draft, name):
        raise ConflictError(f"there is already a memory {quoted(name)}. Evolve that one.")
    order = draft.count("memory")
    return name or f"memory.{order:08}", order


def add_memory(
    draft: Draft, character: str, memory: MemoryRecord, vector: Sequence[float] | None
) -> Later[Memory]:
    draft.entry.owners[f"memory {memory.id}"] = character
    attach_vector(draft, memory, vector)
    return _keep(draft, character, memory)


def memory_commit(draft: Draft, request: MemoryCommitRequest) -> Later[Memory]:
    character = draft.stage.active(request.character).id
    name, order = _new_id(draft, request.id)
    memory = MemoryRecord(
        id=name,
        order=order,
        type=request.type,
        content=Prose(request.content),
        salience=request.salience,
        tick=draft.clock.tick,
        created_ms=draft.time_ms if request.created_at is None else to_ms(request.created_at),
        tags=once_each(request.tags),
        provenance=_provenance(draft, character, request.provenance),
        claims=once_each(draft.stated(claim).text for claim in request.claims),
        pinned=request.pinned,
    )
    return add_memory(draft, character, memory, request.vector)


@frozen
class ConsolidateRequest(Write):
    """Put one memory in the place of several. It takes over their `claims` and `provenance`.

    `recall` no longer gives them, and `memory_audit` still has them.
    """

    character: CharacterRef
    memories: Annotated[Sequence[str], "The ids of the character's memories that it replaces."]
    content: Content
    type: Annotated[
        MemoryType | None, "By default theirs, if they agree, and otherwise `semantic`."
    ] = None
    id: Id | None = None
    salience: Annotated[Salience | None, "By default, the highest of theirs."] = None
    tags: Annotated[Sequence[Label] | None, "By default, all of theirs."] = None
    claims: Annotated[Sequence[ClaimRef], "Claims that it names, beside theirs."] = ()
    pinned: Annotated[bool | None, "By default, whether any of them is."] = None
    created_at: Annotated[Time | None, "By default, that of the latest of them."] = None
    vector: Vector | None = None

    def __attrs_post_init__(self) -> None:
        if not self.memories:
            raise InvalidError("give the memories to consolidate: one id or more.")


def consolidate(draft: Draft, request: ConsolidateRequest) -> Later[Memory]:
    character, time = draft.stage.active(request.character).id, request.created_at
    olds = [_living(draft, it, character)[1] for it in once_each(map(nfc, request.memories))]
    name, order = _new_id(draft, request.id)
    claims = [it for old in olds for it in old.claims]
    memory = MemoryRecord(
        id=name,
        order=order,
        type=olds[0].type if len({it.type for it in olds}) == 1 else "semantic",
        content=Prose(request.content),
        salience=max(it.salience for it in olds),
        tick=draft.clock.tick,
        created_ms=max(it.created_ms for it in olds) if time is None else to_ms(time),
        tags=once_each(tag for it in olds for tag in it.tags),
        provenance=once_each(event for it in olds for event in it.provenance),
        claims=once_each([*claims, *(draft.stated(it).text for it in request.claims)]),
        pinned=any(it.pinned for it in olds),
        is_summary=True,
    )
    memory = revised(
        memory,
        type=request.type,
        salience=request.salience,
        tags=None if request.tags is None else once_each(request.tags),
        pinned=request.pinned,
    )
    for old in olds:
        _keep(draft, character, replace(forgotten(old, f"consolidated into {name}"), into=name))
    return add_memory(draft, character, memory, request.vector)


@frozen
class MemoryEvolveRequest(Write):
    """Make a new version of a memory. What you leave out stays as it is."""

    memory: Annotated[str, "A memory's id."]
    content: Content | None = None
    salience: Salience | None = None
    tags: Annotated[Sequence[Label] | None, "Labels by which a memory can be recalled."] = None
    provenance: Annotated[
        Sequence[str] | None, "The ids of events that the character captured or saw."
    ] = None
    expected_version: Annotated[Several | None, "It is a conflict if the version is any other."] = (
        None
    )
    vector: Vector | None = None

    def __attrs_post_init__(self) -> None:
        if (self.content, self.salience, self.tags, self.provenance) == (None,) * 4:
            raise InvalidError("give something to change: content, salience, tags or provenance.")


def memory_evolve(draft: Draft, request: MemoryEvolveRequest) -> Later[Memory]:
    character, memory = _living(draft, request.memory)
    draft.stage.active(character)
    if request.expected_version not in (None, memory.version):
        raise ConflictError(
            f"{quoted(memory.id)} is at version {memory.version}, "
            f"not {request.expected_version}. Read it again."
        )
    tags, events = request.tags, request.provenance
    memory = revised(
        memory,
        version=memory.version + 1,
        content=prose(request.content),
        salience=request.salience,
        tags=None if tags is None else once_each(tags),
        provenance=None if events is None else _provenance(draft, character, events),
    )
    attach_vector(draft, memory, request.vector)
    return _keep(draft, character, memory)


@frozen
class MemoryForgetRequest(Write):
    """A character forgets a memory, and the events behind it. `memory_audit` still has it."""

    memory: Annotated[str, "A memory's id."]
    reason: Annotated[str | None, "A note for the history."] = None


def memory_forget(draft: Draft, request: MemoryForgetRequest) -> Later[Memory]:
    character, memory = _living(draft, request.memory)
    return _keep(draft, character, forgotten(memory, request.reason))


@frozen
class MemoryListRequest(Listing):
    """A character's memories that are not forgotten, oldest first, even those out of reach."""

    character: CharacterRef


def memory_list(world: WorldState, request: MemoryListRequest) -> Page[Memory]:
    character = world.stage.character(request.character).id
    memories = world.mind(character).oldest_memories()
    return paged(world, request, memories, lambda memory: memory_of(character, memory))


@frozen
class MemoryAuditRequest(Listing):
    """Every version of a memory, oldest first, forgotten or not."""

    memory: Annotated[str, "A memory's id."]


def memory_audit(world: WorldState, request: MemoryAuditRequest) -> Page[Memory]:
    character, name = _owner(world, request.memory), nfc(request.memory)
    versions = history.versions(world, character, name)
    return paged(world, request, versions, lambda memory: memory_of(character, memory))
