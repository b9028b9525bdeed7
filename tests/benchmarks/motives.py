"""Characters who choose, beside the same cast gossiping; and how casts and arcs scale."""

import statistics
import time
from functools import partial

import trio
from aims import at_most, timed

import evenfall

TICKS = 12
SIGNS = ["muddy", "late", "rich", "pale", "drunk"]
VERDICTS = ["sly", "guilty", "idle", "proud", "unfit"]


def _cast(size):
    """In rooms of ten. Each starts with a friend, and with something on three neighbours."""

    def neighbour(n, places):
        return f"v{n - n % 10 + (n + places) % 10}"

    return {
        "spaces": [f"room-{n}" for n in range(size // 10)],
        "characters": {f"v{n}": {"space": f"room-{n // 10}"} for n in range(size)},
        "predicates": {it: {"object": "none"} for it in SIGNS + VERDICTS} | {"likes": {}},
        "holdings": [
            {"holder": f"v{n}", "claim": claim}
            for n in range(size)
            for claim in (
                f"v{n} likes {neighbour(n, 1)}",
                *(f"{neighbour(n, k)} {SIGNS[(n + k) % 5]}" for k in (1, 3, 6)),
            )
        ],
    }


def gossiping(size):
    return _cast(size) | {"behaviours": [{"gossip": {"chance": 1}}]}


def choosing(size):
    """20 actions, of which 5 are reactions; 5 goals; 10 rules; and `talk` in every turn."""
    rules, goals, actions = [], [], []
    for n, (sign, verdict) in enumerate(zip(SIGNS, VERDICTS, strict=True)):
        other, me_and_x = SIGNS[n - 1], {"with": "$x"}
        rules += [
            {"id": f"{sign}-so", "if": [f"$x {sign}", f"$x {other}"], "then": f"$x {verdict}"},
            {
                "id": f"{verdict}-so",
                "if": [f"$x {verdict}", f"$x {SIGNS[n - 2]}"],
                "then": f"$x {VERDICTS[n - 1]}",
                "strength": 0.7,
            },
        ]
        goals.append(
            {"id": f"shield-{n}", "if": ["$me likes $x"], "avoid": f"$y thinks $x {verdict}"}
            if n < 2
            else {"id": f"hide-{n}", "avoid": f"$y thinks $me {verdict}"}
            if n < 4
            else {"id": "smear", "if": [f"$x {sign}"], "want": f"$y thinks $x {verdict}"}
        )
        actions += [
            {"id": f"eye-{n}", "if": [me_and_x, f"$x {sign}"], "target": "$x", "cooldown": 20},
            {
                "id": f"shun-{n}",
                "if": [me_and_x, f"$x {verdict}"],
                "unless": ["$me likes $x"],
                "once": True,
                "reasons": [{"trait": "pride", "weight": 2}],
                "do": [{"relate": {"toward": "$x", "by": {"trust": -0.1}}}],
            },
            {
                "id": f"ask-{n}",
                "if": [{"chance": 0.05}, me_and_x, f"$y {verdict}"],
                "cooldown": 10,
                "do": [{"question": {"of": "$x", "about": "$y"}}],
            },
            {
                "id": f"catch-{n}",
                "upon": {"heard": f"not $y {sign}", "from": "$x"},
                "if": [f"$y {sign}"],
                "do": [{"relate": {"toward": "$x", "by": {"trust": -0.2}}}],
            },
        ]
    talk = [{"talk": {"chance": 1}}]
    return _cast(size) | {"rules": rules, "goals": goals, "actions": actions, "behaviours": talk}


def feuding(*, is_watched=False):
    """Each tick has an insult and a reply. Nobody ever makes peace, so the watch never ends."""
    insult = {"event": "insult", "by": "$a", "target": "$b"}
    reply = {"event": "reply", "by": "$b", "target": "$a", "because": 1}
    watch = {"id": "calm", "condition": {"type": "arc", "id": "peace"}, "target_phase": "calm"}
    return {
        "spaces": ["inn"],
        "characters": {"guest": {"count": 4, "space": "inn"}},
        "actions": [
            {"id": "insult", "if": [{"with": "$x"}], "target": "$x"},
            {"id": "reply", "upon": insult | {"by": "$x", "target": "$me"}, "target": "$x"},
        ],
        "arcs": [
            {"id": "feud", "steps": [insult, reply]},
            {"id": "peace", "steps": [insult, reply, {"event": "embrace", "by": "$a"}]},
        ],
        "triggers": [watch] * is_watched,
    }


async def _by_turns(rounds, **works):
    """The median seconds of this process's own time, which a busy machine moves least."""
    times = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            started = time.process_time()
            await work()
            times[name].append(time.process_time() - started)
    return {name: statistics.median(it) for name, it in times.items()}


async def _ticks(ours, peer):
    async with evenfall.open_world(ours) as first, evenfall.open_world(peer) as second:
        times = await _by_turns(TICKS, ours=first.advance, peer=second.advance)
        assert (await first.events(type="tell", limit=1)).items
        return times


async def _arcs():
    watched = partial(evenfall.open_world, feuding(is_watched=True))
    async with watched() as old, watched() as young:
        await old.advance(3000)
        await young.advance(300)
        assert len((await old.arcs("feud")).items) == 12
        return (
            await _by_turns(3, old=partial(old.arcs, "feud"), young=partial(young.arcs, "feud")),
            await _by_turns(30, old=old.advance, young=young.advance),
        )


def measure():
    yield timed(
        "A tick of 1,000 with 20 actions, 5 goals, 10 rules and `talk` / gossiping",
        trio.run(_ticks, choosing(1000), gossiping(1000)),
        at_most(4),
    )
    yield timed(
        "A tick of 1,000 who choose / of 100",
        trio.run(_ticks, choosing(1000), choosing(100)),
        at_most(13),
    )
    read, tick = trio.run(_arcs)
    yield timed("An arc over 3,000 ticks / over 300", read, at_most(13))
    yield timed("A tick with an `arc` condition, at tick 3,000 / at 300", tick, at_most(1.5))
