"""Holding a compacted world against its uncompacted twin."""

import shutil
from contextlib import contextmanager

import evenfall


def kept_reads(world, at=None):
    """All that compaction promises to leave as it was, at a moment that it keeps."""
    snapshot = world.snapshot(max_events=0, at=at)
    found = {"snapshot": snapshot, "facts": world.facts(at=at).items}
    cast = [it.id for it in snapshot.characters]
    for name in cast:
        held = world.holdings(name, include_withheld=True, at=at).items
        memories, context = world.memory_list(name, at=at).items, world.context(name, at=at)
        whys = [world.why(name, it.claim, at=at) for it in held[:12]]
        found[name] = {
            "held": held,
            "memories": memories,
            "versions": [world.memory_audit(it.id, at=at).items[-1].version for it in memories],
            "context": context,
            "prompt": world.prompt(name, at=at),
            "query": world.prompt(name, "key sack day", at=at),
            "whys": [(it.verdict, it.chain, it.grounds) for it in whys],
            "holders": [world.who_holds(it.claim, at=at) for it in held[:3]],
            "deeds": [deed_of(world, it.id, at) for it in context.what_happened],
        }
    return found


def deed_of(world, event, at):
    try:
        return world.why_action(event, at=at)
    except evenfall.InvalidError:
        return None


@contextmanager
def twins(story, db, **options):
    """A saved world, and a copy of it."""
    other = shutil.copy(db, db.with_name(f"twin-{db.name}"))
    with (
        evenfall.start(story, db, synchronous="normal", **options) as one,
        evenfall.start(story, other, synchronous="normal", **options) as two,
    ):
        yield one, two


def both(pair, operation, *args, **params):
    """Make a write in both. They must give the same answer, or the same kind of error."""
    futures = [getattr(it, operation)(*args, **params) for it in pair]
    ours, theirs = (getattr(it.exception(), "kind", None) or it.result() for it in futures)
    assert ours == theirs, (operation, ours, theirs)
    return ours
