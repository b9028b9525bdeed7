"""Which of a character's events and memories may reach a prompt to one hearer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ...motives.discretion import Discretion
from ...motives.goals import Motives
from ...reasoning.patterns import VARIABLE
from ...rules.holds import event_gated
from ...rules.sight import as_seen
from ...state.claims import Claim, claim_of
from ...state.log import EventRecord
from ...state.mind_records import MemoryRecord
from ...state.world_state import WorldState
from ...values.fields import WHOLE
from ...values.prose import unpacked
from ..base import once_each

_WINDOW = 200
"""Events are chosen from among at least so many of the latest."""


class Screen:
    """With `marks`, what is kept from the hearer is let through, to be marked."""

    def __init__(
        self, world: WorldState, me: Motives, discretion: Discretion | None, *, marks: bool = False
    ) -> None:
        self.world, self.stage, self.me, self.mind = world, world.stage, me, me.mind
        self.discretion, self._marks = discretion, marks
        self._kept_memories: dict[str, bool] = {}

    def keeps(self, claims: Iterable[str]) -> bool:
        return self.discretion is not None and self.discretion.keeps(claims)

    def _names_something_kept(self, claims: Sequence[str]) -> bool:
        discretion = self.discretion
        return bool(
            claims
            and discretion
            and (discretion.keeps(claims) or discretion.denies_a_secret(claims))
        )

    def keeps_holding(self, claim: Claim) -> bool:
        return (self._names_something_kept if claim.inner else self.keeps)([claim.text])

    def shows(self, is_kept: bool) -> bool:
        return self._marks or not is_kept

    def _named_with(self, event: str) -> list[str]:
        """The claims of the memories that were made from it."""
        made = self.mind.made_from.get(event, ())
        return [claim for it in made for claim in self.mind.memories_as_set[it].claims]

    def _premises(self, event: EventRecord | None) -> list[str]:
        """Those of its own action."""
        deed = event.deed if event and event.source == self.me.me else None
        return [it.claim.text for it in deed.premises] if deed else []

    def _keeps_event(self, event: EventRecord) -> bool:
        """One that the hearer saw is kept only for what it carries or rests on."""
        me, discretion = self.me.me, self.discretion
        if not (discretion and discretion.is_needed):
            return False
        if self.keeps(chain(event.seen[me], self._premises(event))):
            return True
        named = [*event.seen[me], *self._named_with(event.id), *_asked_about(event)]
        action = (
            self.world.event(event.cause) if event.cause and event.line_importance is None else None
        )
        is_revealing = self._names_something_kept(named) or self.keeps(self._premises(action))
        return is_revealing and discretion.hearer not in event.seen

    def is_between_them(self, event: EventRecord) -> bool:
        pair = {self.me.me, self.discretion.hearer} if self.discretion else set()
        return (
            event.line_importance is not None
            and event.source in pair
            and bool((pair - {event.source}).intersection(event.participants))
        )

    def _sifted(self, events: Iterable[EventRecord]) -> Iterator[tuple[EventRecord, bool]]:
        """Newest first, each with whether it is kept. The hearer's own lines never are."""
        me, kept_deeds = self.me.me, set[str | None]()
        for event in events:
            is_theirs = self.is_between_them(event) and event.source != me
            is_kept = not is_theirs and (event.id in kept_deeds or self._keeps_event(event))
            kept_deeds.update([event.cause] * is_kept)
            if (
                self.shows(is_kept)
                and not (event.told and event.told.line)
                and not event_gated(self.stage, self.mind, me, event)
            ):
                yield event, is_kept

    def window(self, most: int) -> list[tuple[EventRecord, bool]]:
        """The events from which it chooses."""
        seen = self._sifted(as_seen(self.world, self.me.entity))
        return list(islice(seen, min(max(_WINDOW, 5 * most), WHOLE) if most else 0))

    def conversation(
        self, window: Sequence[tuple[EventRecord, bool]], most: int
    ) -> list[tuple[EventRecord, bool]]:
        """Lines from before the window are found by their memories, which is quicker."""
        lines = [it for it in window if self.is_between_them(it[0])]
        if not self.discretion or len(lines) >= most:
            return lines
        seen = {it.id for it, _ in window}
        said = (it for it in reversed(self.mind.oldest_memories()) if it.is_a_line)
        names = once_each(name for it in said for name in it.provenance if name not in seen)
        earlier = islice(self._sifted(filter(None, map(self.world.event, names))), _WINDOW)
        return lines + [it for it in earlier if self.is_between_them(it[0])]

    def keeps_memory(self, memory: MemoryRecord) -> bool:
        if not (self.discretion and self.discretion.is_needed):
            return False
        if (is_kept := self._kept_memories.get(memory.id)) is None:
            is_kept = self._kept_memories[memory.id] = self._weigh(memory)
        return is_kept

    def _weigh(self, memory: MemoryRecord) -> bool:
        """Reading an event is slow, and a line as it was said names all that its event carries."""
        if self.keeps(memory.claims):
            return True
        if not memory.provenance:
            return self._names_something_kept(memory.claims)
        if (
            memory.is_a_line
            and memory.version == 1
            and not self._names_something_kept(self._named_with(memory.provenance[0]))
        ):
            return False
        return any(map(self._keeps_event, filter(None, map(self.world.event, memory.provenance))))

    def leaves_out(self, memory: MemoryRecord) -> bool:
        return not self._marks and self.keeps_memory(memory)


def _asked_about(event: EventRecord) -> list[str]:
    """The claim that a question puts, if it spells one out."""
    about = unpacked(event.payload).get("about") if event.type == "question" else None
    core = claim_of(about).core.text if isinstance(about, str) else None
    return [core] if core and not VARIABLE.search(core) else []
