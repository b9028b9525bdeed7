"""Random writes, restarts and rewinds, beside a plain model. Planted faults show that it bites."""

import itertools
import tempfile
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed as seeded, settings, strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from model import FORGET_BELOW, TRUST, Claim, Model
from support import LONG
from trials import FIRST_SEED, seeds
from twins import both, kept_reads

import evenfall
from evenfall.actors.compaction.needs import Needs
from evenfall.actors.operations.giving import Giving
from evenfall.actors.rules import holds
from evenfall.actors.state import claims, holding_records
from evenfall.actors.storage.lineage import Lineage
from evenfall.actors.storage.reader import Reader

CAST = ["ada", "bo", "cy"]
STORY = {
    "characters": CAST,
    "things": ["gate"],
    "predicates": {"code": {"object": "value", "cardinality": "one"}, "sign": {"object": "value"}},
    "default_trust": TRUST,
    "forgetting": {"curve": "exponential", "half_life": 1, "forget_below": FORGET_BELOW},
    "behaviours": [{"gossip": {"chance": 0.7, "reach": "world"}}],
}
CLAIMS = {
    str(claim): claim
    for claim in itertools.starmap(
        Claim, itertools.product(["code", "sign"], ["owl", "elk"], [True, False], [None, *CAST])
    )
}
PAST = "the past has changed"
UNGIVEN = "someone holds what no write gave them"
CONFLICT = "someone holds two claims that conflict"
LEAK = "something withheld reached a prompt"
KEPT = "compaction has changed what it keeps"
AGREEMENT = "the world and the model differ"

anyone = st.sampled_from(CAST)
simple = st.sampled_from([claim for claim in CLAIMS.values() if not claim.thinker])
any_claim = simple | st.sampled_from(list(CLAIMS.values()))
access = st.sampled_from(["available", "suppressed", "inaccessible"])
gifts = st.tuples(anyone, any_claim, st.sampled_from([1.0, 0.5, 0.25]), access)
picks = st.integers(0, 99)


def commit_of(holder, claim, confidence, accessibility):
    holding = {"holder": holder, "claim": str(claim), "confidence": confidence}
    return {"holdings": [holding | {"accessibility": accessibility}]}


class Village(RuleBasedStateMachine):
    def __init__(self, watched):
        super().__init__()
        self.watched = watched
        self.folder, self.opened = tempfile.TemporaryDirectory(), ExitStack()
        self.model = Model({name: {} for name in CAST})
        self.moments = []
        """Each bookmark so far, with the model and the world's own answers as they were then."""
        self.ticks = {}
        """The moment at which each tick on the way to the present ended."""
        self.restart()

    def teardown(self):
        self.opened.close()
        self.folder.cleanup()

    def expect(self, refusal, future):
        error = future.exception(timeout=120)
        if AGREEMENT in self.watched:
            assert (error and getattr(error, "kind", error)) == refusal, AGREEMENT

    def often_held(self, holder, pick, otherwise):
        held = list(self.model.minds[holder])
        return held[pick % len(held)] if held and pick % 5 < 4 else otherwise

    @initialize(first=st.lists(gifts, min_size=2, max_size=4))
    def begin(self, first):
        self.batch(first, spoilt=False)

    @rule()
    def restart(self):
        self.opened.close()
        db = Path(self.folder.name, "village.db")
        self.world = self.opened.enter_context(evenfall.start(STORY, db, synchronous="normal"))

    @rule(gift=gifts)
    def commit(self, gift):
        self.expect(self.model.give(*gift), self.world.commit(**commit_of(*gift)))

    @rule(several=st.lists(gifts, min_size=1, max_size=3), spoilt=st.booleans())
    def batch(self, several, spoilt):
        ops = [{"op": "commit", "params": commit_of(*gift)} for gift in several]
        ops += [{"op": "retire", "params": {"character": "nobody"}}] * spoilt
        self.expect("not_found" if spoilt else None, self.world.batch(ops))
        for gift in () if spoilt else several:
            self.model.give(*gift)

    @rule(claim=simple, who=st.lists(anyone, min_size=1, unique=True), depth=st.integers(1, 2))
    def witness(self, claim, who, depth):
        self.model.witness(claim, who, depth)
        self.expect(None, self.world.witness([str(claim)], witnesses=who, depth=depth))

    @rule(who=st.permutations(CAST), pick=picks, claim=any_claim, lie=st.booleans())
    def tell(self, who, pick, claim, lie):
        speaker, hearer, _ = who
        claim = claim if lie else self.often_held(speaker, pick, claim)
        refusal = self.model.tell(speaker, hearer, claim, lie)
        self.expect(refusal, self.world.tell(speaker, hearer, str(claim), lie=lie))

    @rule(holder=anyone, pick=picks, claim=any_claim, accessibility=access)
    def adjust(self, holder, pick, claim, accessibility):
        claim = self.often_held(holder, pick, claim)
        refusal = self.model.adjust(holder, claim, accessibility)
        self.expect(refusal, self.world.adjust(holder, str(claim), accessibility=accessibility))

    @rule(holder=anyone, pick=picks, claim=any_claim)
    def forget(self, holder, pick, claim):
        claim = self.often_held(holder, pick, claim)
        self.expect(self.model.forget(holder, claim), self.world.forget(holder, str(claim)))

    @rule(holder=anyone, pick=picks, claim=any_claim)
    def remember(self, holder, pick, claim):
        content, claim = f"page {len(self.moments)}.", self.often_held(holder, pick, claim)
        self.model.memories[content] = holder, claim
        self.expect(None, self.world.memory_commit(holder, "world", content, claims=[str(claim)]))

    @rule()
    def advance(self):
        """The model takes from the world who gossiped of what, and judges what came of it."""
        self.expect(None, self.world.advance())
        self.model.night()
        for event in self.world.events(type="tell").items:
            if event.tick == self.model.tick:
                claim = CLAIMS[event.claims[0]]
                refusal = self.model.tell(event.source_entity, event.target_entity, claim)
                assert not refusal or AGREEMENT not in self.watched, AGREEMENT

    @rule(pick=picks, by_tick=st.booleans())
    def rewind(self, pick, by_tick):
        tick = pick % (self.model.tick + 1)
        moment = self.moments[self.ticks[tick] if by_tick else pick % len(self.moments)]
        self.expect(None, self.world.rewind(tick if by_tick else moment["bookmark"]))
        self.model, self.ticks = deepcopy(moment["model"]), dict(moment["ticks"])
        self.expect("stale", self.world.set_phase("late", based_on=self.moments[0]["bookmark"]))

    def answers(self, at=None):
        return {
            "digest": self.world.status(at=at).digest,
            "events": self.world.events(at=at).items,
            **{it: self.world.holdings(it, include_withheld=True, at=at).items for it in CAST},
        }

    @invariant()
    def all_is_well(self):
        now = self.answers()
        self.ticks[self.model.tick] = len(self.moments)
        self.moments.append(
            {
                "bookmark": self.world.status().bookmark,
                "model": deepcopy(self.model),
                "ticks": dict(self.ticks),
                "answers": now,
            }
        )
        if PAST in self.watched:
            self.check_past()
        for name in CAST:
            held = [CLAIMS[holding.claim] for holding in now[name]]
            if CONFLICT in self.watched:
                assert not any(a.conflicts(b) for a in held for b in held), CONFLICT
            if UNGIVEN in self.watched:
                assert set(held) <= self.model.minds[name].keys(), UNGIVEN
            if LEAK in self.watched:
                self.check_prompt(name)
            if AGREEMENT in self.watched:
                self.check_mind(name, now[name])

    def check_past(self):
        """Every tick, the last write, and in turn each older one, in abandoned futures too."""
        for moment in self.moments[-2:-1] + self.moments[len(self.moments) % 5 :: 5]:
            assert self.answers(moment["bookmark"]) == moment["answers"], PAST
        for tick, index in self.ticks.items():
            assert self.answers(tick) == self.moments[index]["answers"], PAST

    def check_prompt(self, name):
        text, model = self.world.prompt(name).text, self.model
        withheld = model.minds[name].keys() - model.within_reach(name).keys()
        prose = [it for it, (who, c) in model.memories.items() if who == name and c in withheld]
        assert not any(words in text for words in (*map(Claim.in_a_prompt, withheld), *prose)), LEAK

    def check_mind(self, name, items):
        found = sorted((it.claim, it.confidence, it.accessibility) for it in items)
        mind = self.model.minds[name].items()
        assert found == sorted((str(c), it.confidence, it.accessibility) for c, it in mind), (
            AGREEMENT
        )
        text = self.world.prompt(name).text
        assert all(claim.in_a_prompt() in text for claim in self.model.within_reach(name)), (
            AGREEMENT
        )


def play(watched, examples, phases, seed=FIRST_SEED):
    run(lambda: Village(watched), examples, phases, seed)


def run(machine, examples, phases, seed=FIRST_SEED):
    chosen = settings(
        max_examples=examples,
        stateful_step_count=60 if LONG else 30,
        phases=phases,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seeded(seed)(lambda: machine()), settings=chosen)


@pytest.mark.parametrize("seed", seeds(1, 34))
def test_the_world_agrees_with_the_model(seed):
    play({PAST, UNGIVEN, CONFLICT, LEAK, AGREEMENT}, 15, [Phase.generate, Phase.shrink], seed)


class Twins(RuleBasedStateMachine):
    """Two worlds get the same writes, and only the first is ever compacted."""

    def __init__(self):
        super().__init__()
        self.folder, self.opened = tempfile.TemporaryDirectory(), ExitStack()
        self.kept = []
        self.restart()

    teardown = Village.teardown

    @rule()
    def restart(self):
        self.opened.close()
        self.pair = [
            self.opened.enter_context(
                evenfall.start(STORY, Path(self.folder.name, name), synchronous="normal")
            )
            for name in ("compacted.db", "whole.db")
        ]

    @initialize(first=st.lists(gifts, min_size=2, max_size=4))
    def begin(self, first):
        for gift in first:
            both(self.pair, "commit", **commit_of(*gift))

    @rule(claim=simple, who=st.lists(anyone, min_size=1, unique=True))
    def witness(self, claim, who):
        both(self.pair, "witness", [str(claim)], witnesses=who)

    @rule(who=st.permutations(CAST), claim=any_claim, lie=st.booleans())
    def tell(self, who, claim, lie):
        both(self.pair, "tell", who[0], who[1], str(claim), lie=lie)

    @rule(holder=anyone, claim=simple)
    def remember(self, holder, claim):
        line = both(self.pair, "capture", holder, "dialogue", f"Is it so that {claim}?")
        words = f"I asked whether {claim}."
        both(self.pair, "memory_commit", holder, "episodic", words, provenance=[line.id])

    @rule(ticks=st.integers(1, 2))
    def advance(self, ticks):
        both(self.pair, "advance", ticks)

    @rule(operation=st.sampled_from(["save", "save", "load", "delete_save"]), name=anyone)
    def slot(self, operation, name):
        both(self.pair, operation, name)

    @rule(number=st.integers(0, 2))
    def new_game(self, number):
        both(self.pair, "new_game", number)

    @rule()
    def bookmark(self):
        self.kept = [*self.kept[-1:], both(self.pair, "bookmark").bookmark]

    @rule(pick=picks)
    def rewind(self, pick):
        if self.kept:
            both(self.pair, "rewind", self.kept[pick % len(self.kept)])

    @rule(predicate=st.sampled_from(["code", "sign"]))
    def erase(self, predicate):
        for world in self.pair:
            world.erase(text=f"Is it so that gate {predicate}").result()

    @rule(ticks=st.integers(0, 2))
    def compact(self, ticks):
        """Prompts are held against its own, since a claim that is learned again brings its old
        events back only in the twin."""
        ours, theirs = self.pair
        moments = [None, *self.kept, *(it.bookmark for it in ours.saves())]
        before = [kept_reads(ours, at) for at in moments]
        ours.compact(self.kept, ticks).result()
        assert ours.saves() == theirs.saves(), KEPT
        for at, reads in zip(moments, before, strict=True):
            assert kept_reads(ours, at) == reads, KEPT
            other = kept_reads(theirs, at)
            for name, part in itertools.product(CAST, ["held", "memories", "whys", "holders"]):
                assert reads[name][part] == other[name][part], KEPT


@pytest.mark.parametrize("seed", seeds(1, 50))
def test_a_compacted_world_agrees_with_its_twin(seed):
    run(Twins, 6, [Phase.generate, Phase.shrink], seed)


def test_a_compaction_that_forgets_the_chains_is_caught(monkeypatch):
    monkeypatch.setattr(Needs, "of_view", lambda *_: None)
    with pytest.raises(AssertionError, match=KEPT):
        run(Twins, 500, [Phase.generate])


def overheard(giving, holder, gift, give=Giving.give):
    for name in {holder, "cy"} if giving.event else {holder}:
        give(giving, name, gift)


PLANTED = {
    "reads of the past see abandoned futures": (Lineage, "includes", lambda *_: True, PAST),
    "a tick is read at its first moment": (Reader, "end_of_tick", lambda *_: 1, PAST),
    "a bystander sees every scene": (Giving, "give", overheard, UNGIVEN),
    "a rewind leaves minds as they are": (Reader, "last_change", lambda *_: 1, UNGIVEN),
    "only a negation conflicts": (claims.Claim, "conflicts", claims.Claim.negates, CONFLICT),
    "events pass the gate": (holds, "gated", lambda *_: False, LEAK),
    "every holding is within reach": (holding_records.LiveHolding, "available", True, LEAK),
}


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_caught_by_the_property_that_it_breaks(fault, monkeypatch):
    *patch, broken = PLANTED[fault]
    monkeypatch.setattr(*patch)
    with pytest.raises(AssertionError, match=broken):
        play({broken}, 500, [Phase.generate])
