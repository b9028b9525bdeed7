"""A saved world as tables, a row at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import attrs

from ...actors.operations.choosing.arcs import FoundArc
from ...actors.operations.events import Event, event_of
from ...actors.operations.memories import Memory, memory_of
from ...actors.operations.relationships import Relationship, relationship_of
from ...actors.operations.why import Ground, ground_of
from ...actors.operations.why_grounds import heaviest_first
from ...actors.reasoning.scales import Scales
from ...actors.rules import history
from ...actors.rules.history import TickState
from ...actors.rules.holds import canon_on
from ...actors.state.claim_text import sentence
from ...actors.state.grounds import GroundsRecord
from ...actors.state.holding_records import HoldingEnded, HoldingRecord, HoldingSet
from ...actors.state.mind_records import MemoryRecord, RelationshipRecord
from ...actors.values.prose import text_of, unpacked
from ..shared.proofs import Proofs
from .deed_data import arcs_in, deeds_in
from .scope import Scope

Rows = Iterator[Sequence[Any]]


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Callable[[Scope], Rows]


def _everyone(scope: Scope) -> list[str]:
    return [character.id for character in scope.who or scope.world.stage.cast()]


def _every_tick(scope: Scope, holder: str) -> Iterator[TickState]:
    return history.minds(scope.world, holder, range(scope.first, scope.last + 1))


def _holdings(scope: Scope) -> Rows:
    canons = list(history.canons(scope.world, range(scope.last + 1)))
    said = cache(partial(sentence, scope.world.stage))

    def line(
        tick: int, holder: str, row: HoldingRecord, state: str, confidence: float | None
    ) -> Any:
        claim, source = row.claim, row.source
        return (
            tick, holder, claim.text, state, confidence, canon_on(canons[tick], claim)[0],
            said(claim, row.wording), claim.subject, claim.predicate, claim.object, claim.positive,
            row.attitude, row.salience, row.pinned, source.how, source.speaker, source.event,
            row.learned_at, row.id, source.rule,
            [it.claim.text for it in proofs.premises(holder, claim, source)],
        )  # fmt: skip

    for holder in _everyone(scope):
        latest: dict[str, HoldingRecord] = {}
        proofs = Proofs(scope.world)
        for tick, mind, changes in _every_tick(scope, holder):
            for when, change in changes:
                if isinstance(change, HoldingSet):
                    latest[change.record.claim.text] = change.record
                elif isinstance(change, HoldingEnded) and when == tick:
                    yield line(tick, holder, latest[change.claim.text], change.change, None)
            for row, confidence in zip(mind.holdings.records, mind.confidences(), strict=True):
                yield line(tick, holder, row, row.accessibility, confidence)


def _grounds(scope: Scope) -> Rows:
    """As `why` gives them on each tick, but for a holding that is its own one ground."""
    for holder in _everyone(scope):
        if next(history.changes(scope.world, holder, GroundsRecord), None) is None:
            continue
        for tick, mind, _ in _every_tick(scope, holder):
            scales = Scales(holder, mind, scope.world.stage)
            for _, record in sorted(mind.grounds.items()):
                case = scales.case(record.claim)
                for it in heaviest_first(case):
                    yield (
                        tick, holder, *attrs.astuple(ground_of(case.claim, it)),
                        case.holding is not None, it.source.tick, it.source.event,
                        [premise.claim.text for premise in it.premises],
                    )  # fmt: skip


def _events(scope: Scope) -> Rows:
    wanted = {character.id for character in scope.who}
    for event in history.events(scope.world):
        if event.tick >= scope.first and not (wanted and wanted.isdisjoint(event.seen)):
            yield attrs.astuple(event_of(event), recurse=False)


def _actions(scope: Scope) -> Rows:
    for it in deeds_in(scope):
        assert it.deed
        reasons = [{"text": each.text, "weight": each.weight} for each in it.deed.reasons]
        score = round(it.deed.weight + sum(each.weight for each in it.deed.reasons), 12)
        yield (
            it.tick, it.id, it.source, it.type, unpacked(it.payload), it.target, it.space,
            text_of(it.content), it.deed.unmet is None, score, reasons,
            [each.claim.text for each in it.deed.premises], list(it.deed.causes),
        )  # fmt: skip


def _arcs(scope: Scope) -> Rows:
    return (attrs.astuple(it, recurse=False) for it in arcs_in(scope))


def _memories(scope: Scope) -> Rows:
    for holder in _everyone(scope):
        latest = {it.id: it for _, it in history.changes(scope.world, holder, MemoryRecord)}
        living = scope.world.mind(holder).memories
        for name, memory in latest.items():
            if memory.tick >= scope.first:
                yield (memory.tick, *attrs.astuple(memory_of(holder, living.get(name, memory))))


def _relationships(scope: Scope) -> Rows:
    for holder in _everyone(scope):
        for tick, mind, changes in _every_tick(scope, holder):
            changed = {
                change.toward for _, change in changes if isinstance(change, RelationshipRecord)
            }
            for relationship in sorted(
                map(mind.relationships.__getitem__, changed),
                key=lambda relationship: relationship.order,
            ):
                yield (tick, holder, *attrs.astuple(relationship_of(relationship)))


_HOLDING = (
    "tick", "holder", "claim", "state", "confidence", "canon", "sentence", "subject", "predicate",
    "object", "polarity", "attitude", "salience", "pinned", "how", "speaker", "event",
    "learned_at", "id", "rule", "premises",
)  # fmt: skip
_ACTION = (
    "tick", "event", "character", "action", "roles", "target", "space", "text", "succeeded",
    "score", "reasons", "premises", "causes",
)  # fmt: skip
TABLES = {
    "holdings": Table(_HOLDING, _holdings),
    "events": Table([*attrs.fields_dict(Event)], _events),
    "memories": Table(["tick", *attrs.fields_dict(Memory)], _memories),
    "relationships": Table(["tick", "character", *attrs.fields_dict(Relationship)], _relationships),
    "grounds": Table(
        ["tick", "holder", *attrs.fields_dict(Ground), "held", "since", "event", "premises"],
        _grounds,
    ),
    "actions": Table(_ACTION, _actions),
    "arcs": Table([*attrs.fields_dict(FoundArc)], _arcs),
}
