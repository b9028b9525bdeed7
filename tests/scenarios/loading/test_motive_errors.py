"""What `check` says of goals, actions, things, casting and arcs."""

import pytest
from desk import story

HEAD = """spaces: [yard]
characters: {pike: {space: yard}, jem: {space: yard}, you: {type: user}}
predicates: {muddy: &a {object: none}, late: *a}
facts: [jem muddy]
"""
ACTION = "actions:\n  - id: nab\n    if: [$x muddy]\n    "
GOAL = "goals:\n  - id: g\n    if: [$x muddy]\n    "
ARC = "arcs:\n  - id: a\n    steps:\n      - {tell: $x muddy}\n      - "


def action(*keys):
    return f"actions:\n  - {{id: nab, {', '.join(keys)}}}\n"


@pytest.mark.parametrize(
    ("text", "line", "repair"),
    [
        (ACTION + "cooldwn: 2", 8, "Did you mean 'cooldown'?"),
        (ACTION + "text: $me nabs $y.", 8, "nothing binds $y"),
        (ACTION + "target: $y", 8, "nothing binds $y"),
        (ACTION + "per: [y]", 8, "nothing binds $y"),
        (ACTION + "hopes: [$y late]", 8, "nothing binds $y"),
        (ACTION + "do:\n      - tell: {to: $y, claim: $x muddy}", 9, "nothing binds $y"),
        (ACTION + "do:\n      - tel: {to: $x, claim: $x muddy}", 9, "Did you mean 'tell'?"),
        (ACTION + "do:\n      - tell: {to: pyke, claim: $x muddy}", 9, "Did you mean 'pike'?"),
        (ACTION + "do:\n      - question: {of: $x, abut: $x}", 9, "Did you mean 'about'?"),
        (ACTION + "otherwise: [{feel: {v: -1}}]", 8, "Add that"),
        (ACTION + "upon: {hears: $x late}", 8, "Did you mean 'heard'?"),
        (ACTION + "reasons:\n      - {weight: 1, if: [$x mudy]}", 9, "Did you mean 'muddy'?"),
        (ACTION + "reasons:\n      - {weight: 1, relationship: $y}", 9, "nothing binds $y"),
        (ACTION + "reasons:\n      - {weight: 1, trait: a, mood: v}", 9, "Make two reasons"),
        (action("if: [{wth: $x}]", "text: $x"), 6, "Did you mean 'with'?"),
        (action("if: $x muddy", "target: $x"), 6, "Put it in [brackets]"),
        ("actions:\n  - id: move", 6, "another"),
        ("actions:\n  - id: Tell", 6, "another"),
        (GOAL + "wants: $x late", 8, "Did you mean 'want'?"),
        (GOAL + "want: $x lat", 8, "Did you mean 'late'?"),
        (GOAL + "text: nab $y", 8, "nothing binds $y"),
        (GOAL + "want: $x late\n    weight: 11", 9, "10"),
        (GOAL + "want: $x late\n    avoid: $x muddy", 6, "Make two goals"),
        (ARC + "{evnt: nab, by: $y}\n    text: $y", 9, "Did you mean 'event'?"),
        (ARC + "{event: nab, because: 2}", 9, "an earlier one"),
        (ARC + "{event: nab, by: $me}", 9, "Use another variable"),
        ("things:\n  boot: {shows: [$x muddy]}", 6, "$carrier"),
        ("things:\n  boot: {notise: 1}", 6, "Did you mean 'notice'?"),
        ("casting: {me: [jem]}", 5, "Give the role another name"),
        ("casting: {x: [jem]}\n" + action("if: [{one_of: [jem], as: $x}]"), 7, "Rename one"),
        ("casting: {a: [jem], b: [jem]}", 5, "Add some"),
        ("triggers:\n  - {id: t, condition: {type: arc, id: a}}", 6, "Declare it under `arcs`"),
    ],
)
def test_one_mistake_is_one_error_with_its_line_and_repair(shell, text, line, repair):
    shown = shell("check", story(HEAD + text))
    (error,) = (it for it in shown.err.splitlines() if "story.yaml:" in it)
    assert shown.status == 2
    assert f"story.yaml:{line}: " in error
    assert repair in error


def warnings(shell, text):
    shown = shell("check", story(HEAD + text))
    assert shown.status == 0, shown.err
    return shown.err.splitlines()


OTHER = "  - {id: other, do: [%s]}\n"
SCHEME = "goals: [{id: g, want: pike thinks jem late}]\n"
TALK = "behaviours: [{talk: {}}]\n"


@pytest.mark.parametrize(
    ("keys", "fault", "cure"),
    [
        ("if: [$x late]", "make '$x late' true", OTHER % "{commit: {facts: [$me late]}}"),
        ("if: [$x late]", "make '$x late' true", "things: {a: {notice: 1, says: [$me late]}}"),
        ("if: [$x late]", "make '$x late' true", SCHEME + TALK),
        ("upon: {heard: $x late}", "true", OTHER % "{tell: {to: jem, claim: $me late}}"),
        ("upon: {event: other}", "logs the event 'other'", OTHER % ""),
        ("upon: {event: question}", "logs the", OTHER % "{question: {of: jem, about: jem}}"),
        ("upon: {event: say}", "logs the", OTHER % "{say: {to: jem, text: Hm.}}"),
        ("if: [$x late]", "true", OTHER % "{say: {to: jem, text: Hm., claims: [jem late]}}"),
        ("upon: {notices: $t}", "nobody can notice", "things: {a: {notice: 0.1}}"),
        ("if: [{phase: dusk}]", "the phase 'dusk'", OTHER % "{set_phase: {phase: dusk}}"),
        ("if: [{tick: {min: 11}}]", "Raise `ticks`", "ticks: 11"),
        ("if: [{sees: $t}]", "a `notice`", "things: {a: {notice: 0.1}}"),
        ("if: [{carries: $t}]", "a `carrier`", "things: {a: {carrier: jem}}"),
        ("who: [you], if: [{with: $x}]", "off stage", OTHER % "{move: {to: yard}}"),
        ("if: [{trait: zeal, above: 0.5}]", "meets", OTHER % "{update: {traits: {zeal: 1}}}"),
        ("weight: 0, hopes: [jem late]", "above 0", "goals: [{id: g, want: jem late}]"),
        ("weight: 0", "above 0", "script: [{at: 1, act: {character: jem, action: nab}}]"),
    ],
)
def test_an_action_is_warned_of_until_it_can_be_taken(shell, keys, fault, cure):
    (warning,) = warnings(shell, action(keys))
    assert "story.yaml:6: warning: the action 'nab' can never be taken: " in warning
    assert fault in warning
    assert warnings(shell, action(keys) + cure) == []


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("who: []", "nobody has it"),
        ("who: [you], upon: {learns: $x muddy}", "does not react"),
        ("if: [{chance: 0}]", "`chance` is 0"),
        ("if: [$x muddy], unless: [$x muddy]", "both `if` and `unless`"),
        ("if: [$x late], do: [{commit: {facts: [$x late]}}]", "make '$x late' true"),
    ],
)
def test_an_action_that_defeats_itself_is_warned_of(shell, keys, fault):
    (warning,) = warnings(shell, action(keys))
    assert fault in warning


@pytest.mark.parametrize(
    ("goal", "cure"),
    [
        ("want: jem late", action("hopes: [jem late]")),
        ("avoid: jem late", action("do: [{commit: {facts: [$me late]}}]")),
        ("want: pike thinks jem late", TALK),
        ("avoid: $x thinks jem late", action("do: [{question: {of: jem, about: jem}}]")),
        (
            "want: pike thinks jem late",
            action("do: [{tell: {to: pike, claim: jem muddy}}]")
            + "rules: [{id: r, if: [$x muddy], then: $x late}]",
        ),
    ],
)
def test_a_goal_is_warned_of_until_something_bears_on_it(shell, goal, cure):
    text = f"goals: [{{id: g, who: [jem], {goal}}}]\n"
    (warning,) = warnings(shell, text)
    assert "story.yaml:5: warning: nothing can serve the goal 'g': " in warning
    assert warnings(shell, text + cure) == []


def test_anothers_action_serves_no_goal_of_mine(shell):
    text = "goals: [{id: g, who: [jem], want: jem late}]\n"
    assert len(warnings(shell, text + action("who: [pike], hopes: [jem late]"))) == 1


def test_an_actions_id_is_a_type_of_event_for_arcs_and_triggers(shell):
    text = """actions: [{id: accuse}]
arcs: [{id: a, steps: [{event: acuse}]}]
triggers: [{id: t, condition: {type: event_count, event_type: acuse, threshold: 1}}]
"""
    assert ["Did you mean 'accuse'?" in it for it in warnings(shell, text)] == [True, True]
    assert warnings(shell, text.replace("acuse", "accuse")) == []
