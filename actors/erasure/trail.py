"""Following what some events said, to all who heard it and passed it on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import astuple

from ..state.claims import Claim, claim_of
from ..state.grounds import GroundsRecord, LastWord
from ..state.holding_records import HoldingSet, Source, TellingDismissed
from ..state.log import CLOCK, EVENT_BITS, STAGE, EventRecord
from ..state.renaming import Renamed
from ..state.stage_records import FactRecord
from ..storage.lineage import Lineage
from ..values.prose import Prose, unpacked
from ..values.record import Record
from .remembered import Marked, Remembered
from .survey import Survey


def matter_of(core: Claim) -> str:
    """To deny a claim is to say its words too."""
    return core.text.removeprefix("not ")


def prose_in(value: Any) -> Iterator[Prose]:
    if isinstance(value, Prose):
        yield value
    elif isinstance(value, Record | tuple):
        for part in astuple(value) if isinstance(value, Record) else value:
            yield from prose_in(part)


class Trail:
    """Equal words from elsewhere are no part of it."""

    def __init__(
        self, survey: Survey, present: Lineage, character: str | None, events: Sequence[str]
    ) -> None:
        self._survey, self._character = survey, character
        self.remembered = Remembered(survey)
        self.chosen, self.events = Marked(survey), self.remembered.events
        """The events that were asked for; and those with their retellings."""
        self.said: list[EventRecord] = []
        self.values: set[str] = set()
        self.matters: set[str] = set()
        self.heard = defaultdict[str, set[str]](set)
        """By actor, the matters and values that reached it this way."""
        self.own = defaultdict[str, set[str]](set)
        """By matter, the actors that have it from elsewhere."""
        self.wordings: set[tuple[str, str, Prose]] = set()
        """A character, a claim or an event, and the words that it has for that."""
        self._speakers = defaultdict[str, set[str]](set)
        self._scenes: set[tuple[int, str]] = set()
        stage = list(survey.records(STAGE))
        self._renamings = [
            (moment, it) for moment, it in stage if isinstance(it, Renamed) and not it.is_predicate
        ]
        self._present = present
        self._follow_events(self._named(events))
        self._follow_canon(stage)
        self.remembered.follow()
        for table in ("changes", "snapshots"):
            minds = survey.rows(table, "actor, moment, body", "actor NOT IN (?, ?)", STAGE, CLOCK)
            for _, actor, moment, body in minds if self.values else ():
                for change in survey.changes(actor, body):
                    self._follow_mind(actor, moment, change)

    def character_at(self, moment: int) -> str | None:
        """Its id then: an edit may have renamed it, or another that had its id."""
        name, since = self._character, None
        if not (name and self._renamings):
            return name
        for at, it in reversed(self._renamings):
            if self._present.includes(at) and since is None:
                name, since = it.old if it.new == name else name, it if it.old == name else None
        for at, it in self._renamings:
            if self._survey.lineage(moment).includes(at):
                name, since = (name, None) if since and it.old == name else (it.name(name), since)
        return None if since else name

    def _named(self, events: Sequence[str]) -> set[int]:
        """An id means the present's event, and its twins on other branches. Or else any."""
        keys, reader = set[int](), self._survey.reader
        for name in events:
            rows = reader.rows("SELECT key, body FROM events WHERE id = ?", name)
            says = {key: _gist(self._survey.event(body)) for key, body in rows}
            meant = [it for key, it in says.items() if self._present.includes(key >> EVENT_BITS)]
            keys.update(key for key, it in says.items() if it in meant or not meant)
        return keys

    def _cores(self, event: EventRecord) -> list[Claim]:
        """Those that it said with a value."""
        texts = {it for claims in event.seen.values() for it in claims}
        if event.type == "question" and "$" not in (
            about := str(unpacked(event.payload).get("about"))
        ):
            texts.add(about)
        claims = [event.told.claim] if event.told else map(claim_of, texts)
        return [it.core for it in claims if self._survey.value_of(it.core)]

    def _follow_events(self, named: set[int]) -> None:
        for key, body in self._survey.rows("events", "body"):
            event = self._survey.event(body)
            moment, speaker = key >> EVENT_BITS, event.source or event.character or ""
            cores, words = self._cores(event), set(prose_in((event.content, event.told)))
            is_of_a_line = event.told and self.chosen.has(event.told.line, moment)
            if key in named or is_of_a_line or speaker == self.character_at(moment):
                self.chosen.add(event.id, moment)
                self.said.append(event)
                self.values.update(it.object or "" for it in cores)
                for matter in map(matter_of, cores):
                    self._speakers[matter].add(speaker)
                    self._scenes.update([] if event.told else [(moment, matter)])
            elif event.told:
                basis, heard = event.told.basis, self.heard[speaker]
                is_passed_on = bool(basis and self.events.has(basis.event, moment))
                is_made_up = basis is None or basis.how == "inferred"
                cores = [it for it in cores if it.object in heard and (is_passed_on or is_made_up)]
                claim = event.told.claim.text
                words = {it for it in words if (speaker, claim, it) in self.wordings}
                if not (cores or words):
                    continue
                self.wordings.update((speaker, event.id, it) for it in words)
            else:
                continue
            self.events.add(event.id, moment)
            for name in event.seen:
                for told in filter(None, [event.told]):
                    self.wordings.update((name, told.claim.text, it) for it in words)
                self.heard[name].update(it for core in cores for it in self._keys(core))

    def _keys(self, core: Claim) -> tuple[str, str]:
        self.matters.add(matter_of(core))
        return matter_of(core), core.object or ""

    def _follow_canon(self, stage: list[tuple[int, Any]]) -> None:
        """A fact is from elsewhere unless such an event made it, or play made it of the speaker."""
        made: set[str] = set()
        for moment, fact in stage:
            if not isinstance(fact, FactRecord) or fact.claim.core.object not in self.values:
                continue
            matter = matter_of(core := fact.claim.core)
            is_authored = fact.made_by == "file" or moment == self._survey.lineage(moment).start
            if (moment, matter) in self._scenes or (
                core.subject in self._speakers[matter] and not is_authored
            ):
                made.add(matter)
            elif matter not in made:
                self.own[matter].add(STAGE)

    def _follow_mind(self, actor: str, moment: int, change: Any) -> None:
        match change:
            case HoldingSet():
                self._came(actor, moment, change.claim, change.record.source)
                if change.change == "reinforced":
                    self._came(actor, moment, change.claim, change.cause)
            case TellingDismissed():
                self._came(actor, moment, change.claim, change.cause)
            case LastWord() if change.is_heard:
                self._came(actor, moment, change.claim, change.source)
            case GroundsRecord():
                for ground in change.grounds:
                    self._came(actor, moment, change.claim, ground.source)

    def _came(self, actor: str, moment: int, claim: Claim, source: Source | None) -> None:
        if source is None:
            return
        core, is_this_way = claim.core, self.events.has(source.event, moment)
        if core.object not in self.values:
            return
        matter = matter_of(core)
        if is_this_way or (source.how == "inferred" and core.object in self.heard[actor]):
            self.heard[actor].update(self._keys(core))
        elif actor not in self._speakers[matter] or STAGE in self.own[matter]:
            self.own[matter].add(actor)

    def reaches(self, actor: str, core: Claim) -> bool:
        """Whether an actor's records have a claim's value from those events."""
        matter = matter_of(core)
        if matter not in self.matters:
            return False
        owners = self.own[matter]
        return not owners or (matter in self.heard[actor] and actor not in owners)


def _gist(event: EventRecord) -> object:
    told = event.told and event.told.claim
    return event.type, event.source, event.character, event.content, event.payload, told
