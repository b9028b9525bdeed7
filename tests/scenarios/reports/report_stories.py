"""The stories that the tests of reports and exports look at."""

import copy

KEY_IN_JAR, KEY_IN_BOX, LAMP_LIT = "key in jar", "key in box", "lamp lit"

_INN = {
    "name": "The Ferry Inn",
    "timescale": "night",
    "ticks": 8,
    "phase": "calm",
    "default_trust": 0.9,
    "environment": {"weather": "sleet"},
    "spaces": {"bar": {"name": "the bar", "capacity": 5}, "yard": {"name": "the yard"}},
    "connections": [{"from": "bar", "to": "yard", "traversal_time": 2 * 86400}],
    "characters": {
        "ada": {"name": "Ada", "space": "bar"},
        "ben": {"name": "Ben", "space": "bar"},
        "cy": {"name": "Cy", "space": "bar"},
        "dee": {"name": "Dee", "space": "yard", "type": "secondary"},
    },
    "things": ["key", "jar", "box", "lamp", "ferry"],
    "predicates": {
        "in": {"cardinality": "one", "label": "is in"},
        "lit": {"object": "none", "label": "is lit"},
        "runs": {"object": "none"},
    },
    "facts": [
        {"id": "stash", "claim": KEY_IN_JAR, "known_by": ["ada"], "visibility": "secret"},
        {"claim": "ferry runs", "visibility": "public"},
    ],
    "holdings": [{"holder": "ben", "claim": LAMP_LIT, "confidence": 0.4}],
    "relationships": [{"character": "ben", "toward": "ada", "type": "friend"}],
    "forgetting": {"curve": "exponential", "half_life": 4, "forget_below": 0.2},
    "triggers": [
        {
            "id": "word-is-out",
            "condition": {"type": "holds", "holder": "cy", "claim": "stash"},
            "target_phase": "hunt",
        }
    ],
    "script": [
        {"at": 1, "tell": {"speaker": "ada", "to": "ben", "claim": "stash"}},
        {"at": 1, "adjust": {"holder": "ben", "claim": LAMP_LIT, "accessibility": "suppressed"}},
        {"at": 2, "tell": {"speaker": "ben", "to": "cy", "claim": "stash"}},
        {"at": 2, "move": {"character": "ada", "to": "yard"}},
        {"at": 3, "adjust": {"holder": "ben", "claim": LAMP_LIT, "accessibility": "available"}},
        {"at": 3, "feel": {"character": "cy", "v": -0.8}},
        {"at": 4, "tell": {"speaker": "dee", "to": "cy", "claim": KEY_IN_BOX, "lie": True}},
        {"at": 4, "relate": {"character": "ben", "toward": "ada", "trust": 0.2}},
        {"at": 5, "tell": {"speaker": "cy", "to": "ben", "claim": KEY_IN_BOX}},
        {"at": 6, "commit": {"facts": [KEY_IN_BOX], "event": {"title": "The key is moved"}}},
        {"at": 7, "retire": {"character": "dee"}},
    ],
}


def inn(**changes):
    """A secret goes round and a lie drives it out; then the lie comes true."""
    return copy.deepcopy(_INN) | changes


def town(people=10, things=4, ticks=12, pinned=False):
    """Gossip that garbles, among people who forget."""
    folk = [f"folk-{number + 1}" for number in range(people)]
    return {
        "ticks": ticks,
        "seed": 5,
        "default_trust": 0.9,
        "spaces": ["well", "mill", "barn"],
        "characters": {"folk": {"count": people, "space": "well"}},
        "things": [f"thing{number}" for number in range(things)],
        "predicates": {"in": {"cardinality": "one", "alternatives": ["mill", "barn"]}},
        "facts": [
            {"claim": f"thing{it} in well", "known_by": [folk[it % people]], "pinned": pinned}
            for it in range(things)
        ],
        "forgetting": {"curve": "exponential", "half_life": 5, "forget_below": 0.25},
        "behaviours": [{"gossip": {"chance": 0.9, "mutate": 0.3}}],
    }
