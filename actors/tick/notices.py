"""What subscribers are told after each write is saved."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

from attrs import frozen

from ..operations.events import Event, event_of
from ..operations.why import HoldingChange, change_name
from ..state.clock_state import Ticked
from ..state.holding_records import HoldingEnded, HoldingSet, TellingDismissed
from ..state.log import CLOCK, STAGE, Entry, Fired, Reconciled, Skipped

NoticeKind = Literal[
    "tick", "event", "trigger", "belief", "skipped", "rewind", "lagged", "edit", "progress"
]
KINDS: frozenset[NoticeKind] = frozenset(get_args(NoticeKind))


@frozen
class Notice:
    """Something that has happened. Which of the later fields are set depends on `kind`.

    What was skipped has an `origin`: a `beat` (its index in the script), a `trigger`, a `patch`
    or a `character`'s turn; or the `embedder`, which failed.
    `error` is the kind of error, and `reason` its message. An `edit` tells
    of an `id` that play made and an edited scenario declared: it was merged, or has a `new_id`.
    A long `operation` tells of its `progress`: the share of it that is `done`.
    """

    kind: NoticeKind
    tick: int
    bookmark: str
    event: Event | None = None
    trigger: str | None = None
    phase: str | None = None
    holder: str | None = None
    claim: str | None = None
    change: HoldingChange | None = None
    origin: str | None = None
    beat: int | None = None
    character: str | None = None
    operation: str | None = None
    error: str | None = None
    reason: str | None = None
    dropped: int | None = None
    id: str | None = None
    new_id: str | None = None
    done: float | None = None
    patch: str | None = None


# Each kind's own fields, for type checkers and the wire. Every notice is made as a plain `Notice`.
@frozen(kw_only=True)
class EventNotice(Notice):
    kind: Literal["event"]
    event: Event


@frozen(kw_only=True)
class BeliefNotice(Notice):
    kind: Literal["belief"]
    holder: str
    claim: str
    change: HoldingChange


@frozen(kw_only=True)
class TriggerNotice(Notice):
    kind: Literal["trigger"]
    trigger: str
    phase: str | None


@frozen(kw_only=True)
class SkippedNotice(Notice):
    kind: Literal["skipped"]
    origin: str
    beat: int | None
    trigger: str | None
    character: str | None
    patch: str | None
    operation: str
    error: str
    reason: str


@frozen(kw_only=True)
class LaggedNotice(Notice):
    kind: Literal["lagged"]
    dropped: int


@frozen(kw_only=True)
class EditNotice(Notice):
    kind: Literal["edit"]
    id: str
    new_id: str | None
    reason: str


@frozen(kw_only=True)
class ProgressNotice(Notice):
    kind: Literal["progress"]
    operation: str
    done: float


@frozen(kw_only=True)
class BareNotice(Notice):
    kind: Literal["tick", "rewind"]


_Union = (
    EventNotice
    | BeliefNotice
    | TriggerNotice
    | SkippedNotice
    | LaggedNotice
    | EditNotice
    | ProgressNotice
    | BareNotice
)
FIELDS_BY_KIND = {
    kind: {"kind": NoticeKind, "tick": int, "bookmark": str, **shape.__annotations__}
    for shape in get_args(_Union)
    for kind in get_args(shape.__annotations__["kind"])
}
if TYPE_CHECKING:
    AnyNotice = _Union
    """What users are given: to a type checker `evenfall.Notice` is this, and narrows by `kind`."""
else:
    AnyNotice = Notice


def on_the_wire(notice: Notice) -> dict[str, Any]:
    return {name: getattr(notice, name) for name in FIELDS_BY_KIND[notice.kind]}


def skip_notice(note: Skipped, tick: int, bookmark: str) -> AnyNotice:
    notice = Notice(
        "skipped",
        tick,
        bookmark,
        origin=note.origin,
        operation=note.operation,
        error=note.kind,
        reason=note.reason,
        beat=int(note.name) if note.origin == "beat" else None,
        trigger=note.name if note.origin == "trigger" else None,
        character=note.name if note.origin == "turn" else None,
        patch=note.name if note.origin == "patch" else None,
    )
    return cast("AnyNotice", notice)


def notices_of(
    entry: Entry,
    bookmark: str,
    kinds: Container[str],
    paced: Callable[[Iterable[Any]], Iterable[Any]],
) -> Iterator[Notice]:
    """A moment's events, then its beliefs, then its skips and firings, and last its tick."""
    tick = entry.tick
    for event in paced(entry.logged.values()) if "event" in kinds else ():
        yield Notice("event", tick, bookmark, event_of(event))
    for holder, changes in paced(entry.changed) if "belief" in kinds else ():
        for it in changes if holder not in (CLOCK, STAGE) else ():
            if isinstance(it, HoldingEnded | TellingDismissed) or (
                isinstance(it, HoldingSet) and it.change not in ("kept", "faded")
            ):
                claim, change = it.claim.text, change_name(it)
                yield Notice("belief", tick, bookmark, holder=holder, claim=claim, change=change)
    for note in entry.noted:
        if isinstance(note, Fired) and "trigger" in kinds:
            yield Notice("trigger", tick, bookmark, trigger=note.trigger, phase=note.phase)
        elif isinstance(note, Skipped) and "skipped" in kinds:
            yield skip_notice(note, tick, bookmark)
        elif isinstance(note, Reconciled) and "edit" in kinds:
            yield Notice("edit", tick, bookmark, id=note.id, new_id=note.new_id, reason=note.reason)
    of_clock = (it for actor, changes in entry.changed if actor == CLOCK for it in changes)
    if "tick" in kinds and any(isinstance(it, Ticked) for it in of_clock):
        yield Notice("tick", tick, bookmark)
