"""Fading that is worked out when read, against a plain model that fades on every tick."""

import copy
import random
from dataclasses import dataclass, field

import pytest
from millbrook import each, hooked, mark
from support import LONG

import evenfall
from evenfall.actors.state.curves import Curve
from evenfall.actors.state.fader import Fader

CAST = {"ada": (0.0, 0.0, 0.0), "bram": (0.3, -0.2, 0.0)}
"""Each one's baseline."""
CLAIMS = [f"ring likes {it}" for it in ("ring", "ada", "bram")]
UNITS = [0.0, 0.001, 0.13, 0.5, 0.85, 0.99, 1.0]
SHAPES = [
    {"curve": "none"},
    {"curve": "ebbinghaus"},
    {"curve": "ebbinghaus"},
    {"curve": "power"},
    {"curve": "power", "scale": 7.5, "exponent": 2},
    {"curve": "power", "scale": 40, "exponent": 1000},
    {"curve": "power", "exponent": 0},
    *({"curve": "exponential", "half_life": it} for it in (0.04, 1, 3, 45.5)),
]
SURE, GLAD = 0.21, 0.35


def a_curve(rng, *shapes):
    return rng.choice([*SHAPES, *shapes]) | {
        "every": rng.choice([1, 1, 2, 5]),
        "decimals": rng.choice([None, None, None, 1, 2, 4, 12]),
        "forget_below": rng.choice([0, 0, 0.001, 0.125, 0.4]),
    }


def some_curves(rng):
    by_salience = [{"curve": "salience"}] * 3
    return {"forgetting": a_curve(rng, *by_salience), "memory_forgetting": a_curve(rng)}


def an_edition(rng):
    """What an author may change between two openings."""
    own = {key: it for key, it in some_curves(rng).items() if rng.random() < 0.5}
    hooks = [it for it in ("forgetting_curve", "memory_curve") if rng.random() < 0.2]
    retention = rng.choice([0, 0.5, 0.97, 1])
    return {"world": some_curves(rng) | {"emotion_retention": retention}, "bram": own}, hooks


def by_hook(value, tick):
    return value * 0.9 if tick % 3 else value


HOOKS = {
    "forgetting_curve": lambda it, now: by_hook(it.confidence, now.tick),
    "memory_curve": lambda it, now: by_hook(it.salience, now.tick),
}


def opened(db, edition, seconds):
    keys, hooks = edition
    sure = {"type": "holds", "holder": "ada", "claim": CLAIMS[0], "min_confidence": SURE}
    glad = {"type": "persona_emotion", "entity": "bram", "dimension": "V", "above": GLAD}
    conditions = {
        "sure": sure,
        "unsure": {"type": "not", "condition": sure},
        "sobered": {"type": "not", "condition": glad},
    }
    scenario = keys["world"] | {
        "seconds_per_tick": seconds,
        "characters": {
            name: {"baseline": dict(zip("vad", home, strict=True))} | keys.get(name, {})
            for name, home in CAST.items()
        },
        "things": ["ring"],
        "predicates": {"likes": {}},
        "triggers": [{"id": name, "condition": it} for name, it in conditions.items()],
    }
    hooks = hooked(**{name: HOOKS[name] for name in hooks})
    return evenfall.open_world(scenario, db, hooks=hooks, synchronous="normal")


@dataclass
class Kept:
    """A holding or a memory. `value` is what fades."""

    id: str
    value: float
    salience: float
    learned_at: int
    pinned: bool
    accessibility: str = "available"
    revision: int = 0


@dataclass
class Person:
    emotion: tuple
    held: dict = field(default_factory=dict)
    memories: dict = field(default_factory=dict)
    histories: dict = field(default_factory=lambda: dict.fromkeys(CLAIMS, ()))
    serial: int = 0
    retired: bool = False

    def note(self, claim, tick, change):
        it = self.held.get(claim)
        self.histories[claim] += ((tick, change, it and it.value, it and it.accessibility),)


class Eager:
    def __init__(self, seconds):
        self.tick, self.seconds = 0, seconds
        self.cast = {name: Person(home) for name, home in CAST.items()}
        self.true = set()
        self.check()

    def check(self):
        """Gives the triggers that fire."""
        it = self.cast["ada"].held.get(CLAIMS[0])
        sure = it and it.accessibility == "available" and it.value >= SURE
        now = ["sure" if sure else "unsure", *["sobered"] * (self.cast["bram"].emotion[0] <= GLAD)]
        fired, self.true = [name for name in now if name not in self.true], set(now)
        return fired

    def advance(self, edition):
        keys, hooks = edition
        self.tick += 1
        for name, person in self.cast.items():
            if person.retired:
                continue
            mine = keys["world"] | keys.get(name, {})
            for claim, change in self.fade(
                person.held, mine["forgetting"], "forgetting_curve" in hooks
            ):
                person.note(claim, self.tick, change)
            list(self.fade(person.memories, mine["memory_forgetting"], "memory_curve" in hooks))
            person.emotion = tuple(
                home + (it - home) * mine["emotion_retention"]
                for it, home in zip(person.emotion, CAST[name], strict=True)
            )
        return self.check()

    def fade(self, kept, keys, has_hook):
        curve = Curve(**keys)
        for name, it in list(kept.items()) if self.tick % curve.every == 0 else ():
            if it.pinned:
                continue
            (left,) = curve.run([it.value], [it.salience], [it.learned_at], self.tick, self.seconds)
            if left < curve.forget_below - 1e-12:
                del kept[name]
                yield name, "forgotten"
            elif (left := by_hook(left, self.tick) if has_hook else left) != it.value:
                it.value, it.revision = left, it.revision + 1
                yield name, "faded"

    def reading(self):
        return {
            name: [
                [
                    (claim, f"{it.id}-{it.revision}", it.value, it.accessibility)
                    for claim, it in person.held.items()
                ],
                [(it.id, it.value) for it in person.memories.values()],
                person.emotion,
            ]
            for name, person in self.cast.items()
        }


async def reading(world, at=None):
    found = {}
    for name in CAST:
        held = await world.holdings(name, include_withheld=True, at=at)
        emotion = (await world.character(name, at=at)).emotion
        found[name] = [
            each(held, "claim", "record_id", "confidence", "accessibility"),
            each(await world.memory_list(name, at=at), "id", "salience"),
            (emotion.v, emotion.a, emotion.d),
        ]
    return found


class Near(float):
    def __eq__(self, other):
        return isinstance(other, float) and abs(self - other) <= 1e-9


def nearly(data):
    if isinstance(data, dict):
        return {key: nearly(it) for key, it in data.items()}
    if isinstance(data, list | tuple):
        return (list if isinstance(data, list) else tuple)(map(nearly, data))
    return Near(data) if isinstance(data, float) else data


async def write(world, model, rng):
    """One write, to both."""
    name, claim, tick = rng.choice(list(CAST)), rng.choice([CLAIMS[0], *CLAIMS]), model.tick
    person, value = model.cast[name], rng.choice(UNITS[rng.randrange(4) :])
    it, kind = person.held.get(claim), rng.random()
    if person.retired:
        return
    if kind < 0.45 and not it:
        salience, pinned = rng.choice(UNITS), rng.random() < 0.15
        given = {"confidence": value, "salience": salience, "pinned": pinned}
        await world.commit(holdings=[{"holder": name, "claim": claim, **given}])
        person.serial += 1
        person.held[claim] = Kept(f"held.{person.serial}", value, salience, tick, pinned)
        person.note(claim, tick, "learned")
    elif kind < 0.15:
        await world.commit(holdings=[{"holder": name, "claim": claim, "confidence": value}])
        it.value, it.accessibility, it.revision = value, "available", it.revision + 1
        person.note(claim, tick, "reinforced")
    elif kind < 0.42:
        key, new = rng.choice(
            [
                ("pinned", not it.pinned),
                ("salience", value),
                ("accessibility", rng.choice(["available", "suppressed"])),
            ]
        )
        await world.adjust(name, claim, **{key: new})
        if getattr(it, key) != new:
            setattr(it, key, new)
            it.revision += 1
            person.note(claim, tick, "adjusted")
    elif kind < 0.45:
        await world.forget(name, claim)
        del person.held[claim]
        person.note(claim, tick, "forgotten")
    elif kind < 0.65:
        pinned = rng.random() < 0.15
        made = await world.memory_commit(name, "episodic", "Rain", salience=value, pinned=pinned)
        person.memories[made.id] = Kept(made.id, value, 1.0, tick, pinned)
    elif kind < 0.8 and person.memories:
        memory = rng.choice(list(person.memories.values()))
        if rng.random() < 0.5:
            await world.memory_evolve(memory.id, salience=value)
            memory.value = value
        else:
            await world.memory_evolve(memory.id, content=f"Rain, {rng.random()}")
    elif kind < 0.985:
        await world.feel(name, v=value, d=-value)
        person.emotion = (value, person.emotion[1], -value)
    else:
        await world.retire(name)
        person.retired = True
    model.check()


async def agree(world, model):
    assert await reading(world) == nearly(model.reading())
    for name, person in model.cast.items():
        for claim, history in person.histories.items():
            told = (await world.why(name, claim)).history
            found = each(told, "tick", "change", "confidence", "accessibility")
            assert found == nearly(list(history)), (name, claim)


@pytest.mark.parametrize("seed", range(200 if LONG else 8))
async def test_fading_when_read_is_fading_on_every_tick(db, seed):
    rng = random.Random(seed)
    seconds, edition = rng.choice([1, 25, 86400]), an_edition(rng)
    model, past, saves = Eager(seconds), [], []
    for _ in range(3):
        async with opened(db, edition, seconds) as world:
            for _ in range(5):
                for _ in range(rng.randrange(7)):
                    await write(world, model, rng)
                saves.append((await mark(world), copy.deepcopy(model), past[:]))
                if rng.random() < 0.2:
                    bookmark, then, before = rng.choice(saves)
                    await world.rewind(bookmark)
                    model, past = copy.deepcopy(then), before[:]
                fired, ticks = [], rng.choice([1, 1, 1, 2, 3, 7, 7, 70, 300 if LONG else 12])
                for _ in range(ticks):
                    past.append(model.reading())
                    fired += [(name, model.tick) for name in model.advance(edition)]
                with world.subscribe(["trigger"]) as notices:
                    assert (await world.advance(ticks)).fired == [name for name, _ in fired]
                    assert each(notices.poll(), "trigger", "tick") == fired
                assert await reading(world) == nearly(model.reading())
            await agree(world, model)
        edition = an_edition(rng) if rng.random() < 0.6 else edition
    async with opened(db, edition, seconds) as world:
        for tick, then in enumerate(past):
            assert await reading(world, tick) == nearly(then), tick
        bookmark, then, _ = rng.choice(saves)
        await world.rewind(bookmark)
        await agree(world, then)


@pytest.mark.parametrize("seed", range(100 if LONG else 2))
def test_a_value_left_alone_for_years_is_revised_and_lost_on_the_same_ticks(seed):
    rng = random.Random(seed)
    for shape in [*SHAPES, *[{"curve": "salience"}] * 3]:
        curve = Curve(**a_curve(rng) | dict.fromkeys(("half_life", "scale", "exponent")) | shape)
        seconds, since = rng.choice([0.1, 1, 25, 86400]), rng.randrange(9)
        timing = rng.choice([*UNITS, rng.random()]), rng.choice([*UNITS, 0.6]), since // 2, since
        fader, value, revisions = Fader(curve, seconds), timing[0], 0
        wake = fader.next_loss(*timing, since)
        for tick in range(since + 1, 400 if shape["curve"] in ("power", "ebbinghaus") else 5000):
            if tick % curve.every == 0:
                (left,) = curve.run([value], [timing[1]], [timing[2]], tick, seconds)
                value, revisions = left, revisions + (left != value)
                if value < curve.forget_below - 1e-12:
                    assert wake == tick and fader.left(*timing, tick)[0] < fader.floor, curve
                    break
            if tick % 7 == 0:
                assert fader.left(*timing, tick) == (Near(value), revisions), (curve, timing, tick)
            wake = fader.next_loss(*timing, tick) if wake == tick else wake
