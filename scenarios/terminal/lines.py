"""A line of narration, and its place in the one order of a story."""

from collections.abc import Collection
from typing import NamedTuple

from ...actors.rules.history import When
from ...actors.state.log import EventRecord
from ...actors.values.prose import unpacked


class Kind(NamedTuple):
    """How a kind of line looks, and how it is counted in a long story."""

    style: str
    noun: str
    nouns: str = ""
    is_turning_point: bool = False


KINDS = {
    "tell": Kind("", "telling"),
    "lie": Kind("red", "lie"),
    "say": Kind("italic", "line said", "lines said"),
    "move": Kind("dim", "move"),
    "question": Kind("", "question"),
    "thing": Kind("blue", "thing noticed or handled", "things noticed or handled"),
    "action": Kind("bold", "more action", is_turning_point=True),
    "words": Kind("italic", "captured event"),
    "event": Kind("", "event"),
    "fact": Kind("", "change of fact", "changes of fact"),
    "belief": Kind("cyan", "change of belief", "changes of belief"),
    "thought": Kind("green", "thought"),
    "memory": Kind("cyan", "change of memory", "changes of memory"),
    "trust": Kind("magenta", "change of trust", "changes of trust"),
    "mood": Kind("magenta", "change of mood", "changes of mood"),
    "refused": Kind("dim", "refused act"),
    "retired": Kind("bold red", "more retired", "more retired", is_turning_point=True),
    "scene": Kind("bold", "more scene", is_turning_point=True),
    "phase": Kind(
        "bold magenta", "more change of phase", "more changes of phase", is_turning_point=True
    ),
    "trigger": Kind("dim", "more trigger fired", "more triggers fired", is_turning_point=True),
    "edit": Kind("", "more id reconciled", "more ids reconciled", is_turning_point=True),
    "skipped": Kind("yellow", "more write skipped", "more writes skipped", is_turning_point=True),
}
EVENTS, STAGING, NOTICING, MINDS, REMARKS = range(5)
"""The parts of a step, in the order in which they are told."""


class Line(NamedTuple):
    """An event is put into words only if it is shown. `who` are those whom a text is about."""

    when: When
    part: int
    kind: str
    what: str | EventRecord
    who: Collection[str | None] = ()

    def concerns(self, characters: Collection[str]) -> bool:
        """Whether any of them took part or looked on. A move concerns only the mover."""
        event = self.what
        if isinstance(event, str):
            return any(it in self.who for it in characters)
        if self.kind == "move":
            return event.source in characters
        roles = unpacked(event.payload).values() if event.deed else ()
        named = (event.source, event.target, event.character, *event.participants, *roles)
        return any(it in named or it in event.seen for it in characters)


class Selection(NamedTuple):
    """The lines that a reader asked for. With no `who` or no `kinds`, any will do."""

    who: Collection[str] = ()
    kinds: Collection[str] = ()
    since: int = 0

    def admits(self, line: Line) -> bool:
        return (
            line.when.tick >= self.since
            and (not self.kinds or line.kind in self.kinds)
            and (not self.who or line.concerns(self.who))
        )
