"""The memories that were made from some events, and the summaries made of those."""

from collections.abc import Callable, Iterable

from ..state.mind_records import MemoryRecord
from ..values.prose import Prose
from .survey import Survey

MEMORY = b"\xa6memory"
"""The record's tag, in MessagePack."""


class Marked:
    """Events or memories. An id alone does not do, since each branch counts for itself."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._moments = survey, dict[str, list[int]]()

    def add(self, name: str, moment: int) -> None:
        if not self.has(name, moment):
            self._moments.setdefault(name, []).append(moment)

    def has(self, name: str | None, moment: int) -> bool:
        """Whether the one that has this id at that moment is among them."""
        found = self._moments.get(name or "")
        return bool(found and any(map(self._survey.lineage(moment).includes, found)))


class Remembered:
    def __init__(self, survey: Survey) -> None:
        self._survey, self.events, self._memories = survey, Marked(survey), Marked(survey)
        self.contents: set[tuple[str, Prose]] = set()
        """By id. An earlier version may have the same words, and not yet name the event."""

    def follow(self, loses_its_words: Callable[[str], bool] = lambda _: False) -> None:
        """Once the `events` are marked. A summary goes with any memory that it stands for."""
        for table in ("changes", "snapshots"):
            rows = self._survey.rows(table, "actor, moment, body", "instr(body, ?)", MEMORY)
            for _, actor, moment, body in rows:
                for it in self._survey.changes(actor, body):
                    if not isinstance(it, MemoryRecord):
                        continue
                    if is_made := self.covers(it.id, moment, it.provenance, it.content):
                        self._memories.add(it.id, moment)
                        self.contents.add((it.id, it.content))
                    if it.into and (is_made or loses_its_words(it.content.text)):
                        self._memories.add(it.into, moment)

    def covers(self, name: str, moment: int, provenance: Iterable[str], content: Prose) -> bool:
        return (
            (name, content) in self.contents
            or self._memories.has(name, moment)
            or any(self.events.has(it, moment) for it in provenance)
        )
