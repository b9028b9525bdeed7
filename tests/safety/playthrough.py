"""A random game in a story with rules, goals and actions, in two worlds at once.

The first is restarted, rewound, loaded, forked and compacted. The second, which is the model, only
ever plays straight through: to go back, it is made anew from the writes that were accepted.
"""

import random
import re
from collections import Counter
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

from moves import Moves
from msgspec import json

import evenfall

STRAIGHT = "the world differs from one that played straight through"
PAST = "the past has changed"
REFUSAL = "a write that was refused or repeated has changed something"
UNEXPLAINED = "a conclusion or an action has no reason"
CONFLICT = "someone holds a claim and its denial"
MENU = "the menu and `act` differ"
LEAK = "a prompt has words that it should not"
SAVES = "the saves are not those that were made"
REFUSALS = {"invalid", "not_found", "refused", "conflict"}


class Moment(NamedTuple):
    """`writes` lead to it from a new game. After a compaction, it is not `whole`."""

    bookmark: str
    seed: int
    writes: tuple
    reads: dict
    is_whole: bool


def unmarked(result):
    """A bookmark counts moments and rewinds, which two worlds need not share."""
    return json.decode(re.sub(rb'"m\d+-([0-9a-f]{8})-r\d+', rb'"\1', json.encode(result)))


def outcome(world, name, params):
    future = getattr(world, name)(**params)
    if error := future.exception(120):
        if getattr(error, "kind", None) not in REFUSALS:
            raise error
        return error.kind
    return unmarked(future.result())


def reads_of(world, at=None):
    """`lasting` are those that a compaction leaves alone, however the story goes on."""
    snapshot, events = world.snapshot(max_events=0, at=at), world.events(at=at).items
    cast = [it.id for it in snapshot.characters]
    lasting = {"snapshot": snapshot, "facts": world.facts(at=at).items}
    passing = {"events": events, "arcs": world.arcs(at=at).items}
    for name, hearer in zip(cast, cast[1:] + cast, strict=False):
        held = world.holdings(name, include_withheld=True, at=at).items
        whys = [world.why(name, it.claim, at=at) for it in held]
        lasting[name] = {
            "held": held,
            "whys": [{"chain": it.chain, "grounds": it.grounds} for it in whys],
            "memories": world.memory_list(name, at=at).items,
            "goals": world.goals(name, at=at).items,
            "options": world.options(name, at=at),
        }
        passing[name] = {
            "whys": [it.text for it in whys],
            "prompt": world.prompt(name, at=at).text,
            "to": world.prompt(name, "word", to=hearer, at=at).text,
        }
    return unmarked({"lasting": lasting, "passing": passing})


def difference(one, other, path=()):
    """The first place where two differ."""
    if one == other:
        return None
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return next(filter(None, (difference(one[it], other[it], (*path, it)) for it in one)))
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return difference(dict(enumerate(one)), dict(enumerate(other)), path)
    return path, one, other


def same(one, other, promise):
    assert not (found := difference(one, other)), f"{promise}: {found}"


class Playthrough:
    def __init__(self, story, seed, folder):
        self.story, self.seed, self.rng, self.writes = story, seed, random.Random(seed), ()
        self.files = (folder / f"{n}.db" for n in count())
        self.db, self.is_whole = next(self.files), True
        self.opened, self.modelled = ExitStack(), ExitStack()
        self.moments, self.saves, self.attempts = [], {}, count()
        self.reached, self.moves = Counter(), Moves(self.rng)

    def play(self, steps):
        """Gives a count of what was reached."""
        ways = {self.write: 12, self.reply: 2, self.retry: 1, self.restart: 2, self.rewind: 2}
        ways |= {self.save: 2, self.load: 1.5, self.delete_save: 0.5, self.new_game: 0.3}
        ways |= {self.fork: 1, self.compact: 0.5}
        with self.opened, self.modelled:
            self.restart()
            self.replay()
            self.check()
            for way in self.rng.choices(list(ways), ways.values(), k=steps):
                print(way.__name__)
                self.reached[way.__name__] += way() is not False
                self.check()
        return self.reached

    @property
    def now(self):
        return self.moments[-1]

    def restart(self):
        self.opened.close()
        world = evenfall.start(self.story, self.db, seed=self.seed, synchronous="normal")
        self.world = self.opened.enter_context(world)

    def replay(self):
        self.modelled.close()
        self.model = self.modelled.enter_context(evenfall.start(self.story, seed=self.seed))
        for future in [getattr(self.model, name)(**params) for name, params in self.writes]:
            future.result(120)

    def go_back(self, moment):
        self.seed, self.writes = moment.seed, moment.writes
        self.is_whole = moment.is_whole
        self.replay()

    def make(self, name, params, **more):
        print(" ", name, params)
        before = self.world.status()
        result = outcome(self.world, name, params | more)
        same(result, outcome(self.model, name, params), STRAIGHT)
        if isinstance(result, str):
            self.reached["refusal"] += 1
            assert self.world.status() == before, REFUSAL
        else:
            self.reached[name] += 1
            self.writes += ((name, params),)
        return result

    def check_unchanged(self):
        """The next check holds the reads against those that this bookmark gave before."""
        assert self.world.status().bookmark == self.now.bookmark, REFUSAL

    def write(self):
        """Several at a time, since a check costs more than they do."""
        for _ in range(self.rng.randint(1, 8)):
            name, params = self.moves.any(self.now.reads["lasting"])
            menu = self.world.options(params["character"]) if name == "act" else None
            if not isinstance(self.make(name, params), str) and name == "act":
                assert params["action"] in [it.action for it in menu.items], MENU

    def reply(self):
        """A model's line comes back after other writes, or after a rewind, which drops it."""
        name, params = self.moves.say(self.now.reads["lasting"])
        asked = self.rng.choice(self.moments[-6:]).bookmark
        if asked.rpartition("-")[2] == self.now.bookmark.rpartition("-")[2]:
            self.make(name, params, based_on=asked)
        else:
            error = self.world.say(**params, based_on=asked).exception(120)
            assert error.kind == "stale", REFUSAL
            self.reached["late reply"] += 1
            self.check_unchanged()

    def retry(self):
        name, params = self.moves.any(self.now.reads["lasting"])
        attempt = {"attempt_id": f"attempt-{next(self.attempts)}"}
        result = self.make(name, params, **attempt)
        self.check()
        self.restart()
        same(outcome(self.world, name, params | attempt), result, REFUSAL)
        self.check_unchanged()

    def rewind(self):
        moment = self.rng.choice(self.moments)
        self.world.rewind(moment.bookmark).result(120)
        self.go_back(moment)

    def save(self):
        name = self.rng.choice(["auto", "slot 1", "slot 2"])
        self.world.save(name).result(120)
        self.saves.pop(name, None)
        self.saves[name] = self.now

    def load(self):
        if not self.saves:
            return False
        name = self.rng.choice(list(self.saves))
        self.world.load(name).result(120)
        return self.go_back(self.saves[name])

    def delete_save(self):
        is_there = self.saves.pop("auto", None)
        assert bool(is_there) != (
            outcome(self.world, "delete_save", {"name": "auto"}) == "not_found"
        )

    def new_game(self):
        self.seed, self.writes, self.is_whole = self.rng.randrange(100), (), True
        self.world.new_game(self.seed).result(120)
        self.replay()

    def fork(self):
        """The game goes on in the copy, without the saves."""
        moment, has_history = self.rng.choice(self.moments[-8:]), self.rng.random() < 0.7
        self.db = next(self.files)
        self.world.fork(self.db, at=moment.bookmark, history=has_history).result(120)
        self.go_back(moment._replace(is_whole=moment.is_whole and has_history))
        self.restart()
        for it in self.world.saves():
            self.world.delete_save(it.name).result(120)
        self.saves, self.moments = {}, []

    def compact(self):
        self.world.compact().result(120)
        self.saves = {name: it._replace(is_whole=False) for name, it in self.saves.items()}
        self.moments, self.is_whole = [], False
        for name, it in self.saves.items():
            reads = reads_of(self.world, it.bookmark)
            same(reads["lasting"], it.reads["lasting"], PAST)
            self.saves[name] = it._replace(reads=reads)

    def check(self):
        world, reads = self.world, reads_of(self.world)
        modelled = reads_of(self.model)
        for part in ("lasting", "passing") if self.is_whole else ("lasting",):
            same(reads[part], modelled[part], STRAIGHT)
        assert [it.name for it in world.saves()] == list(self.saves), SAVES
        bookmark = world.status().bookmark
        if self.moments and bookmark == self.now.bookmark:
            same(reads, self.now.reads, REFUSAL)
        if self.moments and self.rng.random() < 0.2:
            old = self.rng.choice(self.moments)
            same(reads_of(world, old.bookmark), old.reads, PAST)
        self.moments.append(Moment(bookmark, self.seed, self.writes, reads, self.is_whole))
        events = modelled["passing"]["events"]
        self.check_actions(reads["passing"]["events"])
        for name in (it["id"] for it in reads["lasting"]["snapshot"]["characters"]):
            self.check_mind(name, reads["lasting"][name])
            self.check_prompts(name, reads["passing"][name], events)

    def note(self, **found):
        """What a playthrough had at any time counts once."""
        self.reached.update(it for it in found if found[it] and not self.reached[it])

    def check_mind(self, name, mind):
        claims = {it["claim"] for it in mind["held"]}
        assert not claims & {f"not {it}" for it in claims}, CONFLICT
        for holding, why in zip(mind["held"], mind["whys"], strict=True):
            first, origin = why["chain"][0], why["chain"][-1]
            assert (first["holder"], first["claim"]) == (name, holding["claim"]), UNEXPLAINED
            if origin["how"] == "inferred":
                assert origin["rule"] and origin["premises"], UNEXPLAINED
            if first["rule"] and holding["accessibility"] == "available":
                # An `adjust` of confidence takes the place of the rule's ground.
                ways = {(it["claim"], it["how"]) for it in why["grounds"]}
                assert (holding["claim"], "inferred") in ways, UNEXPLAINED
            self.note(
                conclusion=first["rule"],
                conclusion_passed_on=origin["rule"] and not first["rule"],
                lie_believed=first["lie"],
                clue=origin["thing"],
            )
        self.note(goal=mind["goals"])

    def check_actions(self, events):
        latest = {it["id"]: it for it in events[-12:] if it["type"] in self.story_actions()}
        for event in latest.values():
            why = self.world.why_action(event["id"])
            assert (why.action, why.character) == (event["type"], event["source_entity"])
            assert all(link.claim for it in why.premises for link in it.chain), UNEXPLAINED
            self.note(action=True, reaction=self.story_actions()[why.action], premise=why.premises)

    def story_actions(self):
        return {it["id"]: it.get("upon") for it in self.story["actions"]}

    def check_prompts(self, name, prompts, events):
        """Each line has a word of its own, which reaches only those who heard it."""
        heard = {it["content"] for it in events if it["type"] == "say" and name in it["seen_by"]}
        shown = set(re.findall(r"word \d+", prompts["prompt"] + prompts["to"]))
        assert shown <= heard, LEAK
        self.note(line_in_a_prompt=shown, lie_in_a_prompt="What you say" in prompts["to"])
