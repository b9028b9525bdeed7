"""A line of free text, and the claims that it makes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from attrs import field, frozen

from ...state.claims import Consistent
from ...state.draft import Draft
from ...state.mind_records import MemoryRecord
from ...values.convert import picked
from ...values.errors import InvalidError, quoted
from ...values.fields import CharacterRef, ClaimRef, Content, Unit, entries
from ...values.prose import Prose
from ...values.vectors import Vector
from ..base import Later, Write, once_each
from ..memories import add_memory
from ..tell import LineRequest, TellResult, tell


@frozen
class SaidClaim:
    """A claim that a line makes, or just the claim."""

    claim: ClaimRef
    text: Annotated[Content | None, "Words for the claim, which hearers keep and pass on."] = None

    @staticmethod
    def expand(value: Any) -> Any:
        is_whole = isinstance(value, Mapping) and picked(value, "subject")[0] is None
        return value if is_whole else {"claim": value}


@frozen
class SayRequest(Write):
    """Say a line. The speaker and the hearers each remember it, and each of its claims is told.

    A `user` need not hold what it says.
    """

    speaker: Annotated[CharacterRef, "The character who says it."]
    to: Annotated[CharacterRef | Sequence[CharacterRef], "The hearer, or a list of hearers."]
    text: Annotated[Content, "The line."]
    claims: Annotated[Sequence[SaidClaim], "What it says is so: claims, or `{claim, text}`."] = (
        field(default=(), converter=entries)
    )
    lie: Annotated[bool, "Its claims are lies."] = False
    importance: Annotated[Unit, "How much it matters. It is the salience of the memories."] = 0.5
    aloud: Annotated[bool, "Everyone in the speaker's space hears it too."] = False
    vector: Vector | None = None


@frozen
class SayResult:
    """`told` has what `tell` gives, for each claim."""

    event_id: str
    told: list[TellResult]


def say(draft: Draft, request: SayRequest) -> Later[SayResult]:
    stage = draft.stage
    speaker = stage.active(request.speaker)
    named = [
        stage.active(it).id for it in ([request.to] if isinstance(request.to, str) else request.to)
    ]
    if speaker.id in named or not (named or request.aloud):
        raise InvalidError("a line is to one or more characters other than the speaker.")
    space = stage.space_of(speaker.id)
    room = stage.occupants(space) if request.aloud else ()
    hearers = once_each(it for it in (*named, *room) if it != speaker.id)
    claims, together = {draft.stated(it.claim): it for it in request.claims}, Consistent()
    for claim in claims:
        if other := together.rival_of(claim):
            raise InvalidError(
                f"a line cannot say both {quoted(other.text)} and {quoted(claim.text)}, which "
                "conflict."
            )
    carried = tuple(it.text for it in claims)
    event = draft.record(
        "say",
        dict.fromkeys((speaker.id, *hearers), carried),
        space=space if all(stage.space_of(it) == space for it in hearers) else None,
        source=speaker.id,
        target=named[0] if len(named) == 1 else None,
        participants=hearers,
        content=Prose(request.text),
        line_importance=request.importance,
    )
    told = [
        tell(
            draft,
            LineRequest(speaker.id, hearers, it.claim, request.lie, text=it.text, line=event.id),
        )
        for it in claims.values()
        if hearers
    ]
    content = Prose(f"{speaker.name}: {request.text}")
    for name in event.seen:
        order = draft.count("memory")
        memory = MemoryRecord(
            id=f"memory.{order:08}",
            order=order,
            type="episodic",
            content=content,
            salience=request.importance,
            tick=event.tick,
            created_ms=event.time_ms,
            provenance=(event.id,),
            claims=carried,
            is_a_line=True,
        )
        add_memory(draft, name, memory, request.vector)
    return lambda: SayResult(event.id, [it() for it in told])
