"""Turning a draft into the rows of a moment."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..search.likeness import model_of
from ..state.draft import Draft
from ..state.log import EVENT_BITS, STAGE, Entry, EventRecord
from ..state.mentions import RENAMED, mentions_in
from ..state.shelf import Shelf
from .codec import Encoder, with_checksum
from .indexes import labels_of
from .moments import Present
from .saved_vectors import vector_row
from .shelves import MOST_IN_A_SNAPSHOT, StoredShelf, shelf_of
from .views import ROW_BYTES, weight_of_state
from .writer import Rows

_LEAST_SNAPSHOT = 2048


class Sealed(NamedTuple):
    """A moment that is ready to be saved. `shelved` has the shelves that its rows save."""

    world: Present
    entry: Entry
    rows: Rows
    shelved: dict[str, tuple[Shelf, StoredShelf]]


class Sealer:
    def __init__(self, pace: Callable[[], None]) -> None:
        self._pace, self._encoder = pace, Encoder()
        self.owed: dict[str, int] = {}
        """For each actor, the bytes of its changes since its last snapshot."""
        self.weight: dict[str, int] = {}
        """The bytes of that snapshot."""

    def seal(self, base: Present, draft: Draft) -> Sealed:
        """Encode a draft, and chain its digest."""
        entry, encode, number = draft.entry, self._encoder.encode, draft.entry.number
        self._encoder.prose = prose = dict[bytes, str]()
        changed: dict[str, list[Any]] = {}
        for actor, changes in [*entry.changed, *((STAGE, [it]) for it in draft.tallied())]:
            changed.setdefault(actor, []).extend(changes)
        digest = hashlib.sha256(bytes.fromhex(base.mark.digest))
        rows: Rows = defaultdict(list)
        due, mentions = [], rows["mentions"]
        for actor in sorted(changed):
            self._pace()
            body = encode(changed[actor])
            digest.update(encode(actor) + body)
            rows["changes"].append((actor, number, with_checksum(body)))
            found = mentions_in(changed[actor])
            mentions += [(it, actor, number) for it in found]
            # A mind that moves to another id has no rows there from which to be replayed.
            if self._is_due(actor, len(body)) or RENAMED in found:
                due.append(actor)
        first = number << EVENT_BITS
        for key, event in enumerate(entry.logged.values(), first):
            body = encode(event)
            digest.update(encode(_without_key(event)) if event.captured else body)
            rows["events"].append((key, event.id, event.type, with_checksum(body)))
            rows["sightings"] += [(name, key) for name in (*event.named, *labels_of(event))]
        hashed = digest.digest()[:16] if changed else bytes.fromhex(base.mark.digest)
        notes = with_checksum(encode(entry.noted)) if entry.noted else None
        stays = {(character, first + events): space for character, events, space in entry.stays}
        rows["stays"] = [(*key, space) for key, space in stays.items()]
        rows["moments"] = [(number, base.mark.number, entry.tick, hashed, notes)]
        rows["owners"] = [(name, number, owner) for name, owner in entry.owners.items()]
        rows["vectors"] = [
            vector_row(model_of(base.vectors), key, body, memory, number)
            for (memory, key), body in entry.given_vectors.items()
        ]
        sealed = Sealed(
            world=base.followed_by(draft, hashed.hex()), entry=entry, rows=rows, shelved={}
        )
        for actor in due:
            self._pace()
            self._snapshot(sealed, actor)
        rows["prose"] = list(prose.items())
        return sealed

    def _is_due(self, actor: str, size: int) -> bool:
        """An actor is snapshotted once its changes since the last snapshot outweigh that one."""
        if not (weight := self.weight.get(actor)):
            weight = self.weight[actor] = max(size, _LEAST_SNAPSHOT)
        self.owed[actor] = owed = self.owed.get(actor, 0) + size + ROW_BYTES
        # Staggered, so that a cast which changes in step does not snapshot on one tick.
        return owed > weight and owed >= weight * (1.5 + zlib.crc32(actor.encode()) % 64 / 64)

    def _snapshot(self, sealed: Sealed, actor: str) -> None:
        world, encode, number = sealed.world, self._encoder.encode, sealed.entry.number
        view, since = world.view_of(actor), None
        if shelf := shelf_of(view):
            recent, stored = shelf.layers
            if stored or len(recent) > MOST_IN_A_SNAPSHOT:
                # After a rewind, a view that was kept may rest on rows of the future that it left.
                if stored and world.lineage.includes(stored.until):
                    since, entries = stored.since, iter(recent.items())
                else:  # This reads all that is stored.
                    since, entries = number, shelf.items()
                sealed.rows["shelves"] += [
                    (actor, key, number, it and with_checksum(encode(it))) for key, it in entries
                ]
                sealed.shelved[actor] = (
                    shelf,
                    StoredShelf(world.reader, actor, world.lineage, since),
                )
        body = encode(view.snapshot(with_shelf=False) if since else view.snapshot())
        sealed.rows["snapshots"].append((actor, number, with_checksum(body), since))
        self.owed[actor], self.weight[actor] = (
            0,
            max(len(body) + weight_of_state(view), _LEAST_SNAPSHOT),
        )


def _without_key(event: EventRecord) -> EventRecord:
    """An idempotency key is an attempt's id, and so no part of the story."""
    assert event.captured
    return replace(event, captured=replace(event.captured, idempotency_key=None))
