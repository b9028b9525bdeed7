"""Random rules and writes, against clingo and against working it out again from nothing."""

import random
from typing import NamedTuple

import clingo
import pytest
from inquest import either_weighing, give, lie, mind, village, weighing_evidence
from trials import plain, seeds

NAMES = ["pike", "ann", "bea", "jem"]
GIVEN = ["at", "g1", "g2", "g3"]
"""The predicates that writes use. `at` has cardinality one."""
DRAWN = ["d1", "d2", "d3", "d4", "d5", "d6"]
"""Those that rules conclude. Each two are a stratum."""
PAIRS = {"at", "g1", "d1", "d2", "d4", "d6"}
PREDICATES = {it: {"object": "entity" if it in PAIRS else "none"} for it in GIVEN + DRAWN}
PREDICATES["at"] |= {"cardinality": "one"}


class Atom(NamedTuple):
    predicate: str
    terms: tuple[str, ...]
    positive: bool = True

    @property
    def variables(self):
        return {it for it in self.terms if it[0] == "$"}

    def __str__(self):
        words = [self.terms[0], self.predicate, *self.terms[1:]]
        return " ".join(words if self.positive else ["not", *words])

    def logic(self, weight, name="holds"):
        sign = "yes" if self.positive else "no"
        return f"{name}({sign}, {self.predicate}, ({', '.join(map(logic, self.terms))},), {weight})"


def logic(term):
    return term[1:].upper() if term[0] == "$" else term


class RandomRule(NamedTuple):
    if_: list[Atom]
    unless: list[Atom]
    then: Atom
    halvings: int

    def __str__(self):
        if_, unless = (", ".join(map(str, it)) for it in (self.if_, self.unless))
        return f"if: [{if_}], unless: [{unless}], then: {self.then}, strength: {0.5**self.halvings}"


def random_atom(draws, predicates, terms):
    name = draws.choice(predicates)
    chosen = tuple(draws.choice(terms) for _ in range(1 + (name in PAIRS)))
    return Atom(name, chosen, name in DRAWN or draws.random() < 0.75)


def random_rule(draws, has_circles):
    at = draws.randrange(len(DRAWN))
    below = GIVEN * 2 + DRAWN[: at - at % 2]
    readable = below + DRAWN[at - at % 2 :][: 2 if has_circles else at % 2] * 3
    terms = ["$x", "$y"] * 4 + ["$z", "$z", "$me", "jem"]
    if_ = [random_atom(draws, readable, terms) for _ in range(draws.choice([1, 1, 2, 2, 3]))]
    # What is only implied binds nothing, so its variables come from the other clauses.
    firm = [it for it in if_ if it.positive or it.predicate != "at"]
    bound = sorted({"$me"}.union(*(it.variables for it in firm)))
    if_ = [it for it in if_ if it.variables <= set(bound)]
    known = [*bound * 3, "jem"] if len(bound) == 1 else [*bound[1:] * 5, "$me", "jem"]
    unless = [random_atom(draws, below, [*known, "$u"]) for _ in range(draws.choice([0, 1, 1, 2]))]
    unless = [it for it in unless if it.positive or it.predicate != "at" or "$u" not in it.terms]
    return RandomRule(if_, unless, random_atom(draws, [DRAWN[at]], known), draws.choice([0, 0, 1]))


def random_rules(draws, has_circles):
    """Chance alone seldom makes a rule with several proofs, or a circle that anything enters."""
    xy, yx, yz, xz = (("$x", "$y"), ("$y", "$x"), ("$y", "$z"), ("$x", "$z"))
    sure = [
        RandomRule([Atom("g1", xy)], [Atom("g2", ("$y",))], Atom("d1", xy), 0),
        RandomRule([Atom("g1", xy)], [], Atom("d3", ("$x",)), 0),
    ]
    circles = [
        RandomRule([Atom("d1", xy)], [], Atom("d1", yx), 0),
        RandomRule([Atom("d1", xy), Atom("d1", yz)], [], Atom("d1", xz), draws.randrange(2)),
    ]
    drawn = [random_rule(draws, has_circles) for _ in range(8)]
    return [*sure, *draws.sample(circles, draws.choice([1, 2]) * has_circles), *drawn]


def as_logic(number, rule):
    """A confidence is a number of halvings, and the best proof is the one with fewest."""
    bound = sorted(set().union(*(it.variables for it in (*rule.if_, rule.then))))
    bound = sorted({*bound, *("$me" for it in rule.unless if "$me" in it.terms)})
    body = [it.logic(f"W{at}") for at, it in enumerate(rule.if_)] + ["ME = pike"]
    body += [f"{logic(a)} != {logic(b)}" for a in bound for b in bound if a < b]
    most = "0"
    for at in range(len(rule.if_)):
        most = f"({most} + W{at} + |{most} - W{at}|) / 2"
    body += [f"MOST = {most}", "MOST < 16"]
    head = f"blocked({', '.join([str(number), *map(logic, bound)])})"
    lines = [f"{rule.then.logic(f'MOST + {rule.halvings}')} :- {', '.join(body)}, not {head}."]
    for block in rule.unless:
        parts = [block.logic("_"), *(f"name({logic(it)})" for it in bound)]
        parts += [f"U != {logic(it)}" for it in bound if "$u" in block.terms]
        lines.append(f"{head} :- {', '.join(parts)}.")
    return "\n".join(lines)


BACKGROUND = f"""
name({";".join(NAMES)}).
holds(S, P, T, W) :- given(S, P, T, W).
holds(no, at, (X, Y), W) :- given(yes, at, (X, Z), W), name(Y), Y != Z,
    not given(no, at, (X, Y), _).
#defined given/4. #defined blocked/1. #defined blocked/2. #defined blocked/3.
"""


def by_clingo(rules, given):
    control = clingo.Control(["--warn=none"])
    facts = [f"{atom.logic(halvings, 'given')}." for atom, halvings in given.items()]
    control.add("\n".join([BACKGROUND, *facts, *map(as_logic, range(len(rules)), rules)]))
    control.ground()
    with control.solve(yield_=True) as models:
        (symbols,) = [it.symbols(atoms=True) for it in models]
    drawn = {}
    for symbol in symbols:
        if symbol.name == "holds" and (parts := symbol.arguments)[1].name in DRAWN:
            claim = str(Atom(parts[1].name, tuple(it.name for it in parts[2].arguments)))
            drawn[claim] = max(drawn.get(claim, 0), round(0.5 ** parts[3].number, 9))
    return drawn


def conflict(first, second):
    if (first.predicate, first.terms[0]) != (second.predicate, second.terms[0]):
        return False
    if first.terms == second.terms:
        return first.positive != second.positive
    return first.predicate == "at" and first.positive and second.positive


def conclusions(held):
    return {claim: it for claim, it in held.items() if not set(claim.split()).isdisjoint(DRAWN)}


@either_weighing
@pytest.mark.parametrize("seed", seeds(12, 600))
async def test_conclusions_are_those_that_clingo_finds_after_each_write(seed, weighing):
    draws = random.Random(seed)
    rules, given = random_rules(draws, has_circles=True), {}
    async with village(*map(str, rules), weighing=weighing, predicates=PREDICATES) as world:
        for _ in range(20):
            if given and draws.random() < 0.25:
                del given[atom := draws.choice(list(given))]
                await world.forget("pike", str(atom), status="retracted")
            else:
                batch = {}
                for _ in range(draws.choice([1, 2, 5])):
                    atom = random_atom(draws, [*GIVEN, "g1"], ["pike", "ann", "jem"])
                    if not any(conflict(atom, it) for it in batch):
                        batch[atom] = draws.randrange(4)
                given = {a: n for a, n in given.items() if not any(conflict(a, it) for it in batch)}
                given |= batch
                await world.commit(
                    holdings=[
                        {"holder": "pike", "claim": str(atom), "confidence": 0.5**halvings}
                        for atom, halvings in batch.items()
                    ]
                )
            ours, theirs = conclusions(await mind(world)), by_clingo(rules, given)
            assert ours == theirs if weighing == "strongest" else ours.keys() == theirs.keys()


def with_rivals(draws, rule):
    """Some rules argue against others, and some are particular about confidence."""
    then = rule.then._replace(positive=draws.random() < 0.7)
    if_ = [
        f"{{holds: {it}, {draws.choice(['above', 'below'])}: 0.45}}" if draws.random() < 0.2 else it
        for it in rule.if_
    ]
    text = str(rule._replace(if_=if_, then=then, halvings=0))
    return text.replace("strength: 1.0", f"strength: {draws.uniform(0.5, 1):.6f}")


async def random_write(world, draws, claims):
    claim, speaker, luck = draws.choice(claims), draws.choice(NAMES[1:]), draws.random()
    if luck < 0.55:
        await lie(world, speaker, claim, confidence=draws.uniform(0.3, 1))
    elif luck < 0.75:
        await give(world, claim, confidence=draws.random())
    elif luck < 0.9:
        await world.relate("pike", speaker, trust=draws.choice([0, draws.random(), 1]))
    elif claim in await mind(world):
        await world.forget("pike", claim, status="revoked")


@either_weighing
@pytest.mark.parametrize("seed", seeds(12, 600))
async def test_following_each_write_gives_what_working_it_out_from_nothing_does(seed, weighing):
    """Ann is given Pike's premises all at once. Under `evidence` the rules have no circles, since
    there what a claim may lend to its own grounds depends on which was drawn first."""
    draws = random.Random(seed)
    if weighing == "evidence" or seed % 2:
        rules = [with_rivals(draws, it) for it in random_rules(draws, has_circles=False)]
    else:
        rules = map(str, random_rules(draws, has_circles=True))
    rules = [f"{it.replace('$me', 'pike')}, who: [pike, fresh]" for it in rules]
    claims = [str(random_atom(draws, [*GIVEN, "g1", "g1"], NAMES[:3])) for _ in range(24)]
    keys = {"weighing": weighing, "predicates": PREDICATES, "characters": {"fresh": {"count": 6}}}
    async with village(*rules, **keys) as world:
        for fresh in (f"fresh-{n}" for n in range(1, 7)):
            for _ in range(6):
                await random_write(world, draws, claims)
            items = (await world.holdings("pike")).items
            await world.commit(
                holdings=[
                    {"holder": fresh, "claim": it.claim, "confidence": it.confidence}
                    for it in items
                    if it.predicate in GIVEN
                ]
            )
            assert await mind(world) == pytest.approx(await mind(world, fresh), abs=1e-7)


CROWD = {"villager": {"count": 8}}
VILLAGERS = [f"villager-{n}" for n in range(1, 9)]
PLACES = ["jem slept-at mill", "jem slept-at inn", "jem slept-at barn", "not jem slept-at mill"]


@pytest.mark.parametrize("seed", seeds(8, 300))
async def test_the_order_of_independent_witnesses_changes_nothing(seed):
    draws = random.Random(seed)
    tellings = [(it, draws.choice(PLACES), draws.random()) for it in VILLAGERS]
    rule = "if: [$x slept-at $p], then: $x furtive, strength: 0.7"
    async with weighing_evidence(rule, characters=CROWD) as world:
        minds = []
        for hearer in ("pike", "ann", "bea", "cal"):
            for speaker, claim, confidence in draws.sample(tellings, len(tellings)):
                await lie(world, speaker, claim, hearer, confidence=confidence)
            minds.append(await mind(world, hearer))
    doubts = dict.fromkeys(PLACES, 1.0)
    for _, claim, confidence in tellings:
        doubts[claim] *= 1 - confidence * 0.8
    assert min(doubts, key=doubts.get) in minds[0]
    assert all(it == pytest.approx(minds[0], abs=1e-8) for it in minds)


@pytest.mark.parametrize("seed", seeds(4, 100))
async def test_an_echo_never_raises_confidence(seed):
    """Each has it first from every witness. All that follows is echo, and so are conclusions."""
    draws = random.Random(seed)
    rules = ["if: [$x muddy], then: $x furtive, strength: 0.9", "if: [$a met $b], then: $b met $a"]
    rules = [f"{it}, who: [villager]" for it in rules]
    async with weighing_evidence(
        *rules, characters=CROWD, default_trust=draws.uniform(0.5, 1)
    ) as world:
        for witness in ("ann", "bea"):
            for claim in ("jem muddy", "jem met cal"):
                await give(world, claim, to=witness, confidence=draws.uniform(0.1, 0.9))
                await world.tell(witness, VILLAGERS, claim)
        for _ in range(40):
            speaker, hearer = draws.sample([*VILLAGERS, "ann", "bea"], 2)
            claim = draws.choice(["jem muddy", "jem furtive", "jem met cal"])
            if speaker in VILLAGERS:
                before = await mind(world, hearer)
                await world.tell(speaker, hearer, claim)
                if hearer in VILLAGERS:
                    assert await mind(world, hearer) == before
        assert await mind(world, "villager-1") == await mind(world, "villager-2")


@either_weighing
@pytest.mark.parametrize("seed", seeds(3, 100))
async def test_conclusions_do_not_depend_on_what_a_mind_never_learned(seed, weighing):
    async def pikes_view(elsewhere):
        draws = random.Random(seed)
        rules = list(map(str, random_rules(draws, has_circles=True)))
        rules.append("if: [{heard: $c, from: $x}, not $c], then: $x liar")
        claims = [str(random_atom(draws, GIVEN, NAMES)) for _ in range(20)]
        keys = {"predicates": PREDICATES, "forgetting": {"curve": "exponential", "half_life": 3}}
        async with village(*rules, weighing=weighing, **keys) as world:
            for step in range(20):
                await random_write(world, draws, claims)
                claim, (first, second) = elsewhere.choice(claims), elsewhere.sample(NAMES[1:], 2)
                await world.witness([claim], witnesses=[first])
                await world.tell(first, second, claim)
                await world.relate(first, "pike", trust=elsewhere.random())
                if step % 5 == 4:
                    await world.advance()
            items = plain((await world.holdings("pike")).items)
            return [(it["claim"], it["confidence"], it["record_id"]) for it in items]

    assert await pikes_view(random.Random(1)) == await pikes_view(random.Random(2)) != []
