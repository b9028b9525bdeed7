"""Random stories in which characters talk, lie, ask, act, react and carry things about."""

import random

PEOPLE = ["ann", "bob", "cy", "di", "eve"]
ROOMS = ["inn", "yard"]
SIGNS = ["muddy", "late", "sly", "guilty"]


def some_claim(draws, subjects=PEOPLE):
    if draws.random() < 0.2:
        return f"{draws.choice(subjects)} at {draws.choice(ROOMS)}"
    return f"{'not ' * (draws.random() < 0.2)}{draws.choice(subjects)} {draws.choice(SIGNS)}"


def _rule(draws, n):
    """Each concludes a later sign from an earlier one, so none depends on itself."""
    first, second = sorted(draws.sample(range(len(SIGNS)), 2))
    return {
        "id": f"rule-{n}",
        "if": [f"$x {SIGNS[first]}"],
        "unless": ["$x at inn"] * (draws.random() < 0.4),
        "then": f"$x {SIGNS[second]}",
        "strength": draws.choice([0.6, 0.9]),
    }


def _goal(draws, n):
    thinker = draws.choice(["$who", "$who", *PEOPLE])
    thought = some_claim(draws, ["$x", "$x", "$me", "$other", *PEOPLE[:2]])
    return {
        "id": f"goal-{n}",
        "who": draws.sample(PEOPLE, 3),
        "if": [some_claim(draws, ["$x"])] * ("$x" in thought),
        draws.choice(["want", "avoid"]): f"{thinker} thinks {thought}",
        "weight": draws.randint(1, 9),
        "indirect": draws.random() < 0.2,
    }


def _action(draws, n):
    """Its last write is an `end` event, by which to see that it was played to the end."""

    def claim():
        return some_claim(draws, ["$x", "$x", "$me", *PEOPLE[:2]])

    writes = [
        {"tell": {"to": "$x", "claim": claim()}},
        {"question": {"of": "$x", "about": draws.choice(PEOPLE)}},
        {"witness": {"claims": [claim()], "witnesses": ["$me"]}},
        {"relate": {"toward": "$x", "by": {"trust": -0.1}}},
        {"move": {"to": draws.choice([*ROOMS, "cell"])}},
        {"move": {"to": "cell"}},
        {"carry": {"thing": "cup"}},
        {"examine": {"thing": "cup"}},
    ]
    clauses = [claim(), {"chance": 0.6}, {"heard": claim()}, {"sees": "cup"}, {"in": "inn"}]
    upons = [
        {"heard": "$said", "from": "$x"},
        {"learns": some_claim(draws, ["$x"])},
        {"event": f"act-{draws.randrange(8)}", "by": "$x"},
        {"event": "end", "by": "$x"},
    ]
    return {
        "id": f"act-{n}",
        "upon": draws.choice(upons) if n >= 5 else None,
        "if": [{"with": "$x"}, *draws.sample(clauses, draws.randint(0, 1))],
        "unless": [claim()] * (draws.random() < 0.3),
        "weight": draws.randint(1, 6),
        "reasons": [{"if": [claim()], "weight": draws.randint(-3, 3)}],
        "cooldown": draws.choice([int(n >= 5), 2, 4]),
        "per": [],
        "do": [
            {"emit": {"type": "start", "private": True}},
            *draws.sample(writes, draws.randint(1, 3)),
            {"emit": {"type": "end"}},
        ],
    }


def intrigue(seed):
    """Nobody from the `island` ever meets the others, and the `cell` has room for one."""
    draws = random.Random(seed)
    fading = {"curve": "exponential", "half_life": 4, "forget_below": 0.2}
    return {
        "seed": seed,
        "weighing": draws.choice(["strongest", "evidence"]),
        "forgetting": draws.choice([None, fading]),
        "spaces": {"inn": {}, "yard": {}, "cell": {"capacity": 1}, "island": {}},
        "characters": {
            it: {"space": draws.choice(ROOMS), "traits": {"honesty": draws.choice([0, 0.2, 0.6])}}
            for it in PEOPLE
        },
        "things": {"cup": {"space": "inn", "notice": 0.4, "shows": ["$carrier sly"]}},
        "predicates": {it: {"object": "none"} for it in SIGNS}
        | {"guilty": {"object": "none", "firsthand": "subject"}, "at": {"cardinality": "one"}},
        "holdings": [
            {"holder": it, "claim": some_claim(draws, [subject]), "salience": draws.random()}
            for it in PEOPLE
            for subject in draws.sample(PEOPLE, 3)
        ],
        "rules": [_rule(draws, n) for n in range(3)],
        "goals": [_goal(draws, n) for n in range(4)],
        "actions": [_action(draws, n) for n in range(8)],
        "behaviours": [{"talk": {"chance": 0.8}}, {"gossip": {"chance": 0.2}}],
        "arcs": [
            {
                "id": "misled",
                "steps": [{"tell": "$c", "lie": True}, {"event": "end", "by": "$x", "because": 1}],
            }
        ],
        "triggers": [
            {"id": "t", "condition": {"type": "arc", "id": "misled"}, "target_phase": "p"}
        ],
    }
