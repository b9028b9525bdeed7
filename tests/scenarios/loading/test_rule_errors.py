"""What `check` says of rules."""

import pytest
from desk import story
from mysteries import CHALICE

HEAD = """characters: {pike: {traits: {wits: 0.8}}, jem: {}}
things: [key, box, jar]
predicates: {muddy: &a {object: none}, late: *a, in: {cardinality: one, alternatives: [jar]}}
rules:
"""
RULE = "  - id: a\n    if: {}\n    then: {}\n"


def rule(clauses="[$x muddy]", then="$x late", more=""):
    return RULE.format(clauses, then) + (more and f"    {more}\n")


@pytest.mark.parametrize(
    ("text", "line", "repair"),
    [
        (rule(then="$y late"), 7, "nothing binds $y. Add a clause to `if`"),
        (rule("[$who muddy]", "$woh late"), 7, "Did you mean '$who'?"),
        (rule("[not $c]", "jem late"), 6, "needs another clause in `if`"),
        (rule("[$x mudy]"), 6, "Did you mean 'muddy'?"),
        (rule(then="$x in boxx"), 7, "Did you mean 'box'?"),
        (rule(more="who: [pyke]"), 8, "Did you mean 'pike'?"),
        (rule("[{heard: $x muddy, from: pyke}]"), 6, "Did you mean 'pike'?"),
        (rule(more="unless: [$x late]"), 8, "it concludes '$x late'. Take that clause out"),
        (
            rule(more="unless: [$x in box]") + "  - {id: b, if: [$x late], then: $x in box}",
            8,
            "leads to '$x in box', by 'b'. Take that clause out",
        ),
        (rule("[{with: $x}]"), 6, "holds, heard, told, one_of, trait"),
        (rule("[{hold: $x muddy}]"), 6, "Did you mean 'holds'?"),
        (rule("[{holds: $x muddy, abov: 0.5}]"), 6, "Did you mean 'above'?"),
        (rule(more="strenght: 0.5"), 8, "Did you mean 'strength'?"),
        (rule(more="strength: 70%"), 8, "must be a number"),
        (rule("$x muddy"), 6, "Put it in [brackets]"),
        (rule("[$x muddy and $x in box]"), 6, "Make each an item of the list"),
        (rule("\n      - $x muddy, $x in box"), 7, "Make each an item of the list"),
        (rule("[$x not muddy]"), 6, "Write 'not $x muddy'"),
        (rule("[{not: $x muddy}]"), 6, "put the pattern under `unless`"),
        (rule("\n      - holds: $x muddy\n      - above: 0.3"), 8, "Put it beside its pattern"),
        (rule("[$x $p]"), 6, "Name it, or let one variable"),
    ],
)
def test_one_mistake_is_one_error_with_its_line_and_repair(shell, text, line, repair):
    shown = shell("check", story(HEAD + text))
    (error,) = (it for it in shown.err.splitlines() if "story.yaml:" in it)
    assert shown.status == 2
    assert f"story.yaml:{line}: " in error
    assert repair in error


def test_a_misshapen_rule_neither_hides_nor_moves_the_next_ones_fault(shell):
    shown = shell("check", story(HEAD + rule("$x muddy") + "  - {id: b, then: $y late}"))
    assert "story.yaml:6: " in shown.err
    assert "story.yaml:8: rules, then: nothing binds $y" in shown.err


def warnings(shell, text, hooks=None):
    shown = shell("check", story(text, hooks))
    assert shown.status == 0, shown.err
    return shown.err.splitlines()


WITNESS = "witness: {claims: [key in box], witnesses: [pike, jem], depth: 2}"


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("$x muddy", "facts: [jem muddy]"),
        ("$x muddy", "holdings: [{holder: pike, claim: jem muddy}]"),
        ("$x muddy", "script: [{at: 1, commit: {facts: [jem muddy]}}]"),
        (
            "$x muddy",
            "script: [{at: 1, tell: {speaker: jem, to: pike, claim: jem muddy, lie: true}}]",
        ),
        ("$x muddy", "  - {id: b, then: $me muddy}"),
        ("{heard: $x muddy}", "facts: [jem muddy]"),
        ("not $x in jar", "facts: [key in box]"),
        ("$x in jar", "facts: [key in box]\nbehaviours: [{gossip: {mutate: 0.1, reach: world}}]"),
        ("$x thinks key in box", f"script: [{{at: 1, {WITNESS}}}]"),
        (
            "$x in box",
            f"triggers: [{{id: t, condition: {{type: phase, phase: x}}, then: [{{{WITNESS}}}]}}]",
        ),
    ],
)
def test_a_pattern_is_warned_of_until_something_can_make_it_true(shell, pattern, source):
    text = HEAD + rule(f"[{pattern}]")
    (warning,) = warnings(shell, text)
    assert f"story.yaml:6: warning: nothing in this file can make '{pattern}' true. Add" in warning
    assert warnings(shell, text + source) == []


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("$x in jar", "facts: [key in box]"),
        ("not $x muddy", "facts: [jem muddy]"),
        ("$x late", ""),
    ],
)
def test_another_object_the_opposite_or_the_rule_itself_is_not_enough(shell, pattern, source):
    (warning,) = warnings(shell, HEAD + rule(f"[{pattern}]") + source)
    assert ("`unless`" in warning) == pattern.startswith("not")


def test_a_hook_might_make_anything_true(shell):
    assert warnings(shell, HEAD + rule(), "@hooks.turn\ndef act(me): pass") == []


def test_a_trait_is_warned_of_only_as_a_near_miss(shell):
    text = HEAD + rule("[{trait: NAME, above: 0.6}]", "jem late")
    (warning,) = warnings(shell, text.replace("NAME", "wit"))
    assert "story.yaml:6: " in warning
    assert warning.endswith("Did you mean 'wits'?")
    (warning,) = warnings(
        shell, text.replace("NAME", "wits").replace("jem: {}", "jem: {traits: {wit: 1}}")
    )
    assert "story.yaml:1: warning: nothing in this file reads the trait 'wit'" in warning
    assert warnings(shell, text.replace("NAME", "courage")) == []
    update = "script: [{at: 1, update: {character: jem, traits: {wit: 1}}}]"
    assert not any("nobody" in it for it in warnings(shell, text.replace("NAME", "wit") + update))


def test_the_example_mystery_is_sound(shell):
    assert shell("check", CHALICE)[::2] == (0, "")
    assert "3 expectations passed" in shell("run", CHALICE).prose


def test_an_expectation_of_a_proof_can_fail_and_its_names_are_checked(shell):
    text = CHALICE.read_text("utf-8")
    assert (
        shell("run", story(text.replace("[{claim: jem suspect}]", "[{claim: ann suspect}]")))[0]
        == 1
    )
    assert shell("run", story(text.replace("{origin: bea}", "{origin: jem}")))[0] == 1
    shown = shell("check", story(text.replace("[{claim: jem suspect}]", "[{claim: jem suspct}]")))
    assert "Did you mean 'suspect'?" in shown.err
