"""Stories in which characters reason."""

from support import ROOT

PLANTED = ROOT / "docs/examples/planted.yaml"
CHALICE = ROOT / "docs/examples/muddy-boots.yaml"


def village(*rules, script=(), **more):
    """Pike and two others, who may be muddy, late or guilty."""
    return {
        "ticks": 3,
        "characters": ["pike", "jem", "ann"],
        "predicates": {it: {"object": "none"} for it in ("muddy", "late", "guilty")},
        "rules": list(rules),
        "script": list(script),
        **more,
    }


def rule(name, clauses, then, **more):
    return {"id": name, "if": clauses, "then": then, **more}


def sees(tick, *claims):
    return {"at": tick, "witness": {"claims": list(claims), "witnesses": ["pike"]}}


def ladder(steps):
    """Each rung rests on both claims of the rung below, so the proof doubles at each."""
    return village(
        *(
            rule(f"{side}{n}", [f"jem a{n - 1}", f"jem b{n - 1}"], f"jem {side}{n}")
            for n in range(1, steps + 1)
            for side in "ab"
        ),
        script=[sees(1, "jem a0", "jem b0")],
        vocabulary="open",
    )
